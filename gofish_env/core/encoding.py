"""What every encoding has: named fields, and compiled code that fills them."""

import pkgutil
from collections.abc import Callable
from functools import cache
from math import prod
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gofish_env.core.checks import brief
from gofish_env.core.store import GameStore
from gofish_env.go_fish.actions import write_mask
from gofish_env.go_fish.rules import Rules
from gofish_env.go_fish.state import GameRecord, Games
from gofish_env.jit.compiling import atomic_kernel, compiled, kernel
from gofish_env.jit.records import Array

# Compiled: (game, log, seat, out). It may read only what that seat has seen.
Writer: TypeAlias = Callable[[GameRecord, Array, int, Array], None]


class Observer(NamedTuple):
    """What a kernel needs of an encoding. All of its settings share one."""

    name: str
    write: Callable[[GameRecord, Array, int, Array, Array], None]  # the observation and the mask


class Field(NamedTuple):
    name: str
    shape: tuple[int, ...]
    high: float


@compiled
def _write_plain_mask(game: GameRecord, seat: int, mask: Array) -> None:
    write_mask(game.public, game.hands[seat], seat, mask)


class Encoding:
    """`layout(rules)` lists the fields of the last axis, in the order that `write` writes them."""

    needs_log = False
    reorders = False  # whether it has `rank_orders`

    def __init__(
        self,
        name: str,
        layout: Callable[[Rules], tuple[Field, ...]],
        write: Writer,
        write_own_mask: Callable[[GameRecord, int, Array], None] = _write_plain_mask,
    ) -> None:
        self.name, self.layout = name, cache(layout)

        @compiled
        def show(game: GameRecord, log: Array, seat: int, out: Array, mask: Array) -> None:
            write(game, log, seat, out)
            write_own_mask(game, seat, mask)

        def observe_one(games: Games, logs: Array, seat: int, out: Array, mask: Array) -> None:
            show(games[0], logs[0], seat, out, mask)

        def observe(
            games: Games, logs: Array, rows: Array, seats: Array, out: Array, masks: Array
        ) -> None:
            for place in range(len(rows)):
                row = rows[place]
                show(games[row], logs[row], seats[place], out[place], masks[place])

        self.show = Observer(name, show)
        self.observe_one = atomic_kernel(observe_one, f"_{name}")
        self._observe = kernel(observe, f"_{name}")

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.name,)

    def with_setting(self, setting: str) -> "Encoding":
        """The encoding that `name:setting` stands for."""
        raise ValueError(f"the {self.name} observation takes no setting, not {brief(setting)}")

    def with_shape(self, shape: tuple[int, ...]) -> "Encoding":
        """The setting of this encoding that could have observations of this shape."""
        return self

    def shape(self, rules: Rules) -> tuple[int, ...]:
        return (size_of(self.layout(rules)),)

    def upper_bounds(self, rules: Rules) -> Array:
        highs = [np.full(prod(field.shape), field.high) for field in self.layout(rules)]
        return np.broadcast_to(np.concatenate(highs), self.shape(rules)).astype(np.float32)

    def rank_orders(self, store: GameStore, seats: Array | None = None) -> Array | None:
        """[game, place]: the rank that a seat, or the mover, is shown there. None is A to K."""
        return None

    def true_actions(self, store: GameStore, actions: Array) -> Array:
        """[game]: the engine's numbers for the movers' actions."""
        return _renumbered(actions, self.rank_orders(store))

    def shown_actions(self, store: GameStore, actions: Array) -> Array:
        """The reverse of `true_actions`."""
        orders = self.rank_orders(store)
        return _renumbered(actions, None if orders is None else orders.argsort(axis=1))

    def true_probabilities(self, store: GameStore, chances: Array) -> Array:
        """[game, action]: the chance of each of the engine's actions, from those of the shown."""
        return chances

    def observations(
        self, store: GameStore, seats: Array, rows: Array | None = None
    ) -> tuple[Array, Array]:
        """The observations and masks of one seat in each of these rows, or in every row."""
        rows = np.arange(len(store)) if rows is None else rows
        out = np.empty((len(rows), *self.shape(store.rules)), np.float32)
        masks = np.empty((len(rows), store.rules.num_actions), np.int8)
        self._observe(store.games, store.logs, rows, seats.astype(np.int64), out, masks)
        return out, masks


def _unpickled(name: str) -> Any:
    return pkgutil.resolve_name("gofish_env.go_fish.observations.registry:find_encoding")(name)


def _renumbered(actions: Array, ranks: Array | None) -> Array:
    if ranks is None:
        return actions
    places = actions % ranks.shape[1]
    return np.asarray(actions - places + ranks[np.arange(len(ranks)), places])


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
