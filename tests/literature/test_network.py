"""Literature's network, as it plays: without torch."""

import numpy as np
import pytest

from gofish_env import Policy, evaluate
from gofish_env.engine.game import play_action
from gofish_env.literature import Game, Rules
from gofish_env.literature.moves import move_of, play_move
from gofish_env.literature.network.design import SetShared
from gofish_env.nets.passes import features_of
from gofish_env.nets.runner import SavedNetwork
from gofish_env.policies.single_move import turn_in
from tests.literature.support import TABLES, dealt, observe, playing


def scrambled(**design):
    design, random = SetShared(width=20, **design), np.random.default_rng(0)
    weights = {k: random.normal(0, s[-1] ** -0.5, s) for k, s in design.shapes().items()}
    return SavedNetwork("scrambled", design, weights, None, restrictions={})


def logits(policy, game):
    return policy.logits(turn_in(game, policy, 0))[0]


@pytest.mark.parametrize("encoding", SetShared.encodings)
def test_renaming_the_sets_and_cards_renames_the_logits(encoding):
    *_, game = playing(Rules(), 5)
    policy, random = scrambled(encoding=encoding), np.random.default_rng(0)
    cards = np.array([6 * set_ + random.permutation(6) for set_ in random.permutation(8)]).ravel()
    actions = np.r_[cards, cards + 48, cards + 96, 144 + cards[::6] // 6, 155:160]
    first, second = Game(owners=game.deal), Game(owners=np.array(game.deal)[cards.argsort()])
    for kind, *move in map(move_of, game.history()):
        before = np.delete(logits(policy, first), [152, 153, 154])
        np.testing.assert_allclose(logits(policy, second)[actions], before, atol=1e-4)
        assert before[:144].std() > 0.01
        play_move(first, [kind, *move])
        if kind == "ask":
            move[1] = int(cards[move[1]])
        elif kind == "claim":
            places = cards[6 * move[0] : 6 * move[0] + 6]
            move = [int(places[0] // 6), [move[1][place] for place in places.argsort()]]
        play_move(second, [kind, *move])


@pytest.mark.parametrize("rules", TABLES, ids=str)
def test_every_feature_is_written_and_is_of_a_modest_size(rules):
    design, games = SetShared(), playing(rules, 1)
    seen = np.array([observe(game, game.current, "summary")[0] for game in games])
    layout, shapes = design.feature_layout(rules), design.inputs(rules)
    starts = np.cumsum([0, *map(np.prod, shapes)])
    for each in seen:
        out = np.full(starts[-1], np.nan, np.float32)
        design.write_features(layout.ctypes.data, each, out, starts, 0)
        assert abs(out).max() < 12


def test_a_holder_is_rated_for_the_card_that_is_to_be_named():
    game = dealt("000024")
    play_action(game, 144)
    seen = observe(game, 0, "summary")[0]
    holders = features_of(SetShared(), game.rules, seen[None])[6].reshape(3, -1)
    assert holders[:, 0].tolist() == [0, 1, 1]  # Its own hand lacks the card.
    assert holders[1, 3] == pytest.approx(1 / 5, abs=1e-3)


@pytest.mark.parametrize("rules", TABLES, ids=str)
def test_one_network_plays_every_table_the_same_inside_the_step_as_when_it_is_called(rules):
    inside = scrambled()

    class Called(Policy):
        encoding, act = inside.encoding, staticmethod(inside.act)

    first, second = (evaluate(each, "memory", games=20, rules=rules) for each in (inside, Called()))
    assert (first.asks, first.book_margin) == (second.asks, second.book_margin)


@pytest.mark.parametrize("option", [{"attention": True}, {"belief": False}, {"encoding": "sorted"}])
def test_it_refuses_what_shapes_only_go_fishs_network(option):
    with pytest.raises(ValueError, match=r"only Go Fish's|summary"):
        SetShared(**option)


@pytest.mark.parametrize("penalty", [False, True])
def test_only_with_the_penalty_does_it_refuse_a_ninth_idle_ask_in_a_row(penalty):
    policy, game = scrambled(idle_penalty=penalty), dealt("000002", "111113", max_idle_asks=None)

    def chance_of_asking_again():
        return policy.probabilities(turn_in(game, policy, 0))[0, 5]

    for _ in range(4):  # The first round of these is news, and the next three are not.
        game.ask(1, 5), game.ask(0, 11)
    assert chance_of_asking_again() > 0
    game.ask(1, 5), game.ask(0, 11)
    assert (chance_of_asking_again() == 0) == penalty
    assert policy.probabilities(turn_in(game, policy, 0))[0, 48 + 5] > 0  # Seat 3 was not asked.
