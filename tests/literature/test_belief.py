import runpy
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from gofish_env import Worlds, read_observation
from gofish_env.engine.game import store_of
from gofish_env.engine.streams import scattered_seeds
from gofish_env.jit.compiling import kernel
from gofish_env.literature import Game, Rules, beliefs
from gofish_env.literature.clues import NUM_CLUES
from gofish_env.literature.moves import moves_of, play_move
from gofish_env.literature.shuffling import shuffle
from tests.literature.referee import deals_that_fit, unseen_cards
from tests.literature.support import EVERY_KIND, dealt, observe, playing
from tests.support import ROOT


def seen_by(game, seat, encoding):
    return read_observation(observe(game, seat, encoding)[0], game.rules, encoding)


@pytest.mark.parametrize("rules", EVERY_KIND, ids=str)
def test_beliefs_are_probabilities_that_keep_to_what_can_be_deduced(rules):
    for number, game in enumerate(playing(rules, 3)):
        view = game.view(seat := number % rules.num_players)
        if view.claiming is None:
            believed = np.roll(beliefs(game, seat), -seat, axis=0)
            assert np.array_equal(believed > 0, view.possible) and (believed[view.known] == 1).all()
            np.testing.assert_allclose(believed.sum(axis=0), view.in_play.repeat(6), atol=1e-4)
            np.testing.assert_allclose(believed.sum(axis=1), view.hand_sizes, atol=0.6)
            np.testing.assert_allclose(
                seen_by(game, seat, "inferred")["beliefs"], believed, atol=1e-6
            )


def test_a_player_who_leaves_a_shown_card_probably_has_none_of_its_set():
    game = dealt("001334", "111222")
    game.ask(1, 2)  # Seat 0 takes a low club, for all to see.
    game.ask(5, 3)
    before = beliefs(game, 2)[5, 4:6].sum()
    game.ask(2, next(card for _, card in game.legal_asks()))  # Seat 5 asks in another set.
    assert beliefs(game, 2)[5, 4:6].sum() < 0.7 * before


def test_the_clues_count_each_ask_by_its_kind_and_by_how_each_set_stood():
    game = dealt("001334", "111222")
    game.ask(1, 2)  # Seat 0 opens the low clubs,
    game.ask(1, 3)  # and goes on in them.
    game.ask(2, 9)  # Seat 1 opens the high clubs, though its opponents have a shown low one.
    scaled = seen_by(game, 0, "clues")["clues"][..., :48]
    passed, asked = np.moveaxis((2 * scaled / (1 - scaled)).round().reshape(6, 8, 2, 6, 4), 2, 0)
    own, takeable, untouched, continues, opens = 1, 2, 5, 2, 3
    assert np.argwhere(asked).tolist() == [
        [0, 0, own, continues],
        [0, 0, untouched, opens],
        [1, 1, untouched, opens],
    ]
    assert np.argwhere(passed[1, :2]).tolist() == [[0, takeable, opens]]
    assert passed[0, 1:, untouched].tolist() == [[0, 0, 1, 1]] * 7


def test_the_learned_belief_predicts_the_champions_cards_better_than_chances_do():
    gains = []
    for seed in range(6):
        for game in list(map(Game.copy, playing(Rules(), seed, "champion-v1", 0)))[10::5]:
            seen = seen_by(game, game.current, "inferred")
            if not seen["claiming"].any():
                held = np.roll(game.hands, -game.current, axis=0)
                gains += list(np.log(seen["beliefs"][held] / seen["chances"][held]))
    assert np.mean(gains) > 0.02


@pytest.mark.parametrize("rules", EVERY_KIND, ids=str)
@pytest.mark.parametrize("belief", ["uniform", "learned"])
def test_every_sampled_deal_gives_the_same_game_when_it_is_played_again(rules, belief):
    for game in list(map(Game.copy, playing(rules, 4)))[15::40]:
        for world in Worlds.sample(game, 12, belief, seed=0)[::4]:
            again = Game(rules, owners=world.deal)
            for move in moves_of(game):
                play_move(again, move)
            assert again.history() == game.history() and again.owners == world.owners


