"""Whole games as text in `tests/golden/`, so that a changed rule or bot shows in a diff."""

import pytest

from gofish_env import choose
from gofish_env.engine.rules import describe_rules
from gofish_env.literature import CARD_NAMES, SET_NAMES, Game
from gofish_env.literature.moves import play_move
from tests.support import check_golden

GAMES = {
    "literature": ("literature,max_idle_asks=none", "belief", "memory"),
    "canadian_fish": ("canadian_fish,max_idle_asks=none", "memory", "belief"),
    "auto_claim": ("literature,4 players,auto_claim=true,max_idle_asks=none", "random", "memory"),
    "idle_limit": ("literature", "memory", "random"),
}


def told(event):
    if event.kind == "ask":
        return f"asks {event.target} for {CARD_NAMES[event.card]}: {'hit' if event.hit else 'miss'}"
    if event.kind == "claim":
        scorer = "cancelled" if event.scorer is None else f"team {event.scorer} scores"
        return f"claims {SET_NAMES[event.set]} as {event.named}, held {event.holders}: {scorer}"
    return f"hands over to {event.target}"


def story(game, bots):
    yield f"{describe_rules(game.rules)}: {' v '.join(bots)}"
    for seat, hand in enumerate(game.hands):
        yield f"{seat} holds {' '.join(CARD_NAMES[card] for card in hand.nonzero()[0])}"
    while not game.over:
        play_move(game, choose(bots[game.current % 2], game, seed=len(game.history())))
    yield from (f"{event.seat} {told(event)}" for event in game.history())
    yield f"sets {game.scores}, winners {list(game.winners)}"


@pytest.mark.parametrize("name", GAMES)
def test_a_game_goes_as_it_is_written_down(name):
    rules, *bots = GAMES[name]
    check_golden(f"literature-{name}", story(Game(rules, seed=1), bots))
