"""The engine against other implementations."""

import random
from contextlib import suppress
from itertools import product

import numpy as np
import pytest

from gofish_env.literature import Game, Rules
from gofish_env.literature.moves import move_of, play_move
from tests.literature.referee import Referee
from tests.literature.support import CLUB, EVERY_KIND, NO_LIMIT, TABLES, playing


def assert_same(game, referee):
    assert (game.owners, game.scores) == (referee.owners, referee.scores)
    assert (game.over, game.truncated) == (referee.over, referee.truncated)
    assert (game.turn, game.view(0).idle_asks) == (referee.mover, referee.idle_asks)
    assert sorted(game.legal_asks()) == referee.legal_asks()
    assert sorted(game.legal_hand_overs()) == referee.hand_overs()


def any_move(referee, chooser):
    """Half of the asks are sure to hit, and half of the claims are as right as they can be."""
    any_time, peeks = referee.rules.claim_when == "any_time", chooser.random() < 0.5
    if referee.hand_overs() and (peeks or not any_time):
        return "hand_over", chooser.choice(referee.hand_overs())
    asks = referee.legal_asks()
    if asks and chooser.random() < 0.93:
        hits = [(seat, card) for seat, card in asks if referee.owners[card] == seat]
        return "ask", *chooser.choice(hits if peeks and hits else asks)
    seat = chooser.randrange(referee.rules.num_players) if any_time else referee.mover
    team = range(seat % 2, referee.rules.num_players, 2)
    ours = [each for each in referee.claims() if set(referee.owners[6 * each :][:6]) <= set(team)]
    set_ = chooser.choice(ours or referee.claims())
    holders = referee.owners[6 * set_ :][:6]
    named = [s if peeks and s in team else chooser.choice(team) for s in holders]
    return "claim", set_, named, seat


@pytest.mark.parametrize(
    "rules", [*TABLES, CLUB, NO_LIMIT, Rules(max_asks=60), Rules(max_idle_asks=0)], ids=str
)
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
        for event in events[heard:]:
            kind, *arguments = move_of(event)
            assert kind != "claim" or arguments[0] in referee.claims()
            getattr(referee, kind)(*arguments, *[event.seat] * (kind == "claim"))
        heard = len(events)
        if game.view(game.current).claiming is None and game.current == game.turn:
            assert_same(game, referee)


@pytest.mark.slow
@pytest.mark.parametrize("players", [4, 6, 8])
def test_asks_and_claims_agree_with_the_package_on_pypi(players):
    """It removes the sevens, leaves claimed cards in the hands, picks who takes over, and stops
    once a team has no cards."""
    from literature import Card, Half, Literature, Suit
    from literature.constants import SETS

    names = [Card.Name(rank, suit) for suit in Suit for half in Half for rank in sorted(SETS[half])]

    def in_play(peer):
        return [name.half_suit() not in peer.actual_possessions for name in names]

    def accepts(peer, seat, card):
        with suppress(ValueError):
            ask = peer.turn.asks(peer.players[seat]).to_give(names[card])
            return ask if in_play(peer)[card] and not peer.players[seat].has_no_cards() else None

    for seed in range(2):
        game, chooser = Game(Rules(players, max_idle_asks=None), seed), random.Random(seed)
        hands = [[names[card] for card in hand.nonzero()[0]] for hand in game.hands]
        peer = Literature(players, lambda _, hands=hands: hands, lambda: 0)
        referee = Referee(game.rules, game.owners)
        while not peer.completed:
            kind, *arguments = move = any_move(referee, chooser)
            if kind == "ask":
                asks = product(range(players), range(48))
                assert sorted(game.legal_asks()) == [ask for ask in asks if accepts(peer, *ask)]
                peer.commit_move(accepts(peer, *arguments))
            elif kind == "claim":
                named = [peer.players[seat] for seat in arguments[1]]
                peer.commit_claim(
                    peer.turn, dict(zip(names[6 * arguments[0] :], named, strict=False))
                )
            getattr(referee, kind)(*arguments)
            play_move(game, move)
            if kind == "hand_over" or not game.hands[game.current].any():
                peer.turn = peer.players[game.current]
            teams = [team.value for team in peer.claims.values()]
            assert (peer.turn.unique_id, [teams.count(0), teams.count(1)]) == (
                game.current,
                game.scores,
            )
            held = np.array([[name in each.hand for name in names] for each in peer.players])
            assert np.array_equal(held & in_play(peer), game.hands)
        assert not (game.hands[::2].any() and game.hands[1::2].any())
