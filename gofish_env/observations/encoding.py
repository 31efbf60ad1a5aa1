"""What every encoding has: named fields, and compiled code that fills them."""

import pkgutil
from collections.abc import Callable
from functools import cache
from math import prod
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gofish_env.game.actions import write_mask
from gofish_env.game.compiling import compiled, kernel
from gofish_env.game.rules import Rules
from gofish_env.game.state import Array, GameRecord, Games
from gofish_env.game.store import GameStore

# Compiled: (game, log, seat, out). It may read only what that seat has seen.
Writer: TypeAlias = Callable[[GameRecord, Array, int, Array], None]


class Field(NamedTuple):
    name: str
    shape: tuple[int, ...]
    high: int


class Encoding:
    """`layout(rules)` lists the fields in the order that `write` writes them."""

    def __init__(
        self, name: str, layout: Callable[[Rules], tuple[Field, ...]], write: Writer
    ) -> None:
        self.name, self.layout = name, cache(layout)
        self.shape = cache(self._shape)

        @compiled
        def show(game: GameRecord, log: Array, seat: int, out: Array, mask: Array) -> None:
            write(game, log, seat, out)
            write_mask(game.public, game.hands[seat], seat, mask)

        def observe_one(games: Games, logs: Array, seat: int, out: Array, mask: Array) -> None:
            show(games[0], logs[0], seat, out, mask)

        def observe(
            games: Games, logs: Array, rows: Array, seats: Array, out: Array, masks: Array
        ) -> None:
            for place in range(len(rows)):
                row = rows[place]
                show(games[row], logs[row], seats[place], out[place], masks[place])

        self.show = show
        self.observe_one = kernel(observe_one, f"_{name}")
        self._observe = kernel(observe, f"_{name}")

    def __reduce__(self) -> tuple[Any, ...]:
        return pkgutil.resolve_name, (f"gofish_env.observations.{self.name}:ENCODING",)

    def _shape(self, rules: Rules) -> tuple[int, ...]:
        return (sum(prod(field.shape) for field in self.layout(rules)),)

    def upper_bounds(self, rules: Rules) -> Array:
        highs = [np.full(prod(field.shape), field.high) for field in self.layout(rules)]
        return np.concatenate(highs).astype(np.float32)

    def observations(
        self, store: GameStore, seats: Array, rows: Array | None = None
    ) -> tuple[Array, Array]:
        """The observations and masks of one seat in each of these rows, or in every row."""
        rows = np.arange(len(store)) if rows is None else rows
        out = np.empty((len(rows), *self.shape(store.rules)), np.float32)
        masks = np.empty((len(rows), store.rules.num_actions), np.int8)
        self._observe(store.games, store.logs, rows, seats.astype(np.int64), out, masks)
        return out, masks


def split_fields(values: Any, layout: tuple[Field, ...]) -> dict[str, Any]:
    """The last axis of an array or a tensor, cut into the fields."""
    fields, start = {}, 0
    for name, shape, _ in layout:
        part = values[..., start : start + prod(shape)]
        fields[name] = part.reshape((*values.shape[:-1], *shape))
        start += prod(shape)
    return fields
