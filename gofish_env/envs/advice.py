"""What a policy would play for each mover in a batch, without touching the games."""

import numpy as np

from gofish_env.game.compiling import kernel
from gofish_env.game.state import Array, Games, clone
from gofish_env.game.store import GameStore
from gofish_env.game.streams import Aside, start_aside
from gofish_env.policies.calling import call_policy, turns_for
from gofish_env.policies.policy import Policy


class Adviser:
    """One policy, with its memory of each seat. Asked twice in a position, it says the same."""

    def __init__(self, policy: Policy, count: int, players: int) -> None:
        self.policy = policy
        # For each seat, where it was last asked: a game is known by the state of its deals' stream.
        self._deals = np.zeros((count, players), np.uint64)
        self._asks = np.full((count, players), -1)
        self._first = np.ones((count, players), bool)
        self._before, self._after = np.zeros((2, count, players, policy.memory_size), np.float32)

    def forget(self) -> None:
        self._asks[:] = -1

    def actions(self, store: GameStore) -> Array:
        games, rows = clone(store.games), np.arange(len(store))
        _branch_streams(games)
        turns = turns_for(self.policy, GameStore(store.rules, games, store.logs), rows)
        public = store.games["public"]
        seats, deals, asks = (
            (rows, public["current"]),
            store.games["deal_rng"][:, 0],
            public["num_asks"],
        )
        known = (self._deals[seats] == deals) & (self._asks[seats] >= 0)
        again = known & (self._asks[seats] == asks)
        first = turns.first = np.where(again, self._first[seats], ~known)
        before = np.where(again[:, None], self._before[seats], self._after[seats])
        before[first] = 0
        turns.memory = before.copy()
        actions = call_policy(self.policy, turns)
        self._deals[seats], self._asks[seats], self._first[seats] = deals, asks, first
        self._before[seats], self._after[seats] = before, turns.memory
        return actions


@kernel
def _branch_streams(games: Games) -> None:
    for row in range(len(games)):
        game, mover = games[row], games[row].public.current
        # So that a policy whose illegal ask was refused has another try.
        game.policy_rng[mover] += np.uint64(game.refusals)
        start_aside(game.policy_rng[mover:], game, mover, Aside.ADVICE)
