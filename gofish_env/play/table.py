"""People and policies at one game, which goes on an action at a time so that each can be shown."""

from collections.abc import Sequence

import numpy as np

from gofish_env.engine.game import AnyGame, play_action, store_of
from gofish_env.engine.state import Offers
from gofish_env.policies.lineup import offers_to
from gofish_env.policies.player import Player
from gofish_env.policies.policy import Policy
from gofish_env.policies.seats import seated_apart


class Table:
    """`policies[seat]` is None for a person.

    The policies' random choices come from `seed`, and owe nothing to the deal.
    """

    def __init__(self, game: AnyGame, policies: Sequence[Policy | None], seed: int) -> None:
        self.game, self.policies = game, policies
        self._players = [
            None if policy is None else Player(policy, game.rules, table=str(seed))
            for policy in seated_apart(policies, game.rules)
        ]
        # Among several people, an offer to one would tell the others what that person knows.
        to_people = Offers.WHEN_USEFUL if list(policies).count(None) == 1 else Offers.NEVER
        offers = [offers_to(policy) if policy else to_people for policy in policies]
        store_of(game).games["offers"][0, : len(offers)] = offers
        self._random = np.random.default_rng(seed)

    def move(self) -> None:
        player = self._players[self.game.current]
        assert player is not None
        play_turn(player, self.game, self._random)


def play_turn(player: Player, game: AnyGame, random: np.random.Generator) -> None:
    """Have the mover play one action, or forfeit by trying too many illegal ones."""
    while not game.over:
        (action,) = player.act(player.turn_in(game, int(random.integers(2**63)))).tolist()
        if play_action(game, action):
            return
