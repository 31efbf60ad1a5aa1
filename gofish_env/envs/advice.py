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
    """One policy in every seat of a batch.

    Asked twice in a position, it must answer the same. So for each [game, seat] it notes where it
    was last asked, and the memory that it had before it answered there.
    """

    def __init__(self, spec: PolicyLike, rules: BaseRules, count: int, encoding: Encoding) -> None:
        self.policy = policy = checked_for(load_policy(spec, observation=encoding.name), rules)
        self._spec = spec  # It may be found by its id, which must not pass to another object.
        seats = rules.num_players
        instances = seated_apart([policy] * seats, rules) if keeps_state(policy) else [policy]
        self._players = [Player(each, rules, count) for each in instances]
        self._last_deal = np.zeros((count, seats), np.uint64)  # The stream of deals names a game.
        self._last_move = np.full((count, seats), _NEVER)
        self._memory_before = np.zeros_like(self._players[0].memory)
        self._had_moved_before = np.zeros((count, seats), bool)

    def forget(self) -> None:
        self._last_move[:] = _NEVER

    def actions(self, store: GameStore, encoding: Encoding) -> Array:
        """Each mover's action, numbered as in this encoding."""
        actions, streams = np.empty(len(store), np.int64), np.empty(len(store), np.uint64)
        _branch_streams(store.games, streams)
        movers = store.games["public"]["current"]
        # A policy that was shown the same order of ranks gets back the very numbers that it chose.
        same_order = self.policy.encoding == encoding.name
        for number, player in enumerate(self._players):  # one for each seat, or one for all
            if len(rows := np.flatnonzero(movers % len(self._players) == number)):
                self._prepare_memory(player, store, rows)
                turns = player.turns_in_copy(store, rows, streams[rows])
                games = games_seen(turns) if same_order else store.take(rows)
                actions[rows] = encoding.shown_actions(games, player.act(turns, rows))
        return actions

    def _prepare_memory(self, player: Player, store: GameStore, rows: Array) -> None:
        """Clear it in a new game, and wind it back in a position that it was asked in already."""
        public = store.games["public"]
        movers = rows, public["current"][rows]  # an index of [game, seat]
        deal, move = store.games["deal_rng"][rows, 0], public["num_moves"][rows]
        same_game = (self._last_deal[movers] == deal) & (self._last_move[movers] != _NEVER)
        repeated = same_game & (self._last_move[movers] == move)
        has_moved = np.where(repeated, self._had_moved_before[movers], same_game)
        memory = np.where(repeated[:, None], self._memory_before[movers], player.memory[movers])
        player.has_moved[movers] = self._had_moved_before[movers] = has_moved
        player.memory[movers] = self._memory_before[movers] = memory
        self._last_deal[movers], self._last_move[movers] = deal, move

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """A copy of its memory, for the same policy."""
        clone = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                setattr(clone, name, value.copy())
        clone._players = [player.branch() for player in self._players]
        return clone


class Advisers:
    """A batch's advisers, by what the caller gave. They are the caller's, so none is pickled."""

    def __init__(self, advisers: Mapping[object, Adviser] | None = None) -> None:
        self._advisers = LRU(_MOST_ADVISERS, advisers)

    def __reduce__(self) -> tuple[Any, ...]:
        return Advisers, ()

    def __deepcopy__(self, memo: dict[int, Any]) -> "Advisers":
        return Advisers({key: copy.deepcopy(each) for key, each in self._advisers.items()})

    def forget(self) -> None:
        for adviser in self._advisers.values():
            adviser.forget()

    def find(self, policy: PolicyLike, rules: BaseRules, count: int, encoding: Encoding) -> Adviser:
        key = policy if isinstance(policy, Hashable) else id(policy)
        # Loading copies a torch network's weights, which may have changed since.
        if key not in self._advisers or hasattr(policy, "as_policy"):
            self._advisers[key] = Adviser(policy, rules, count, encoding)
        return cast(Adviser, self._advisers[key])


@kernel
def _branch_streams(games: AnyGames, streams: Array) -> None:
    """A random stream for each mover, which follows from its position alone."""
    for row in range(len(games)):
        game, mover = games[row], games[row].public.current
        stream = game.policy_rng[mover]
        # So that a policy whose illegal ask was refused has another try.
        game.policy_rng[mover] = stream + np.uint64(game.refusals)
        start_substream(streams[row:], game, mover, Substream.ADVICE)
        game.policy_rng[mover] = stream
