"""What a policy would play for each mover in a batch, without touching the games."""

import copy
from collections.abc import Hashable, Mapping
from typing import Any, Self, cast

import numpy as np
from boltons.cacheutils import LRU

from gofish_env.engine.encoding import Encoding
from gofish_env.engine.rules import BaseRules
from gofish_env.engine.state import AnyGames
from gofish_env.engine.store import GameStore
from gofish_env.engine.streams import Substream, start_substream
from gofish_env.jit.compiling import kernel
from gofish_env.jit.records import Array, clone
from gofish_env.policies.calling import call_policy, turns_for
from gofish_env.policies.fitting import checked_for
from gofish_env.policies.loading import PolicyLike, load_policy
from gofish_env.policies.policy import Policy
from gofish_env.policies.pool import seated_apart
from gofish_env.policies.turns import games_seen

_MOST_ADVISERS = 64  # Beyond this many policies, the one used longest ago is forgotten.


class Adviser:
    """One policy, with its memory of each seat. Asked twice in a position, it says the same."""

    def __init__(self, given: PolicyLike, rules: BaseRules, count: int, encoding: Encoding) -> None:
        self.policy = policy = checked_for(load_policy(given, observation=encoding.name), rules)
        self._given, players = given, rules.num_players  # While it is held, its id stays its own.
        self._by_seat = seated_apart([policy] * players)
        # For each seat, where it was last asked: a game is known by the state of its deals' stream.
        self._deals = np.zeros((count, players), np.uint64)
        self._asks = np.full((count, players), -1)
        self._first = np.ones((count, players), bool)
        self._before, self._after = np.zeros((2, count, players, policy.memory_size), np.float32)

    def forget(self) -> None:
        self._asks[:] = -1

    def actions(self, store: GameStore, encoding: Encoding) -> Array:
        """Numbered as in this encoding."""
        if self._by_seat[1] is self.policy:
            return self._ask(self.policy, store, np.arange(len(store)), encoding)
        actions = np.empty(len(store), np.int64)
        for seat, policy in enumerate(self._by_seat):
            if len(rows := np.flatnonzero(store.games["public"]["current"] == seat)):
                actions[rows] = self._ask(policy, store.take(rows), rows, encoding)
        return actions

    def _ask(self, policy: Policy, store: GameStore, rows: Array, encoding: Encoding) -> Array:
        """`store` has the games from these rows of the batch."""
        games, public = clone(store.games), store.games["public"]
        _branch_streams(games)
        turns = turns_for(policy, GameStore(store.rules, games, store.logs), np.arange(len(rows)))
        seats, deals, asks = (rows, public["current"]), games["deal_rng"][:, 0], public["num_moves"]
        known = (self._deals[seats] == deals) & (self._asks[seats] >= 0)
        again = known & (self._asks[seats] == asks)
        first = turns.first = np.where(again, self._first[seats], ~known)
        before = np.where(again[:, None], self._before[seats], self._after[seats])
        before[first] = 0
        turns.memory = before.copy()
        actions = call_policy(policy, turns)
        self._deals[seats], self._asks[seats], self._first[seats] = deals, asks, first
        self._before[seats], self._after[seats] = before, turns.memory
        # A policy that was shown the same order of ranks gets back the very numbers that it chose.
        same_order = self.policy.encoding == encoding.name
        return encoding.shown_actions(games_seen(turns) if same_order else store, actions)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """A copy of its memory, for the same policy."""
        twin = copy.copy(self)
        vars(twin).update({k: v.copy() for k, v in vars(self).items() if isinstance(v, np.ndarray)})
        return twin


class Advisers:
    """A batch's advisers, by what the caller gave. They are the caller's, so none is pickled."""

    def __init__(self, held: Mapping[object, Adviser] | None = None) -> None:
        self._held = LRU(_MOST_ADVISERS, held)

    def __reduce__(self) -> tuple[Any, ...]:
        return Advisers, ()

    def __deepcopy__(self, memo: dict[int, Any]) -> "Advisers":
        return Advisers({key: copy.deepcopy(each) for key, each in self._held.items()})

    def forget(self) -> None:
        for adviser in self._held.values():
            adviser.forget()

    def find(self, policy: PolicyLike, rules: BaseRules, count: int, encoding: Encoding) -> Adviser:
        key = policy if isinstance(policy, Hashable) else id(policy)
        # Loading copies a torch network's weights, which may have changed since.
        if key not in self._held or hasattr(policy, "as_policy"):
            self._held[key] = Adviser(policy, rules, count, encoding)
        return cast(Adviser, self._held[key])


@kernel
def _branch_streams(games: AnyGames) -> None:
    for row in range(len(games)):
        game, mover = games[row], games[row].public.current
        # So that a policy whose illegal ask was refused has another try.
        game.policy_rng[mover] += np.uint64(game.refusals)
        start_substream(game.policy_rng[mover:], game, mover, Substream.ADVICE)
