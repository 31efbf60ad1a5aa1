"""What every encoding has: named fields, and compiled code that fills them."""

import pkgutil
from collections.abc import Callable
from functools import cache
from math import prod
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gofish_env.game.actions import write_mask
from gofish_env.game.compiling import kernel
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

        def observe_one(games: Games, logs: Array, seat: int, out: Array, mask: Array) -> None:
            write(games[0], logs[0], seat, out)
            write_mask(games[0].public, games[0].hands[seat], seat, mask)

        def observe(
            games: Games, logs: Array, seats: Array, out: Array, masks: Array, start: int, stop: int
        ) -> None:
            for row in range(start, stop):
                game, seat = games[row], seats[row]
                write(game, logs[row], seat, out[row])
                write_mask(game.public, game.hands[seat], seat, masks[row])

        self.observe_one, self.observe = kernel(observe_one, name), kernel(observe, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return pkgutil.resolve_name, (f"gofish_env.observations.{self.name}:ENCODING",)

    def shape(self, rules: Rules) -> tuple[int, ...]:
        return (sum(prod(field.shape) for field in self.layout(rules)),)

    def upper_bounds(self, rules: Rules) -> Array:
        highs = [np.full(prod(field.shape), field.high) for field in self.layout(rules)]
        return np.concatenate(highs).astype(np.float32)

    def observations(self, store: GameStore, seats: Array) -> tuple[Array, Array]:
        """Fresh arrays of observations and masks, for one seat of each game."""
        out = np.empty((len(store), *self.shape(store.rules)), np.float32)
        masks = np.empty((len(store), store.rules.num_actions), np.int8)
        self.observe(store.games, store.logs, seats.astype(np.int64), out, masks, 0, len(store))
        return out, masks


def split_fields(values: Any, layout: tuple[Field, ...]) -> dict[str, Any]:
    """The last axis of an array or a tensor, cut into the fields."""
    fields, start = {}, 0
    for name, shape, _ in layout:
        part = values[..., start : start + prod(shape)]
        fields[name] = part.reshape((*values.shape[:-1], *shape))
        start += prod(shape)
    return fields
