"""Whole games as text in `tests/golden/`, so that a changed rule shows in a diff."""

import pytest

from gofish_env import Game, choose
from gofish_env.engine.rules import describe_rules
from gofish_env.go_fish.cards import SYMBOLS
from tests.support import check_golden, hand

GAMES = {
    "standard": "standard",
    "quick": "quick,3 players",
    "pairs": "pairs,4 players",
    "authors": "authors,3 players",
    "house_rules": "play_to_end,3 players,num_ranks=7,give=one,lucky_draw=false,refill=on_turn",
}


def told(event):
    rank = "" if event.rank is None else f" {SYMBOLS[event.rank]}"
    if event.kind == "ask":
        return f"{event.seat} asks {event.target} for{rank}: {event.count or 'go fish'}"
    return f"{event.seat} {event.kind}{rank}"


def story(game):
    yield describe_rules(game.rules)
    yield "deck: " + " ".join(SYMBOLS[rank] for rank in game.deck)
    events = game.history()
    while True:
        hands = " | ".join(hand(game, seat) or "-" for seat in range(game.rules.num_players))
        yield f"{', '.join(map(told, events)) or 'deal':60} {hands}"
        if game.over:
            break
        events = game.ask(*choose("memory", game, seed=len(game.history())))
    yield f"books {game.books.tolist()}, winners {list(game.winners)}"


@pytest.mark.parametrize("name", GAMES)
def test_a_game_goes_as_it_is_written_down(name):
    check_golden(f"go_fish-{name}", story(Game(GAMES[name], seed=1)))
