"""The engine against other implementations."""

import random
from dataclasses import replace

import pytest

from gofish_env.literature import Game, Rules
from gofish_env.literature.moves import move_of, play_move
from tests.literature.referee import Referee
from tests.literature.support import EVERY_KIND, TABLES, playing


def assert_same(game, referee):
    assert (game.owners, game.scores) == (referee.owners, referee.scores)
    assert (game.over, game.truncated) == (referee.over, referee.truncated)
    assert game.current == referee.mover
    assert sorted(game.legal_asks()) == referee.legal_asks()
    assert sorted(game.legal_hand_overs()) == referee.hand_overs()


def any_move(referee, chooser):
    """Half of the asks are sure to hit, and half of the claims are as right as they can be."""
    if referee.hand_overs():
        return "hand_over", chooser.choice(referee.hand_overs())
    asks, peeks = referee.legal_asks(), chooser.random() < 0.5
    if asks and chooser.random() < 0.93:
        hits = [(seat, card) for seat, card in asks if referee.owners[card] == seat]
        return "ask", *chooser.choice(hits if peeks and hits else asks)
    team = range(referee.mover % 2, referee.rules.num_players, 2)
    ours = [each for each in referee.claims() if set(referee.owners[6 * each :][:6]) <= set(team)]
    set_ = chooser.choice(ours or referee.claims())
    holders = referee.owners[6 * set_ :][:6]
    return "claim", set_, [s if peeks and s in team else chooser.choice(team) for s in holders]


@pytest.mark.parametrize("rules", [*TABLES, replace(Rules(), max_asks=60)], ids=str)
def test_moves_agree_with_the_plain_referee(rules):
    kinds = set()
    for seed in range(8):
        game, chooser = Game(rules, seed), random.Random(seed)
        referee = Referee(rules, game.owners)
        while not game.over:
            kind, *arguments = move = any_move(referee, chooser)
            getattr(referee, kind)(*arguments)
            kinds |= {(event.kind, event.hit) for event in play_move(game, move)}
            assert_same(game, referee)
            assert game.legal_claims() == referee.claims()
    assert len(kinds) == 5


@pytest.mark.parametrize("rules", EVERY_KIND, ids=str)
def test_actions_agree_with_the_plain_referee(rules):
    referee, heard = Referee(rules, Game(rules, 1).deal), 0
    for game in playing(rules, 1):
        events = game.history()
        for kind, *arguments in map(move_of, events[heard:]):
            assert kind != "claim" or arguments[0] in referee.claims()
            getattr(referee, kind)(*arguments)
        heard = len(events)
        if game.view(game.current).claiming is None:
            assert_same(game, referee)
