"""What every encoding has: named fields, and compiled code that fills them."""

from collections.abc import Callable, Mapping
from functools import cache
from math import prod
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gofish_env.checks import brief, one_of
from gofish_env.engine.definition import definition, definition_named
from gofish_env.engine.interface import write_mask
from gofish_env.engine.rules import BaseRules, RulesLike, describe_rules, game_of, resolve_rules
from gofish_env.engine.state import AnyGames, BaseRecord
from gofish_env.engine.store import GameStore
from gofish_env.jit.compiling import atomic_kernel, compiled, kernel
from gofish_env.jit.records import Array
from gofish_env.registry import DEFAULT_GAME, GAMES

# Compiled: (game, log, seat, out). It may read only what that seat has seen.
Writer: TypeAlias = Callable[[Any, Array, int, Array], None]


class Observer(NamedTuple):
    """What a kernel needs of an encoding. All of its settings share one."""

    name: str
    write: Callable[[BaseRecord, Array, int, Array, Array], None]  # the observation and the mask


class Field(NamedTuple):
    name: str
    shape: tuple[int, ...]
    high: float


class Encoding:
    """`layout(rules)` lists the fields of the last axis, in the order that `write` writes them."""

    needs_log = False
    reorders = False  # whether it numbers the actions in its own way
    has_exact_probabilities = True  # and not those of just one random order of its ties

    def __init__(
        self,
        game: str,
        name: str,
        layout: Callable[[Any], tuple[Field, ...]],
        write: Writer,
        write_own_mask: Callable[[Any, int, Array], None] = write_mask,
    ) -> None:
        self.game, self.name, self.layout = game, name, cache(layout)

        @compiled
        def show(game: BaseRecord, log: Array, seat: int, out: Array, mask: Array) -> None:
            write(game, log, seat, out)
            write_own_mask(game, seat, mask)

        def observe_one(games: AnyGames, logs: Array, seat: int, out: Array, mask: Array) -> None:
            show(games[0], logs[0], seat, out, mask)

        def observe(
            games: AnyGames, logs: Array, rows: Array, seats: Array, out: Array, masks: Array
        ) -> None:
            for place in range(len(rows)):
                row = rows[place]
                show(games[row], logs[row], seats[place], out[place], masks[place])

        self.show = Observer(name, show)
        self.observe_one = atomic_kernel(observe_one, f"_{name}")
        self._observe = kernel(observe, f"_{name}")

    def __reduce__(self) -> tuple[Any, ...]:
        return _find, (self.game, self.name)

    def with_setting(self, setting: str) -> "Encoding":
        """The encoding that `name:setting` stands for."""
        raise ValueError(f"the {self.name} observation takes no setting, not {brief(setting)}")

    def with_shape(self, shape: tuple[int, ...]) -> "Encoding":
        """The setting of this encoding that could have observations of this shape."""
        return self

    def shape(self, rules: BaseRules) -> tuple[int, ...]:
        return (size_of(self.layout(rules)),)

    def upper_bounds(self, rules: BaseRules) -> Array:
        return np.broadcast_to(bounds_of(self.layout(rules)), self.shape(rules)).copy()

    def orders(self, store: GameStore, seats: Array) -> Array:
        """If it `reorders`, [game, place]: the rank or card that each seat is shown there."""
        raise NotImplementedError

    def true_actions(self, store: GameStore, actions: Array) -> Array:
        """[game]: the engine's numbers for the movers' actions."""
        return actions

    def shown_actions(self, store: GameStore, actions: Array) -> Array:
        """The reverse of `true_actions`."""
        return actions

    def true_probabilities(self, store: GameStore, shown: Array) -> Array:
        """[game, action]: the probabilities of the engine's actions, from those of the shown."""
        return shown

    def observations(
        self, store: GameStore, seats: Array, rows: Array | None = None
    ) -> tuple[Array, Array]:
        """The observations and masks of one seat in each of these rows, or in every row."""
        rows = np.arange(len(store)) if rows is None else rows
        out = np.empty((len(rows), *self.shape(store.rules)), np.float32)
        masks = np.empty((len(rows), store.rules.num_actions), np.int8)
        self._observe(store.games, store.logs, rows, seats.astype(np.int64), out, masks)
        return out, masks


def find_encoding(name: object, rules: BaseRules | None, argument: str = "observation") -> Encoding:
    """One of the encodings of these rules' game. With no rules, the first game that has it."""
    plain = str(name).partition(":")[0]
    games = (game for game in GAMES if plain in definition_named(game).encodings)
    return _find(game_of(rules) if rules else next(games, DEFAULT_GAME), name, argument)


def _find(game: str, name: object, argument: str = "observation") -> Encoding:
    if isinstance(name, str) and ":" in name:
        plain, _, setting = name.partition(":")
        return _find(game, plain, argument).with_setting(setting)
    encodings: Mapping[str, Encoding] = definition_named(game).encodings
    return encodings[one_of(argument, name, encodings)]


def encoding_of(shape: tuple[int, ...] | None, rules: BaseRules) -> str:
    """The encoding whose observations have this shape."""
    for name, encoding in definition(rules).encodings.items():
        if shape == encoding.shape(rules):
            return name
    raise ValueError(f"observations of shape {shape} do not fit {describe_rules(rules)}")


def state_layout(rules: BaseRules) -> tuple[Field, ...]:
    """Of `state()`: every hand by seat, then the rest of seat 0's "tracked" observation."""
    hand, *rest = find_encoding("tracked", rules).layout(rules)
    return Field("hands", (rules.num_players, *hand.shape), hand.high), *rest


def bounds_of(layout: tuple[Field, ...]) -> Array:
    highs = [np.full(prod(field.shape), field.high, np.float32) for field in layout]
    return np.concatenate(highs)


@cache
def size_of(layout: tuple[Field, ...]) -> int:
    return sum(prod(field.shape) for field in layout)


def split_fields(values: Any, layout: tuple[Field, ...]) -> dict[str, Any]:
    """The last axis of an array or a tensor, cut into the fields."""
    fields, start = {}, 0
    for name, shape, _ in layout:
        part = values[..., start : start + prod(shape)]
        fields[name] = part.reshape((*values.shape[:-1], *shape))
        start += prod(shape)
    return fields


def read_observation(
    observation: Any, rules: RulesLike, encoding: str = "tracked"
) -> dict[str, Any]:
    """Split an observation, or a batch of them, into named fields.

    Args:
        observation: A NumPy array or a torch tensor. Any leading axes are kept.
        rules: The rules of the environment that it came from.
        encoding: That environment's `observation` option, or "state" for what `state()` gave.

    Returns:
        Each field by name, in order, as a view of the observation.

    Raises:
        ValueError: If the observation's shape does not fit the rules and the encoding.
    """
    given, table = tuple(getattr(observation, "shape", ())), resolve_rules(rules)
    if encoding == "state":
        layout = state_layout(table)
        shape: tuple[int, ...] = (size_of(layout),)
    else:
        found = find_encoding(encoding, table)
        layout, shape = found.layout(table), found.shape(table)
    # Any rows of a history can be read, as when its padding has been cut off.
    if given[-1:] != shape[-1:]:
        size = " by ".join(map(str, shape))
        raise ValueError(
            f"a {encoding} observation for {describe_rules(table)} is an array of {size} numbers, "
            f"not {getattr(observation, 'shape', type(observation).__name__)}; check "
            "`rules` and `encoding`"
        )
    return split_fields(observation, layout)
