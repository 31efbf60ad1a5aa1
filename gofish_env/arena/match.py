"""Playing a match: each deal once with the policy in every seat, or on every side."""

import hashlib
import pickle
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gofish_env.checks import MAX_SEED
from gofish_env.engine.definition import definition
from gofish_env.engine.driver import Driver
from gofish_env.engine.episode import learners_scores, team_scores
from gofish_env.engine.rules import BaseRules, describe_rules, game_of
from gofish_env.engine.state import NOBODY
from gofish_env.engine.streams import scattered_seeds
from gofish_env.errors import PolicyError
from gofish_env.jit.records import Array
from gofish_env.policies.calling import TurnError
from gofish_env.policies.global_random import global_random, global_states
from gofish_env.policies.lineup import Lineup, is_called
from gofish_env.policies.policy import Policy
from gofish_env.policies.pool import mix_of
from gofish_env.policies.seats import seated_apart, state_id

UNITS = 60  # Shares and leads are whole numbers of 1/60, so that sums are exact in any order.
_JOBS = 16  # A match is cut into this many, within the limits below.
_FEWEST_DEALS_A_JOB, _MOST_DEALS_A_JOB = 32, 1024
_SEATS_APART = 2**40  # More deals than any match has.
_POLICY_COUNTS = "illegal_asks", "unreadable_replies", "random_fallbacks", "calls", "replayed_calls"


class Scores(NamedTuple):
    """What the scored policy did in the deals of one job."""

    outcomes: Array  # [win share | lead, seat, deal], in UNITS
    by_deal: dict[str, Array]  # [deal] the game's own counts and its points, summed over the seats
    counts: dict[str, int]  # by their names in `Result`


class MatchError(PolicyError):
    """A failure in play. `culprits` are the names of the policies that it may have come from."""

    culprits: Sequence[str] = ()


