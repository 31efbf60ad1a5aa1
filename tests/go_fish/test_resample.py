from collections import Counter
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

from gofish_env import Game, IllegalAskError, Rules, Worlds, text_policy
from gofish_env.engine.game import as_game
from gofish_env.policies.single_move import turn_in
from gofish_env.policies.turns import games_seen
from tests.support import TWO, A, any_rules, played, position, seeds


def assert_its_deck_leads_to(world, seat):
    rerun = Game(world.rules, deck=world.deck)
    for event in world.history():
        if event.kind == "ask":
            rerun.ask(event.target, event.rank)
    assert (rerun.hands == world.hands).all()
    assert (rerun.view(seat), rerun.history()) == (world.view(seat), world.history())


@settings(max_examples=300)
@given(any_rules(), seeds, st.integers(0, 80))
def test_a_seat_cannot_tell_a_resampled_world_from_the_true_one(rules, seed, asks):
    game, seat = played(rules, seed, asks), seed % rules.num_players
    world = game.resample(seat, seed)
    assert world.view(seat) == game.view(seat)
    assert world.history(seat) == game.history(seat)
    assert (world.over, world.winners) == (game.over, game.winners)
    assert_its_deck_leads_to(world, seat)


@pytest.mark.parametrize("hits", [True, False])
def test_a_deck_is_found_when_long_play_has_left_few_that_fit(hits):
    for seed in range(10):
        game = Game("pairs", seed)
        while not game.over:
            assert_its_deck_leads_to(game.resample(seed % 2, seed), seed % 2)
            found = game.hands > 0
            game.ask(*max(game.legal_asks(), key=lambda ask: found[ask] == hits))


@given(any_rules(), seeds, st.integers(0, 40))
def test_a_resampled_world_owes_nothing_to_the_true_hidden_cards(rules, seed, asks):
    game, seat = played(rules, seed, asks), seed % rules.num_players
    other = game.resample(seat, seed + 1)
    assert game.resample(seat, 7).deck == other.resample(seat, 7).deck


def test_resampling_changes_the_hidden_cards_and_leaves_the_game_alone():
    game = played(Rules(4), asks=10)
    deck = game.deck
    assert len({game.resample(0, seed).hands.tobytes() for seed in range(20)}) == 20
    assert game.deck == deck


@pytest.mark.parametrize("in_one_call", [False, True])
def test_every_deck_that_fits_is_about_equally_likely(in_one_call):
    game = position("A 2", "2 3", pond="3 A", num_ranks=3)
    asks = [(1, A), (0, TWO), (0, TWO)]
    for ask in asks:
        game.ask(*ask)
    deck, unseen = game.deck, [1, 3, *range(5, 12)]
    fitting = Counter()
    for cards in set(permutations(deck[place] for place in unseen)):
        for place, card in zip(unseen, cards, strict=True):
            deck[place] = card
        world = Game(game.rules, deck=deck)
        try:
            for ask in asks:
                world.ask(*ask)
        except IllegalAskError:
            continue
        if world.history(0) == game.history(0):
            fitting[cards[:4]] += 1
    if in_one_call:
        decks = [world.deck for world in Worlds.sample(game, 3000, seat=0, seed=0)[::2]]
    else:
        decks = [game.resample(0, seed).deck for seed in range(1500)]
    drawn = Counter(tuple(deck[place] for place in unseen[:4]) for deck in decks)
    assert len(fitting) > 5 and set(drawn) == set(fitting)
    expected = [len(decks) * count / fitting.total() for count in fitting.values()]
    assert chisquare([drawn[cards] for cards in fitting], expected).pvalue > 0.001


def test_a_policys_copy_of_a_game_gives_the_same_world_as_the_game():
    game = played(Rules(3), asks=20)
    seen = games_seen(turn_in(game, text_policy(str), seed=0))
    world, expected = (
        as_game(seen.resampled(0, game.current, 5)),
        game.resample(game.current, 5),
    )
    assert world.deck == expected.deck and (world.hands == expected.hands).all()


def test_resample_checks_its_seat():
    with pytest.raises(ValueError, match="seat must be"):
        Game().resample(2, 0)
