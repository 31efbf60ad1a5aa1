"""The engine beside the referee, OpenSpiel, and an independent implementation's figures."""

import random

import pytest
from hypothesis import given, settings

from gofish_env import Game, Rules, evaluate
from tests.go_fish.referee import Referee
from tests.support import TABLES, any_rules, seeds


def play_beside_the_referee(rules, seed):
    game, chooser = Game(rules, seed=seed), random.Random(seed)
    referee = Referee(rules, game.deck)
    while True:
        counts = [[hand.count(rank) for rank in range(rules.num_ranks)] for hand in referee.hands]
        assert game.hands.tolist() == counts
        assert (game.books.tolist(), game.pond_size) == (referee.books, len(referee.pond))
        assert (game.over, game.truncated) == (referee.over, referee.truncated)
        assert set(game.legal_asks()) == referee.legal_asks()
        assert game.winners == referee.winners()
        if game.over:
            return
        assert game.current == referee.current
        ask = chooser.choice(game.legal_asks())
        game.ask(*ask)
        referee.ask(*ask)


@pytest.mark.parametrize(("preset", "players"), TABLES)
def test_every_preset_agrees_with_the_referee(preset, players):
    for seed in range(10):
        play_beside_the_referee(Rules.preset(preset, players), seed)


@settings(max_examples=500)
@given(any_rules(), seeds)
def test_any_options_agree_with_the_referee(rules, seed):
    play_beside_the_referee(rules, seed)


@pytest.mark.parametrize("players", range(2, 7))
def test_play_agrees_with_openspiel_in_lockstep(players):
    pyspiel = pytest.importorskip("pyspiel")
    rules = Rules.preset("play_to_end", players, refill="on_turn")
    games = [game for seed in range(40) if not (game := Game(rules, seed=seed)).books.any()]
    assert len(games) > 30
    chooser = random.Random(players)
    for game in games:
        peer = pyspiel.load_game("go_fish", {"players": players}).new_initial_state()
        dealt, pond = game.deck[: rules.cards_dealt], game.deck[rules.cards_dealt :]
        cards = iter([card for seat in range(players) for card in dealt[seat::players]] + pond)
        while True:
            while peer.is_chance_node():
                peer.apply_action(next(cards))
            assert peer.player_cards() == game.hands.tolist()
            assert (peer.player_books(), peer.pool_size()) == (game.books.tolist(), game.pond_size)
            assert peer.is_terminal() == game.over
            if game.over:
                break
            assert peer.current_player() == game.current
            assert [divmod(a, 13) for a in peer.legal_actions()] == sorted(game.legal_asks())
            target, rank = chooser.choice(game.legal_asks())
            game.ask(target, rank)
            peer.apply_action(13 * target + rank)


MEAN_ASKS = {
    "standard": {2: 56, 3: 57, 4: 71, 5: 82, 6: 95},
    "quick": {2: 54, 3: 55, 4: 47, 5: 39, 6: 32},
    "pairs": {2: 48, 3: 46, 4: 47, 5: 51, 6: 56},
    "authors": {3: 29, 4: 49, 5: 68, 6: 87},
}
FIRST_SEAT_IN_PAIRS = {2: 0.53, 3: 0.38, 4: 0.30, 5: 0.27, 6: 0.25}


@pytest.mark.parametrize(("preset", "players"), [t for t in TABLES if t[0] in MEAN_ASKS])
def test_random_play_reproduces_the_known_figures(preset, players):
    result = evaluate("random", "random", players, games=60_000, rules=preset)
    # Each figure is rounded, which takes up half a unit; the rest is for sampling error.
    assert result.table_asks / result.games == pytest.approx(MEAN_ASKS[preset][players], abs=0.7)
    if preset == "pairs":
        assert result.by_seat[0].mean == pytest.approx(FIRST_SEAT_IN_PAIRS[players], abs=0.01)
