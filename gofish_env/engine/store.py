"""A batch of game records with their logs: the form in which all code holds games."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from gofish_env.engine.definition import AnyDefinition, definition, playable
from gofish_env.engine.rules import BaseRules
from gofish_env.engine.state import compiled_rules
from gofish_env.engine.streams import SPREAD
from gofish_env.jit.records import Array, clone, concatenated

MAX_EVENTS_KEPT = 2**33


def blank_logs(rules: BaseRules, count: int, keep: bool = True) -> Array:
    """A game with no log has one of length 0."""
    return np.zeros((count, definition(rules).most_events(rules) if keep else 0), np.uint16)


def check_log_size(rules: BaseRules, count: int) -> None:
    if count * (events := definition(rules).most_events(rules)) > MAX_EVENTS_KEPT:
        raise ValueError(
            f"{count:,} games of up to {events:,} events are too many to keep: the limit is "
            f"{MAX_EVENTS_KEPT:,} events in all; play fewer at once, or shorter games"
        )


@dataclass(frozen=True, eq=False)
class GameStore:
    rules: Any  # some game's `Rules`
    games: Any  # [game] records: `Games` to a kernel, and a structured array to Python
    logs: Array  # [game, event]

    @classmethod
    def blank(cls, rules: BaseRules, count: int, keep_logs: bool = True) -> Self:
        """Games that are yet to be seeded and dealt."""
        games = np.zeros(count, definition(rules).record)
        games["public"]["rules"] = compiled_rules(rules)
        return cls(rules, games, blank_logs(rules, count, keep_logs))

    @classmethod
    def joined(cls, stores: Sequence[Self]) -> Self:
        """A copy of all their games. They must have the same rules."""
        games = concatenated([each.games for each in stores])
        return cls(stores[0].rules, games, np.concatenate([each.logs for each in stores]))

    @property
    def definition(self) -> AnyDefinition:
        return definition(self.rules)

    def __len__(self) -> int:
        return len(self.games)

    def rows(self, start: int, stop: int) -> Self:
        """Some of the games, which follow the play of the originals."""
        return type(self)(self.rules, self.games[start:stop], self.logs[start:stop])

    def take(self, rows: Array) -> Self:
        """A copy of the games in these rows."""
        return type(self)(self.rules, self.games.take(rows), self.logs[rows])

    @contextmanager
    def restored_on_error(self, *more: Array) -> Iterator[None]:
        """If the block fails, put the games back as they were, and these arrays with them."""
        live = [self.games.view(np.uint8), self.logs, *more]
        backups = [array.copy() for array in live]
        try:
            yield
        except BaseException:
            for array, backup in zip(live, backups, strict=True):
                array[...] = backup
            raise

    def copy(self) -> Self:
        return type(self)(self.rules, clone(self.games), self.logs.copy())

    def seed(self, seeds: Array) -> None:
        self.games["deal_rng"][:, 0] = seeds.astype(np.uint64) * SPREAD

    def stack(self, deal: object) -> None:
        """Have the next deal of each game be this one."""
        playable(self.rules).stack(self, deal)
        self.games["stacked"] = True

    def resampled(
        self, row: int, seat: int, seed: int, count: int = 1, belief: Any = "uniform"
    ) -> Self:
        """Games that `seat` cannot tell from this row's, made from only what it has seen."""
        if not self.logs.size:
            raise ValueError("a game cannot be resampled unless its history is kept")
        worlds = self.blank(self.rules, count)
        worlds.games["deal_rng"][:, 0] = np.random.SeedSequence(seed).generate_state(
            count, np.uint64
        )
        playable(self.rules).resample(self.rows(row, row + 1), seat, worlds, belief)
        return worlds

    def history(self, row: int, seat: int | None) -> list[Any]:
        """Every event of a game, as `seat` knows it."""
        return playable(self.rules).history(self, row, seat)
