"""Playing a match: each deal once with the policy in every seat."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from gofish_env.bots.workspace import blank_workspaces
from gofish_env.envs.lineup import NO_ACTION, Seating, place_to_move, play_on
from gofish_env.errors import PolicyError
from gofish_env.game.compiling import kernel
from gofish_env.game.episode import (
    MAX_REFUSALS,
    book_lead,
    seed_games,
    start_game,
    win_share,
)
from gofish_env.game.log import blank_logs
from gofish_env.game.rules import Rules
from gofish_env.game.state import NOBODY, Array, blank_games
from gofish_env.policies.policy import Policy, TurnError

# Shares and book leads are whole numbers of these units, so that sums are exact in any order.
UNITS = 60
_FEWEST_DEALS_A_JOB, _MOST_DEALS_A_JOB, _JOBS = 32, 512, 32


class Played(NamedTuple):
    """What the policy under test did in some deals."""

    shares: Array  # [seat, deal], in UNITS
    leads: Array  # [seat, deal], in UNITS
    counts: dict[str, int]


@dataclass(frozen=True)
class Match:
    rules: Rules
    lineup: tuple[Policy, ...]  # the policy under test, then the others from its left
    deals: int
    seed: int

    def jobs(self) -> range:
        """The first deal of each job. It does not depend on the number of workers."""
        size = min(max(self.deals // _JOBS, _FEWEST_DEALS_A_JOB), _MOST_DEALS_A_JOB)
        return range(0, self.deals, size)

    def play(self, first: int) -> Played:
        games, _, seating = self.play_out(first, keep_logs=False)
        shares, leads = np.empty((2, len(games)), np.int64)
        _score(games, shares, leads)
        counts = {
            "asks": games["learner_asks"].sum(),
            "hits": games["learner_hits"].sum(),
            "table_asks": games["public"]["num_asks"].sum(),
            "cut_off": games["public"]["truncated"].sum(),
            "forfeits": (games["forfeiter"] != NOBODY).sum(),
            "illegal_asks": seating.illegal[0],
            "unreadable_replies": seating.unreadable[0],
            "opponent_illegal_asks": seating.illegal[1:].sum(),
            "opponent_unreadable_replies": seating.unreadable[1:].sum(),
        }
        by_seat = (self.rules.num_players, -1)
        totals = {name: int(count) for name, count in counts.items()}
        return Played(shares.reshape(by_seat), leads.reshape(by_seat), totals)

    def play_out(self, first: int, keep_logs: bool) -> tuple[Array, Array, Seating]:
        """One job's finished games: its deals with the policy in seat 0, then in seat 1, ..."""
        rules, count = self.rules, min(self.jobs().step, self.deals - first)
        seeds = deal_seeds(self.seed, first, count)
        seats = np.repeat(np.arange(rules.num_players), count)
        games, seating = blank_games(rules, len(seats)), Seating(rules, self.lineup, len(seats))
        logs = blank_logs(rules, len(games), keep_logs or seating.needs_logs)
        seed_games(games, np.tile(seeds, rules.num_players))
        setting = (seating.scripts, seating.illegal, blank_workspaces())
        _advance(games, logs, np.arange(len(games)), seats, True, *setting)
        if not seating.callers:
            return games, logs, seating
        try:
            with _repeatable(int(seeds[0])):
                while len((moves := seating.answer(games, logs))[0]):
                    _advance(games, logs, *moves, False, *setting)
        except TurnError as error:
            where = f"deals {first} to {first + count - 1}"
            if error.row is not None:
                deal, mover = error.row % count, games["public"]["current"][error.row]
                where = f"deal {first + deal}, which is Game(seed={seeds[deal]}), in seat {mover}"
            again = f"seed={self.seed}, games={self.deals * rules.num_players}"
            raise PolicyError(f"{error} ({where}; reproduce with {again})") from error.__cause__
        return games, logs, seating


def deal_seeds(seed: int, first: int, count: int) -> Array:
    """Game seeds, far from other matches' and from the small ones that training tends to use."""
    base = np.random.SeedSequence(seed).generate_state(1, np.uint64)
    return np.asarray(base + np.arange(first, first + count, dtype=np.uint64))


@contextmanager
def _repeatable(seed: int) -> Iterator[None]:
    """Make a policy that uses global random numbers, or BLAS, play alike on every worker."""
    torch = sys.modules.get("torch")
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    torch_state = torch and (torch.get_rng_state(), torch.get_num_threads())
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
    if torch:
        torch.default_generator.manual_seed(seed)
        torch.set_num_threads(1)
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002
        if torch and torch_state:
            torch.set_rng_state(torch_state[0])
            torch.set_num_threads(torch_state[1])


@kernel
def _advance(
    games: Array,
    logs: Array,
    rows: Array,
    choices: Array,
    dealing: bool,
    scripts: Array,
    illegal: Array,
    workspace: Array,
) -> None:
    """Start each row with the policy in seat `choices`, or play action `choices`; then the bots."""
    for place in range(len(rows)):
        game, log = games[rows[place]], logs[rows[place]]
        if dealing:
            start_game(game)
            game.learner = choices[place]
        action = NO_ACTION if dealing else choices[place]
        if not play_on(game, action, MAX_REFUSALS, scripts, log, workspace[0]):
            illegal[place_to_move(game)] += 1


@kernel
def _score(games: Array, shares: Array, leads: Array) -> None:
    for row in range(len(games)):
        game = games[row]
        shares[row] = round(UNITS * win_share(game, game.learner))
        leads[row] = round(UNITS * book_lead(game.public, game.learner))