class GlobalGenerators:
    """The global random generators of Python, NumPy and torch, which a policy may draw on."""

    were_used = False  # in the last `seeded` block

    @contextmanager
    def seeded(self, deal_seed: int) -> Iterator[None]:
        """Seed them for a block, and then put them back as they were."""
        # A policy can read a generator's seed, so that must not lead back to the deck.
        seed = int.from_bytes(hashlib.sha256(f"generators {deal_seed}".encode()).digest()[:8])
        with global_random(seed):
            at_start = pickle.dumps(global_states())
            try:
                yield
            finally:
                self.were_used = pickle.dumps(global_states()) != at_start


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

    @cached_property
    def players(self) -> list[Policy]:
        """The lineup, with an instance for each seat that needs one. They last for the match."""
        return seated_apart(self.lineup, self.rules)

    def jobs(self) -> range:
        """The first deal of each job. It does not depend on the number of workers."""
        # Three times as many games as a policy answers at once keep it busy as they end unevenly.
        at_once = max(policy.answers_at_once for policy in self.lineup)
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

    def game_seeds(self, deals: range, seats: Sequence[int]) -> Array:
        """The seed of each of these deals, for each of these seats of the scored policy in turn."""
        seeds = np.tile(scattered_seeds(self.seed, deals.start, len(deals)), len(seats))
        if not self.deals_replayed:
            seeds += (np.repeat(seats, len(deals)) * _SEATS_APART).astype(np.uint64)
        return seeds

    def play(self, first: int) -> Scores:
        """One job: its deals with the policy in seat 0, then in seat 1, and so on."""
        deals = self.job_with(first)
        outcomes, game_counts, totals = [], [], Counter[str]()
        for seats in self.seat_groups():
            driver = self.play_seats(deals, seats, GlobalGenerators())
            outcomes.append(self._outcomes(driver.store.games))
            game_counts.append(self._game_counts(driver))
            totals.update(self._totals(driver))
        units = np.rint(UNITS * np.hstack(outcomes)).astype(np.int64).reshape(2, self.seats, -1)
        columns = np.vstack(game_counts).reshape(self.seats, len(deals), -1).sum(axis=0).T
        game = definition(self.rules)
        by_deal = dict(zip((*game.habits, game.points), columns, strict=True))
        # A game whose moves are not all asks counts `table_asks` itself.
        for name in by_deal.keys() & {"asks", "hits", "table_asks"}:
            totals[name] = int(by_deal[name].sum())
        return Scores(units, by_deal, totals)

    def play_seats(
        self,
        deals: range,
        seats: Sequence[int],
        generators: GlobalGenerators,
        keep_logs: bool = False,
    ) -> Driver[Lineup]:
        """Play these deals to their ends, with the scored policy in each of these seats."""
        learners = np.repeat(seats, len(deals))
        lineup = Lineup(self.rules, len(learners), self.players, on_illegal=self.on_illegal)
        driver = Driver(lineup, seat=learners, keep_logs=keep_logs, count_habits=True)
        seeds = self.game_seeds(deals, seats)
        try:
            # Seeding takes time, and only a policy that is called from Python needs it.
            with generators.seeded(int(seeds[0])) if driver.lineup.memories else nullcontext():
                driver.reset(seeds)  # No seat waits for a caller, so every game is played out.
        except KeyboardInterrupt as stop:
            if driver.lineup.running is not None:
                stop.add_note(f"It was waiting for a move of {driver.lineup.running.name}.")
            raise
        except TurnError as error:
            where = self._locate(error, deals, learners, seeds)
            arguments = f"seed={self.seed}, games={self.games}"
            failure = MatchError(f"{error} ({where}; reproduce with {arguments})")
            failure.culprits = self._culprits(driver.lineup)
            raise failure from error.__cause__
        return driver

    def _locate(self, error: TurnError, deals: range, learners: Array, seeds: Array) -> str:
        if error.row is None:
            return f"deals {deals.start} to {deals[-1]}"
        game = "Game" if game_of(self.rules) == game_of(None) else f"{game_of(self.rules)}.Game"
        deal, seed = deals[error.row % len(deals)], seeds[error.row]
        rules = "" if self.rules == type(self.rules)() else f"{describe_rules(self.rules)!r}, "
        where = f"deal {deal}, which is {game}({rules}seed={seed}), in seat {error.seat}"
        if not self.deals_replayed:
            where += f", of the deals for {self.lineup[0].name!r} in seat {learners[error.row]}"
        return where

    def _culprits(self, lineup: Lineup) -> list[str]:
        """The policy that was being called, or else any with a network in the compiled step."""
        suspects = [lineup.running] if lineup.running else lineup.networks()
        names = {policy.name for policy in suspects}
        return [p.name for p in self.lineup if any(m.name in names for m in _members(p))]

    def _outcomes(self, games: Array) -> Array:
        """[win share | lead, game] of the scored policy."""
        outcomes = learners_scores(games)
        # An opponent's forfeit is a loss for its copies too, so they do not share the win.
        names = [policy.name for policy in self.lineup[: self.rules.num_teams]]
        winners_if_forfeits = np.array([len(names) - names[1:].count(name) for name in names])
        forfeiters = self._forfeiters(games)
        outcomes[0] = np.where(forfeiters > 0, 1 / winners_if_forfeits[forfeiters], outcomes[0])
        return outcomes

    def _forfeiters(self, games: Array) -> Array:
        """[game] the team that forfeited, counted from the scored policy's, or -1."""
        places = (games["forfeiter"] - games["learner"]) % self.rules.num_teams
        return np.where(games["forfeiter"] == NOBODY, -1, places)

    def _game_counts(self, driver: Driver[Lineup]) -> Array:
        """[game, each of the game's habits and then its points] of the scored policy's team."""
        games, teams = driver.store.games, self.rules.num_teams
        points = team_scores(games, teams)[np.arange(len(games)), games["learner"] % teams]
        return np.column_stack([driver.habits, points])

    def _totals(self, driver: Driver[Lineup]) -> dict[str, int]:
        games = driver.store.games
        forfeiters = self._forfeiters(games)
        totals = {
            "table_asks": int(games["public"]["num_moves"].sum()),
            "cut_off": int(games["public"]["truncated"].sum()),
            "forfeits": int((forfeiters >= 0).sum()),
            "own_forfeits": int((forfeiters == 0).sum()),
        }
        for name in _POLICY_COUNTS:
            totals[name] = driver.lineup.counts[name, True]
            totals[f"opponent_{name}"] = driver.lineup.counts[name, False]
        return totals


def with_fresh_deals(matches: Iterable[Match]) -> Iterator[Match]:
    """Each match, with the first seed from its own up that is new to any policy that remembers."""
    seeds_played: defaultdict[int, set[int]] = defaultdict(set)  # by each such policy's state
    for match in matches:
        members = [member for policy in match.lineup for member in _members(policy)]
        histories = [seeds_played[state_id(each)] for each in members if each.remembers_games]
        seed = match.seed
        while any(seed in seeds for seeds in histories):
            seed = later_seed(seed, 1)
        for seeds in histories:
            seeds.add(seed)
        yield replace(match, seed=seed)


def later_seed(seed: int, steps: int) -> int:
    return (seed + steps) % (MAX_SEED + 1)


def _members(policy: Policy) -> list[Policy]:
    """The policies of a pool, or else the policy itself."""
    return [each for each, _ in mix_of(policy).values() if each is not None]
