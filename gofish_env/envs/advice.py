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
from gofish_env.jit.records import Array
from gofish_env.policies.fitting import checked_for
from gofish_env.policies.loading import PolicyLike, load_policy
from gofish_env.policies.player import Player
from gofish_env.policies.seats import keeps_state, seated_apart
from gofish_env.policies.turns import games_seen

_MOST_ADVISERS = 64  # Beyond this many policies, the one used longest ago is forgotten.
_NEVER = -1


class Adviser:
    """One policy in every seat of a batch. Asked twice in a position, it says the same."""

    def __init__(self, given: PolicyLike, rules: BaseRules, count: int, encoding: Encoding) -> None:
        self.policy = policy = checked_for(load_policy(given, observation=encoding.name), rules)
        self._given = given  # While it is held, its id stays its own.
        seats = rules.num_players
        instances = seated_apart([policy] * seats, rules) if keeps_state(policy) else [policy]
        self._players = [
            Player(each, rules, count) for each in instances
        ]  # by seat, or one for all
        # For each seat, where it was last asked: a game is known by the state of its deals' stream.
        self._deals = np.zeros((count, seats), np.uint64)
        self._num_moves = np.full((count, seats), _NEVER)
        # What it remembered before it was asked there.
        self._memory_before = np.zeros_like(self._players[0].memory)
        self._had_moved = np.zeros((count, seats), bool)

    def forget(self) -> None:
        self._num_moves[:] = _NEVER

    def actions(self, store: GameStore, encoding: Encoding) -> Array:
        """Numbered as in this encoding."""
        actions, streams = np.empty(len(store), np.int64), np.empty(len(store), np.uint64)
        _branch_streams(store.games, streams)
        numbers = store.games["public"]["current"] % len(self._players)
        # A policy that was shown the same order of ranks gets back the very numbers that it chose.
        same_order = self.policy.encoding == encoding.name
        for number, player in enumerate(self._players):
            if len(rows := np.flatnonzero(numbers == number)):
                self._set_memory(player, store, rows)
                turns = player.turns_in_copy(store, rows, streams[rows])
                games = games_seen(turns) if same_order else store.take(rows)
                actions[rows] = encoding.shown_actions(games, player.act(turns, rows))
        return actions

    def _set_memory(self, player: Player, store: GameStore, rows: Array) -> None:
        """Clear it in a new game, and wind it back in a position that it was asked in already."""
        public = store.games["public"]
        seats, num_moves = (rows, public["current"][rows]), public["num_moves"][rows]
        deals = store.games["deal_rng"][rows, 0]
        same_game = (self._deals[seats] == deals) & (self._num_moves[seats] != _NEVER)
        again = same_game & (self._num_moves[seats] == num_moves)
        has_moved = np.where(again, self._had_moved[seats], same_game)
        memory = np.where(again[:, None], self._memory_before[seats], player.memory[seats])
        player.has_moved[seats] = self._had_moved[seats] = has_moved
        player.memory[seats] = self._memory_before[seats] = memory
        self._deals[seats], self._num_moves[seats] = deals, num_moves

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """A copy of its memory, for the same policy."""
        twin = copy.copy(self)
        vars(twin).update({k: v.copy() for k, v in vars(self).items() if isinstance(v, np.ndarray)})
        twin._players = [player.branch() for player in self._players]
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
def _branch_streams(games: AnyGames, streams: Array) -> None:
    for row in range(len(games)):
        game, mover = games[row], games[row].public.current
        own = game.policy_rng[mover]
        # So that a policy whose illegal ask was refused has another try.
        game.policy_rng[mover] = own + np.uint64(game.refusals)
        start_substream(streams[row:], game, mover, Substream.ADVICE)
        game.policy_rng[mover] = own
