"""Positions and players that the tests of Literature share."""

import random
from dataclasses import replace

import numpy as np

from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.game import legal_actions, play_action, store_of
from gofish_env.engine.state import Offers
from gofish_env.literature import Game, Rules
from gofish_env.literature.bots.registry import named_bot
from gofish_env.policies.single_move import turn_in

TABLES = [Rules(4), Rules(6), Rules(8), Rules.preset("canadian_fish")]
NO_LIMIT = Rules(max_idle_asks=None)
CLUB = Rules.preset("club")
EVERY_KIND = [
    *TABLES,
    NO_LIMIT,
    CLUB,
    Rules(4, auto_claim=True, claim_when="any_time", show_wrong_claims=False),
    *(replace(rules, auto_claim=True) for rules in TABLES),
]


def dealt(*sets, players=6, **options):
    """A game whose first sets go to these seats, as in "000224". The rest go round in turn."""
    rules, owners = Rules(players, **options), [int(seat) for seats in sets for seat in seats]
    room = [rules.hand_size - owners.count(seat) for seat in range(players)]
    rest = [seat for turn in range(max(room)) for seat in range(players) if turn < room[seat]]
    return Game(rules, owners=owners + rest)


def bots_action(bot, game, seed):
    policy = named_bot(bot)
    return int(policy.act(turn_in(game, policy, seed))[0])


def playing(rules, seed, bot="memory", blunders=0.1):
    """Yields the game before each action and at its end. Some of the actions are any legal one."""
    game, chooser = Game(rules, seed), random.Random(seed)
    store_of(game).games["offers"] = Offers.WHEN_USEFUL  # as in an environment
    yield game
    while not game.over:
        if chooser.random() < blunders:
            play_action(game, chooser.choice(legal_actions(game)))
        else:
            play_action(game, bots_action(bot, game, chooser.getrandbits(32)))
        yield game


def observe(game, seat, name):
    """The seat's observation and mask."""
    seen, mask = find_encoding(name, game.rules).observations(store_of(game), np.array([seat]))
    return seen[0], mask[0]
