"""A batch of game records with their logs: the form in which all code holds games."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from gofish_env.core.streams import SPREAD
from gofish_env.go_fish.actions import to_action
from gofish_env.go_fish.cards import checked_deck
from gofish_env.go_fish.events import FROM_THE_POND, Event, as_drawn, logged_event
from gofish_env.go_fish.log import blank_logs
from gofish_env.go_fish.rules import Rules
from gofish_env.go_fish.state import GAME, blank_games
from gofish_env.jit.records import Array, clone


@dataclass(frozen=True, eq=False)
class GameStore:
    rules: Rules
    games: Any  # [game] records: `Games` to a kernel, and a structured array to Python
    logs: Array  # [game, event]

    @classmethod
    def blank(cls, rules: Rules, count: int, keep_logs: bool = True) -> Self:
        """Games that are yet to be seeded and dealt."""
        return cls(rules, blank_games(rules, count), blank_logs(rules, count, keep_logs))

    @classmethod
    def joined(cls, stores: Sequence[Self], keep_logs: bool) -> Self:
        """A copy of the games of several stores, which have the same rules."""
        rules = stores[0].rules
        # NumPy would join records field by field, which is far slower.
        games = np.frombuffer(bytearray().join([each.games.tobytes() for each in stores]), GAME)
        if keep_logs:
            return cls(rules, games, np.concatenate([each.logs for each in stores]))
        return cls(rules, games, blank_logs(rules, len(games), keep=False))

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

    def stack(self, deck: object) -> None:
        """Have the next deal of each game use this deck, unshuffled."""
        self.games["deck"][:, : self.rules.deck_size] = checked_deck(deck, self.rules)
        self.games["stacked"] = True

    def deck(self, row: int) -> list[int]:
        cards: list[int] = self.games["deck"][row, : self.rules.deck_size].tolist()
        return cards

    def history(self, row: int, seat: int | None) -> list[Event]:
        """Every public event of a game, with the ranks of `seat`'s own draws filled in."""
        entries = self.logs[row, : self.games["public"]["num_events"][row]].tolist()
        events, pond = [], iter(self.deck(row)[self.rules.cards_dealt :])
        for event in map(logged_event, entries):
            if event.kind in FROM_THE_POND:
                rank = next(pond)
                event = as_drawn(event, rank) if event.seat == seat else event
            events.append(event)
        return events

    def actions(self, row: int) -> list[int]:
        """The asks of a game so far."""
        return [
            to_action(self.rules, event.seat, event.target, event.rank)
            for event in self.history(row, None)
            if event.target is not None and event.rank is not None
        ]
