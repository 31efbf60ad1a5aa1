"""Playing a match: each deal once with the policy in every seat, or on every side."""

import hashlib
import pickle
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from gofish_env.checks import MAX_SEED
from gofish_env.engine.definition import definition
from gofish_env.engine.driver import Driver
from gofish_env.engine.episode import learners_scores, team_scores
from gofish_env.engine.rules import BaseRules, game_of
from gofish_env.engine.state import NOBODY
from gofish_env.engine.streams import scattered_seeds
from gofish_env.errors import PolicyError
from gofish_env.jit.records import Array
from gofish_env.policies.calling import TurnError, answers_at_once
from gofish_env.policies.lineup import Lineup, is_called
from gofish_env.policies.policy import Policy
from gofish_env.policies.pool import mix_of

UNITS = 60  # Shares and leads are whole numbers of 1/60, so that sums are exact in any order.
_FEWEST_DEALS_A_JOB, _MOST_DEALS_A_JOB, _JOBS = 32, 1024, 16
_SEATS_APART = 2**40  # More deals than any match has.


class Scores(NamedTuple):
    """What the scored policy did in the deals of one job."""

    ends: Array  # [win share | lead, seat, deal], in UNITS
    by_deal: dict[str, Array]  # [deal] the game's own counts and its points, summed over the seats
    counts: dict[str, int]  # by their names in `Result`


class MatchError(PolicyError):
    """A failure in play. `culprits` are the names of the policies that it may have come from."""

    culprits: Sequence[str] = ()


@dataclass(frozen=True)
class Match:
    rules: BaseRules
    lineup: tuple[Policy, ...]  # the scored policy, then the others from its left
    deals: int
    seed: int
    on_illegal: Any = "refuse"
    has_partners: bool = False  # Otherwise the scored policy has every seat of its team.

    @property
    def seats(self) -> int:
        """The games of each deal."""
        return self.rules.num_players if self.has_partners else self.rules.num_teams

    @property
    def games(self) -> int:
        return self.deals * self.seats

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
        """The seats of the scored policy whose games are played side by side."""
        seats = range(self.seats)
        # A policy that is called must not be shown two seats of one deal at once.
        apart = self.deals_replayed and any(map(is_called, self.lineup))
        return [seats[seat : seat + 1] for seat in seats] if apart else [seats]

    def play(self, first: int) -> Scores:
        """One job: its deals with the policy in seat 0, then in seat 1, and so on."""
        deals, counts, game = self.job_with(first), Counter[str](), definition(self.rules)
        drivers = (self.play_seats(deals, each, []) for each in self.seat_groups())
        ends, own = zip(*(self._scores(driver, counts) for driver in drivers), strict=True)
        units = np.rint(UNITS * np.hstack(ends)).astype(np.int64).reshape(2, self.seats, -1)
        sums = np.vstack(own).reshape(self.seats, len(deals), -1).sum(axis=0).T
        return Scores(units, dict(zip((*game.habits, game.points), sums, strict=True)), counts)

    def play_seats(
        self, deals: range, seats: Sequence[int], drawn_on: list[bool], keep_logs: bool = False
    ) -> Driver[Lineup]:
        """Play these deals to their ends, with the scored policy in each of these seats."""
        learners = np.repeat(seats, len(deals))
        lineup = Lineup(self.rules, len(learners), self.lineup, on_illegal=self.on_illegal)
        driver = Driver(lineup, seat=learners, keep_logs=keep_logs, count_habits=True)
        seeds = np.tile(scattered_seeds(self.seed, deals.start, len(deals)), len(seats))
        if not self.deals_replayed:
            seeds += (learners * _SEATS_APART).astype(np.uint64)
        try:
            with _seeded(int(seeds[0]), drawn_on) if driver.lineup.memories else nullcontext():
                driver.reset(seeds)
        except KeyboardInterrupt as stop:
            if driver.lineup.running is not None:
                stop.add_note(f"It was waiting for a move of {driver.lineup.running.name}.")
            raise
        except TurnError as error:
            where = f"deals {deals.start} to {deals[-1]}"
            if error.row is not None:
                deal, seed = deals[error.row % len(deals)], seeds[error.row]
                module = f"{game_of(self.rules)}." * (game_of(self.rules) != game_of(None))
                where = f"deal {deal}, which is {module}Game(seed={seed}), in seat {error.seat}"
                if not self.deals_replayed:
                    name, seat = self.lineup[0].name, learners[error.row]
                    where += f", of the deals for {name!r} in seat {seat}"
            again = f"seed={self.seed}, games={self.games}"
            failure = MatchError(f"{error} ({where}; reproduce with {again})")
            running = driver.lineup.running
            names = {each.name for each in ([running] if running else driver.lineup.networks())}
            failure.culprits = [
                p.name for p in self.lineup if names & {m.name for m in _members(p)}
            ]
            raise failure from error.__cause__
        return driver

    def _scores(self, driver: Driver[Lineup], counts: Counter[str]) -> tuple[Array, Array]:
        """[win share | lead, game] and [game, count]. Other figures are added to `counts`."""
        games, teams = driver.store.games, self.rules.num_teams
        ends, forfeited = learners_scores(games), games["forfeiter"] != NOBODY
        places = (games["forfeiter"] - games["learner"]) % teams
        # An opponent's forfeit is a loss for its copies too, so they do not share the win.
        names = [policy.name for policy in self.lineup[:teams]]
        winners = np.array([teams - names[1:].count(name) for name in names])
        ends[0] = np.where(forfeited & (places > 0), 1 / winners[places], ends[0])
        counts.update(
            table_asks=int(games["public"]["num_moves"].sum()),
            cut_off=int(games["public"]["truncated"].sum()),
            forfeits=int(forfeited.sum()),
            own_forfeits=int((forfeited & (places == 0)).sum()),
        )
        for name in "illegal_asks", "unreadable_replies", "random_fallbacks", "calls":
            counts[name] += driver.lineup.counts[name, True]
            counts[f"opponent_{name}"] += driver.lineup.counts[name, False]
        points = team_scores(games, teams)[np.arange(len(games)), games["learner"] % teams]
        return ends, np.column_stack([driver.habits, points])


