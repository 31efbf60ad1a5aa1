"""The one driver of games, behind every environment, the arena and play between people."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from gofish_env.engine.advance import (
    MAX_DEALS,
    NEVER_STARTS,
    NO_ACTION,
    PLAN,
    STUCK,
    adopt_games,
    advance_one,
    advance_rows,
)
from gofish_env.engine.buffers import Buffers
from gofish_env.engine.definition import definition
from gofish_env.engine.encoding import Encoding
from gofish_env.engine.episode import MAX_REFUSALS
from gofish_env.engine.roster import Seating
from gofish_env.engine.state import NOBODY, Offers
from gofish_env.engine.store import GameStore, blank_logs, check_log_size
from gofish_env.engine.threads import run_in_slices
from gofish_env.jit.records import Array, concatenated

Players = TypeVar("Players", bound=Seating)


class Outcome(NamedTuple):
    """What a step did, and then what each game's next mover sees; if it is over, its learner."""

    rewards: Array  # [game, place], for the caller's places
    flags: Array  # [terminated | truncated | illegal, game]
    seats: Array  # [game]
    observations: Array  # [game, ...]
    masks: Array  # [game, action]


class Driver(Generic[Players]):
    """Plays a batch of games on, until each is over or waits for a seat that the caller plays.

    Args:
        lineup: The rules, the number of games, and who sits at each place.
        seat: The learner's seat, or one for each row. None draws one for each game.
        encoding: What the caller's seats are shown. None shows them nothing.
        weights: The reward for a win, and for a point.
        patience: How many illegal asks in a row forfeit one of the caller's seats.
        deal_at_once: Whether a game that ends is dealt again in that step, or else in the next.
        keep_ended: Whether each row keeps the last game that ended there, in `ended`.
        count_habits: Whether each row counts its learner's `habits`. Then do not copy the driver.
    """

    def __init__(
        self,
        lineup: Players,
        *,
        seat: int | Array | None = 0,
        encoding: Encoding | None = None,
        weights: tuple[float, float] = (0.0, 0.0),
        reward_type: type = np.float64,
        patience: int = MAX_REFUSALS,
        deal_at_once: bool = False,
        keep_logs: bool = False,
        keep_ended: bool = False,
        threads: int = 1,
        reuse_buffers: bool = False,
        count_habits: bool = False,
    ) -> None:
        self.rules, self.count = rules, count = lineup.rules, lineup.num_games
        self.lineup, self.encoding, self.threads = lineup, encoding, threads
        self.keep_logs = (
            keep_logs or self.lineup.needs_logs or bool(encoding and encoding.needs_log)
        )
        if self.keep_logs:
            check_log_size(rules, count)
        num_habits = len(definition(rules).habits)
        self.habits = np.zeros((count if count_habits else 0, num_habits), np.int64)
        self.plan: Any = np.zeros(1, PLAN)
        plan = self.plan[0]
        plan["per_win"], plan["per_point"] = weights
        plan["patience"], plan["has_caller"] = patience, self.lineup.has_caller
        plan["deal_at_once"], plan["ended_at"] = deal_at_once, count if keep_ended else 0
        if count_habits:
            plan["habits_at"], plan["num_habits"] = self.habits.ctypes.data, num_habits
        self.offers = Offers.WHEN_USEFUL  # to a caller that plays every seat
        self.illegal_asks = 0  # by every seat, since the driver was made
        # The games in play, and after them any that are kept. It is empty until the first reset.
        self.records = GameStore.blank(rules, 0)
        self._seat = NOBODY if seat is None else seat
        self._rows, self._keep_ended = np.arange(count), keep_ended
        self._buffers = Buffers(
            reuse_buffers,
            ((count, rules.num_players), reward_type),
            ((3, count), bool),
            ((count,), np.int64),
            ((count, *(encoding.shape(rules) if encoding else [0])), np.float32),
            ((count, rules.num_actions if encoding else 0), np.int8),
        )

    @property
    def store(self) -> GameStore:
        """The games in play."""
        return self.records.rows(0, self.count)

    @property
    def ended(self) -> GameStore:
        """The last game that ended in each row. Until one has, that row's is not over."""
        return self.records.rows(self.count, 2 * self.count)

    def reset(self, seeds: Array | None, deal: object = None) -> Outcome:
        """Deal every game. With no seeds, each goes on with its stream of deals."""
        records = self._undealt(seeds, deal)
        outcome = self._play(records, self._rows, np.zeros_like(self._rows), self._blank_outcome())
        self.records = records
        return outcome

    def step(self, actions: Array, rows: Array | None = None) -> Outcome:
        """Play an action, which must be in range, for the caller in each row, or in these."""
        rows = self._rows if rows is None else rows
        return self._play(self.records, rows, actions, self._blank_outcome())

    def resume(self, games: Sequence[GameStore], seeds: Array | None) -> Outcome:
        """As `reset`, but each row first plays on with a copy of one of these games."""
        records = self._undealt(seeds, None)
        store = records.rows(0, self.count)
        deals = store.games["deal_rng"].copy()
        store.games.view(np.uint8)[:] = concatenated([each.games for each in games]).view(np.uint8)
        store.games["deal_rng"], store.games["learners_seat"] = deals, self._seat
        if self.keep_logs:
            np.concatenate([each.logs for each in games], out=store.logs)
        adopt_games(store.games, self.lineup.roster)
        rows = np.flatnonzero(~store.games["public"]["over"])
        outcome = self._play(records, rows, np.full(len(rows), NO_ACTION), self._blank_outcome())
        outcome.rewards.fill(0)  # They were earned before.
        self.records = records
        return outcome

    def cut_off(self, rows: Array, outcome: Outcome | None = None) -> None:
        """End these games where they stand. If they are dealt again at once, `outcome` shows it."""
        public = self.records.games["public"]
        public["over"][rows] = public["truncated"][rows] = True
        if outcome and self.plan["deal_at_once"][0] and len(rows):
            self._play(self.records, rows, np.zeros_like(rows), outcome)

    def seat(self, players: Sequence[Any]) -> None:
        """Seat other players, from each game's next deal."""
        if not self.keep_logs and self.lineup.reads_logs(players):
            check_log_size(self.rules, self.count)
            logs = blank_logs(self.rules, len(self.records))
            self.records, self.keep_logs = replace(self.records, logs=logs), True
        self.lineup.seat(players, np.unique(self.store.games["controllers"]).tolist())

    def reset_one(self, seeds: Array | None, deal: object = None) -> int:
        """As `reset`, for one game that the caller plays alone. Returns the seat to move."""
        records = self._undealt(seeds, deal)
        outcome = np.empty(self.rules.num_players), np.empty(3, bool)
        seat = advance_one(records.games, records.logs, 0, self.plan, *outcome)
        if seat == NEVER_STARTS:
            raise _never_starts(records)
        self.records = records
        return seat

    def step_one(self, action: int, rewards: Array, flags: Array) -> int:
        """As `step`, for that game, into the arrays given. Returns the seat to move."""
        return advance_one(self.records.games, self.records.logs, action, self.plan, rewards, flags)

    def last_observations(self, rows: Array, place: int = 0) -> Array:
        """What a place saw at the end of the games that have just ended in these rows."""
        assert self.encoding is not None
        rows = rows + self.count
        seats = (self.records.games["learner"][rows] + place) % self.rules.num_players
        return self.encoding.observations(self.records, seats, rows)[0]

    def _undealt(self, seeds: Array | None, deal: object) -> GameStore:
        records = GameStore.blank(self.rules, self.count * (1 + self._keep_ended), self.keep_logs)
        store = records.rows(0, self.count) if self._keep_ended else records
        if seeds is None:
            store.games["deal_rng"] = self.records.games["deal_rng"][: self.count]
        else:
            store.seed(seeds)
        if deal is not None:
            store.stack(deal)
        store.games["public"]["over"], store.games["fresh_deals"] = True, 1
        store.games["learners_seat"], store.games["offers"] = self._seat, self.offers
        return records

    def _blank_outcome(self) -> Outcome:
        outcome = Outcome(*self._buffers.arrays())
        outcome.rewards.fill(0)
        outcome.flags.fill(False)
        return outcome

    def _play(self, records: GameStore, rows: Array, actions: Array, outcome: Outcome) -> Outcome:
        if not self.lineup.memories:
            self._advance(records, rows, actions, outcome)
            return outcome
        with records.restored_on_error(*self.lineup.memories):
            self._advance(records, rows, actions, outcome)
            while self._play_policies(records, outcome):
                pass
        return outcome

    def _play_policies(self, records: GameStore, outcome: Outcome) -> bool:
        rows, actions = self.lineup.answer(records.rows(0, self.count))
        if len(rows) and self._advance(records, rows, actions, outcome):
            for row in rows[records.games["refusals"][rows] > 0]:
                self.lineup.count("illegal_asks", records, row)
        return bool(len(rows))

    def _advance(self, records: GameStore, rows: Array, actions: Array, outcome: Outcome) -> int:
        """Run the compiled loop on these rows. Returns the number of illegal asks."""
        roster = self.lineup.roster if len(self.lineup.roster) > 1 else None
        given = records.games, records.logs, rows, actions, self.plan, roster, *outcome
        work = partial(advance_rows(self.encoding.show if self.encoding else None), *given)
        counts = run_in_slices(work, len(rows), self.threads)
        if NEVER_STARTS in counts:
            raise _never_starts(records)
        if STUCK in counts:
            raise self.lineup.stuck()
        self.illegal_asks += sum(counts)
        return sum(counts)


def _never_starts(records: GameStore) -> ValueError:
    if records.games["stacked"].any():
        return ValueError("this deal ends the game before the agent's first move; use another")
    return ValueError(
        f"{MAX_DEALS} deals in a row ended before the agent's first move, so these rules never "
        "start; check the size of a hand, when the game ends, and the agent's seat"
    )
