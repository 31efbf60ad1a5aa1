"""What a policy is given: copies of its games, from which every hidden card is left out."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from gofish_env.checks import seed_or_entropy, whole_number
from gofish_env.engine.definition import definition, playable
from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.game import as_game
from gofish_env.engine.interface import hide
from gofish_env.engine.state import NOBODY, AnyGames, compiled_rules
from gofish_env.engine.store import GameStore
from gofish_env.engine.streams import offspring, uniform
from gofish_env.jit.compiling import kernel
from gofish_env.jit.pointers import copy_record
from gofish_env.jit.records import Array


class Turns:
    """Decisions that wait for one policy, a row each. It holds no card that the movers cannot see.

    The package makes these, and hands them to `Policy.act`. `len(turns)` is the number of rows.

    Attributes:
        rules: The rules of every row's game.
        first: [row] Whether this is the seat's first turn of its game.
        memory: [row, policy.memory_size] float32. It is zero on a first turn. What the policy
            writes into it comes back on the same seat's next turn.
    """

    def __init__(
        self,
        seen: GameStore,
        streams: Array,
        first: Array,
        memory: Array,
        encoding: str,
        on_illegal: str = "refuse",
    ) -> None:
        self.rules, self.first, self.memory = seen.rules, first, memory
        self._seen, self._streams, self._encoding = seen, streams, encoding
        self._on_illegal = on_illegal
        self._counts: list[tuple[str, int]] = []
        self._game_names: list[str] = []

    def __len__(self) -> int:
        return len(self._seen)

    @property
    def observation(self) -> Array:
        """[row, ...] float32, in the policy's encoding."""
        return self._encoded[0]

    @property
    def action_mask(self) -> Array:
        """[row, action] int8: 1 for each legal action."""
        return self._encoded[1]

    @cached_property
    def views(self) -> list[Any]:
        """Each row's `View`: what its mover may know, by name."""
        view = playable(self.rules).view
        return [view(self.rules, game, int(game["public"]["current"])) for game in self._seen.games]

    @cached_property
    def histories(self) -> list[list[Any]]:
        """Each row's events, as `Game.history(seat)` gives them. It needs `reads_history`."""
        movers = self._with_history().games["public"]["current"].tolist()
        return [self._seen.history(row, seat) for row, seat in enumerate(movers)]

    def resample(self, row: int, seed: int | None = None) -> Any:
        """Deal the cards that one row's mover has not seen. It needs `reads_history`.

        Args:
            row: Which decision.
            seed: The seed of the deal. None draws one from that game's stream, so play repeats.

        Returns:
            A `Game` that the mover cannot tell from the true one, and that owes nothing to it.

        Raises:
            ValueError: If there is no such row, or the policy has not set `reads_history`.
        """
        seen, row = self._with_history(), whole_number("row", row, 0, len(self) - 1)
        if seed is None:
            _draw(self._streams[row : row + 1], number := np.empty(1))
            seed = int(number[0] * 2**53)
        mover = int(seen.games["public"]["current"][row])
        return as_game(seen.resampled(row, mover, seed_or_entropy(seed)))

    def random(self) -> Array:
        """Draw a random number for each row from its own game's stream, so that play repeats.

        Returns:
            [row] numbers from 0 up to 1.
        """
        numbers = np.empty(len(self))
        _draw(self._streams, numbers)
        return numbers

    def sample(self, weights: Array) -> Array:
        """Draw an action for each row from its own game's stream.

        Args:
            weights: [row, action] numbers that the chances are in proportion to.

        Returns:
            [row] actions.

        Raises:
            ValueError: If they have another shape, if one is negative, or if a row's have no
                finite sum above zero.
        """
        weights, shape = np.asarray(weights), (len(self), self.rules.num_actions)
        if weights.shape != shape:
            raise ValueError(
                f"weights must be [row, action], in shape {shape}, not {weights.shape}"
            )
        if weights.min() < 0:
            raise ValueError(f"weights cannot be negative, as {weights.min()} is; are they logits?")
        totals = np.cumsum(weights, axis=1, dtype=np.float64)
        if not (np.isfinite(totals[:, -1]) & (totals[:, -1] > 0)).all():
            raise ValueError("each row of weights needs a finite sum above zero")
        return np.asarray((totals <= self.random()[:, None] * totals[:, -1:]).sum(axis=1))

    def _with_history(self) -> GameStore:
        if not self._seen.logs.size:
            raise ValueError("the history is kept only for a policy that sets reads_history = True")
        return self._seen

    @cached_property
    def _encoded(self) -> tuple[Array, Array]:
        movers = self._seen.games["public"]["current"]
        return find_encoding(self._encoding, self.rules).observations(self._seen, movers)