def test_the_sampled_deals_have_about_the_probabilities_of_the_belief():
    errors = Counter()
    for game in list(map(Game.copy, playing(Rules(), 0, "belief", 0)))[10:70:10]:
        for belief in "learned", "uniform":
            drawn = Worlds.sample(game, 1000, belief, seed=0).hands.mean(axis=0)
            errors[belief] += np.square(drawn - beliefs(game)).sum()
    assert errors["learned"] < 0.4 * errors["uniform"]


def test_thousands_of_worlds_can_be_drawn_when_askers_have_little_room_left():
    """Weights that were kept from one deal to the next made such a call run for minutes."""
    for game in list(map(Game.copy, playing(Rules(), 2, "belief", 0)))[-60:-1:6]:
        hands = Worlds.sample(game, 4000, seed=0).hands
        assert (hands.sum(axis=2) == game.hands.sum(axis=1)).all()


def test_a_belief_that_is_sure_of_the_true_hands_draws_them():
    game = list(map(Game.copy, playing(Rules(), 0)))[30]
    assert (Worlds.sample(game, 50, game.hands, seed=0).hands == game.hands).mean() > 0.98


@kernel
def shuffled(games, unsure, weights, holders, streams):
    for row in range(len(holders)):
        shuffle(games[0].public, unsure, weights, 60, holders[row], streams[row:])


@pytest.mark.parametrize("seed", range(3))
def test_shuffling_draws_each_deal_in_proportion_to_its_weight(seed):
    game = next(game for game in playing(Rules(), seed) if len(unseen_cards(game, 0)) <= 7)
    cards, fitting = np.array(unseen_cards(game, 0)), np.array(list(deals_that_fit(game, 0)))
    weights = np.random.default_rng(seed).uniform(0.5, 1.5, (6, 48)) * game.view(0).possible
    holders = np.tile(np.maximum(game.owners, 0), (40 * len(fitting), 1))
    streams = scattered_seeds(seed, 0, len(holders)) * np.uint64(2**32 + 1)
    shuffled(store_of(game).games, int(sum(1 << cards)), weights, holders, streams)
    drawn = Counter(map(tuple, holders[:, cards]))
    expected = weights[fitting[:, cards], cards].prod(axis=1)
    assert len(fitting) > 1 and set(drawn) == set(map(tuple, fitting[:, cards]))
    counts = [drawn[tuple(each)] for each in fitting[:, cards]]
    assert chisquare(counts, expected / expected.sum() * len(holders)).pvalue > 0.001


def test_the_compiled_belief_is_the_one_that_the_recipe_trains():
    torch = pytest.importorskip("torch")
    recipe = runpy.run_path(ROOT / "training" / "literature_belief.py")["Belief"](NUM_CLUES)
    with np.load(ROOT / "gofish_env" / "literature" / "learned_belief.constants.npz") as saved:
        for name, layer in recipe.named_children():
            layer.weight.data, layer.bias.data = map(
                torch.tensor, (saved[name][:-1].T, saved[name][-1])
            )
    for game in list(map(Game.copy, playing(Rules(), 1)))[:100:9]:
        seen = seen_by(game, viewer := (game.current + 1) % 6, "clues")
        unsure = 1 - seen["located"]
        room = (np.roll(game.hands, -viewer, axis=0) * unsure).sum(axis=1, keepdims=True)
        inputs = seen["clues"], seen["card_classes"], seen["chances"] * unsure, room
        expected = recipe(*(torch.tensor(each[None, 1:]) for each in inputs))[0].detach()
        found = seen_by(game, viewer, "inferred")["beliefs"] * unsure
        np.testing.assert_allclose(found[1:], expected, atol=1e-4)


def test_a_teams_habits_count_its_asks_and_wrong_claims():
    game = dealt("001334", "111222")
    game.ask(1, 2)
    game.ask(1, 3)
    game.claim(2, [1] * 6)
    game.ask(4, 11)
    ours, theirs = seen_by(game, 0, "inferred")["habits"]
    assert ours == pytest.approx([2 / 18, 0, 0, 0, 0])
    assert theirs == pytest.approx([1 / 17, 0, 0, 0, 1 / 5])
