"""Playing a match: each deal once with the policy in every seat."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from gofish_env.arena.generators import GlobalGenerators
from gofish_env.core.driver.driver import Driver
from gofish_env.core.driver.lineup import is_called
from gofish_env.core.episode import learners_scores
from gofish_env.core.errors import PolicyError
from gofish_env.core.policies.calling import TurnError, answers_at_once
from gofish_env.core.policies.policy import Policy
from gofish_env.core.state import NOBODY
from gofish_env.core.streams import scattered_seeds
from gofish_env.go_fish.rules import Rules
from gofish_env.jit.records import Array

# Shares and book leads are whole numbers of these units, so that sums are exact in any order.
UNITS = 60
_FEWEST_DEALS_A_JOB, _MOST_DEALS_A_JOB, _JOBS = 32, 1024, 16
_COUNTS = ("illegal_asks", "unreadable_replies", "random_fallbacks", "calls")
_SEATS_APART = 2**40  # More deals than any match has.


class Played(NamedTuple):
    """What the policy under test did in some deals."""

    shares: Array  # [seat, deal], in UNITS
    leads: Array  # [seat, deal], in UNITS
    habits: Array  # [deal, count] a driver's `habits` and then the asks, summed over the seats
    counts: dict[str, int]


@dataclass(frozen=True)
class Match:
    rules: Rules
    lineup: tuple[Policy, ...]  # the policy under test, then the others from its left
    deals: int
    seed: int
    on_illegal: Literal["refuse", "random"] = "refuse"

    @property
    def deals_replayed(self) -> bool:
        """A replay would show a policy that remembers games the hand that it now plays against."""
        return not any(policy.remembers_games for policy in self.lineup)

    def jobs(self) -> range:
        """The first deal of each job. It does not depend on the number of workers."""
        # Three times as many games as a policy answers at once keep it busy as they end unevenly.
        at_once = max(map(answers_at_once, self.lineup))
        size = min(max(self.deals // _JOBS, _FEWEST_DEALS_A_JOB, 3 * at_once), _MOST_DEALS_A_JOB)
        return range(0, self.deals, size)

    def job_with(self, deal: int) -> range:
        """The deals that are played side by side with this one."""
        first = deal - deal % self.jobs().step
        return range(first, min(first + self.jobs().step, self.deals))

    def seat_groups(self) -> list[range]:
        """The seats of the policy under test whose games are played side by side."""
        seats = range(self.rules.num_players)
        # A policy that is called must not be shown two seats of one deal at once.
        apart = self.deals_replayed and any(map(is_called, self.lineup))
        return [seats[seat : seat + 1] for seat in seats] if apart else [seats]

    def play(self, first: int) -> Played:
        """One job: its deals with the policy in seat 0, then in seat 1, and so on."""
        deals, counts, players = self.job_with(first), Counter[str](), self.rules.num_players
        drivers = (self.play_seats(deals, each, GlobalGenerators()) for each in self.seat_groups())
        scores, habits = zip(*(_scores(driver, counts) for driver in drivers), strict=True)
        shares, leads = np.rint(UNITS * np.hstack(scores)).astype(np.int64).reshape(2, players, -1)
        by_deal = np.vstack(habits).reshape(players, len(deals), -1).sum(axis=0, dtype=np.int64)
        return Played(shares, leads, by_deal, dict(counts))

    def play_seats(
        self,
        deals: range,
        seats: Sequence[int],
        generators: GlobalGenerators,
        keep_logs: bool = False,
    ) -> Driver:
        """Play these deals to their ends, with the policy under test in each of these seats."""
        learners = np.repeat(seats, len(deals))
        driver = Driver(
            self.rules,
            len(learners),
            self.lineup,
            seat=learners,
            keep_logs=keep_logs,
            on_illegal=self.on_illegal,
            count_habits=True,
        )
        seeds = np.tile(scattered_seeds(self.seed, deals.start, len(deals)), len(seats))
        if not self.deals_replayed:
            seeds += (learners * _SEATS_APART).astype(np.uint64)
        try:
            with generators.seeded(int(seeds[0])) if driver.lineup.memories else nullcontext():
                driver.reset(seeds)
        except TurnError as error:
            where = f"deals {deals.start} to {deals[-1]}"
            if error.row is not None:
                deal, seed = deals[error.row % len(deals)], seeds[error.row]
                where = f"deal {deal}, which is Game(seed={seed}), in seat {error.seat}"
                if not self.deals_replayed:
                    name, seat = self.lineup[0].name, learners[error.row]
                    where += f", of the deals for {name!r} in seat {seat}"
            again = f"seed={self.seed}, games={self.deals * self.rules.num_players}"
            raise PolicyError(f"{error} ({where}; reproduce with {again})") from error.__cause__
        return driver


class Job(NamedTuple):
    """What a worker plays at one go."""

    matches: Sequence[int]  # by their places in the call
    first: int  # deal

    def play(self, matches: Sequence[Match]) -> list[Played]:
        return [matches[number].play(self.first) for number in self.matches]


def _scores(driver: Driver, counts: Counter[str]) -> tuple[Array, Array]:
    """[win share | book lead, game] and [game, habit]. Other figures are added to `counts`."""
    games = driver.store.games
    counts.update(
        asks=int(driver.habits[:, -2].sum()),
        hits=int(driver.habits[:, -1].sum()),
        table_asks=int(games["public"]["num_moves"].sum()),
        cut_off=int(games["public"]["truncated"].sum()),
        forfeits=int((games["forfeiter"] != NOBODY).sum()),
    )
    for name in _COUNTS:
        counts[name] += driver.lineup.counts[name, True]
        counts[f"opponent_{name}"] += driver.lineup.counts[name, False]
    return learners_scores(games), driver.habits[:, :-1]