# The package's own way into Turns. These are functions so that the class offers users no more.


def gather_turns(
    store: GameStore,
    rows: Array,
    encoding: str,
    memory_size: int,
    with_history: bool,
    on_illegal: str,
) -> Turns:
    """The movers' turns in these rows. It moves their streams on, and marks them as called."""
    count, logs = len(rows), store.logs[rows] if with_history else store.logs[rows, :0]
    seen = GameStore(store.rules, np.zeros(count, store.definition.record), logs)
    streams, first = np.empty(count, np.uint64), np.empty(count, bool)
    _gather(store.games, rows, seen.games, logs, streams, first)
    memory = np.zeros((count, memory_size), np.float32)
    return Turns(seen, streams, first, memory, encoding, on_illegal)


def some_turns(turns: Turns, rows: Array, encoding: str, memory: Array) -> Turns:
    """Some of the rows, for a policy that another one hands them on to."""
    seen, streams = turns._seen.take(rows), turns._streams[rows]
    some = Turns(seen, streams, turns.first[rows], memory, encoding, turns._on_illegal)
    some._game_names = [turns._game_names[row] for row in rows] if turns._game_names else []
    return some


def observations_in(turns: Turns, encoding: str) -> Array | None:
    """For a network that a policy hands its turns to. None if they cannot be shown to it."""
    if encoding == turns._encoding:
        return turns.observation
    given, wanted = (find_encoding(each, turns.rules) for each in (turns._encoding, encoding))
    if given.reorders or (wanted.needs_log and not turns._seen.logs.size):
        return None
    return wanted.observations(turns._seen, turns._seen.games["public"]["current"])[0]


def restrict(turns: Turns, restrictions: Mapping[str, Any]) -> None:
    """Show the turns under a policy's own `restrictions`, before it reads them."""
    if restrictions and (rules := turns.rules.restricted(restrictions)) is not turns.rules:
        turns.rules, turns._seen = rules, replace(turns._seen, rules=rules)
        turns._seen.games["public"]["rules"] = compiled_rules(rules)


def packed(turns: Turns) -> tuple[Any, ...]:
    """All that the turns hold, for another process. Numba is slow to type an unpickled dtype."""
    games, logs, own = turns._seen.games.tobytes(), turns._seen.logs, (turns.first, turns.memory)
    return games, logs, turns._game_names, turns._streams, *own, turns._encoding


def unpacked(rules: Any, games: bytes, logs: Array, names: list[str], *rest: Any) -> Turns:
    records = np.frombuffer(bytearray(games), definition(rules).record)
    turns = Turns(GameStore(rules, records, logs), *rest)
    turns._game_names = names
    return turns


def replaces_illegal(turns: Turns) -> bool:
    """Whether a random legal ask will be played in place of an illegal one."""
    return turns._on_illegal == "random"


def games_seen(turns: Turns) -> GameStore:
    """The games, each with only its public record and its mover's own cards."""
    return turns._seen


def game_names(turns: Turns) -> list[str]:
    """[row], for a policy that sets `names_games`."""
    return turns._game_names


def streams_of(turns: Turns) -> Array:
    return turns._streams


def counts_of(turns: Turns) -> list[tuple[str, int]]:
    """Where a policy adds (a count's name in `Result`, row) for each call or thing gone amiss."""
    return turns._counts


@kernel
def _gather(
    games: AnyGames, rows: Array, seen: AnyGames, logs: Array, streams: Array, first: Array
) -> None:
    for place in range(len(rows)):
        game, copy = games[rows[place]], seen[place]
        mover = game.public.current
        copy_record(copy.public, game.public)
        copy.forfeiter = NOBODY
        hide(game, logs[place], copy)
        streams[place] = copy.policy_rng[mover] = offspring(game.policy_rng, mover)
        first[place] = not game.called >> mover & 1
        game.called |= 1 << mover


@kernel
def _draw(streams: Array, numbers: Array) -> None:
    for row in range(len(streams)):
        numbers[row] = uniform(streams, row)