def with_fresh_deals(matches: Iterable[Match]) -> Iterator[Match]:
    """Each match, with the first seed from its own up that is new to any policy that remembers."""
    played: defaultdict[int, set[int]] = defaultdict(set)  # seeds, by each such policy's id
    for match in matches:
        theirs = [played[id(m)] for p in match.lineup for m in _members(p) if m.remembers_games]
        seeds = (later_seed(match.seed, step) for step in count())
        seed = next(seed for seed in seeds if not any(seed in each for each in theirs))
        for each in theirs:
            each.add(seed)
        yield replace(match, seed=seed)


def later_seed(seed: int, steps: int) -> int:
    return (seed + steps) % (MAX_SEED + 1)


def _members(policy: Policy) -> list[Policy]:
    return [each for each, _ in mix_of(policy).values() if each is not None]


@contextmanager
def _seeded(deal_seed: int, drawn_on: list[bool]) -> Iterator[None]:
    """Seed the global generators for a block. `drawn_on` is told of each whether it was used."""
    # A policy can read a generator's seed, so that must not lead back to the deck.
    seed = int.from_bytes(hashlib.sha256(f"generators {deal_seed}".encode()).digest()[:8])

    def borrow(get: Any, put: Any, start: Any, seed: int) -> None:
        stack.callback(put, get())
        start(seed)
        before = pickle.dumps(get())
        stack.callback(lambda: drawn_on.append(pickle.dumps(get()) != before))

    with ExitStack() as stack:
        borrow(random.getstate, random.setstate, random.seed, seed)
        borrow(np.random.get_state, np.random.set_state, np.random.seed, seed % 2**32)
        if torch := sys.modules.get("torch"):
            own = torch.default_generator
            put = lambda state: own.set_state(torch.from_numpy(state))  # noqa: E731
            borrow(lambda: own.get_state().numpy(), put, own.manual_seed, seed)
        yield
