"""Splitting a match's jobs over joblib's workers."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from itertools import islice, tee
from typing import TypeAlias

import joblib

from gofish_env.arena.match import Job, Match, Played
from gofish_env.arena.parcel import UnsendableError, packed, play_parcel, worker_options
from gofish_env.arena.results import Result
from gofish_env.arena.scorecard import Scorecard
from gofish_env.core.checks import whole_number
from gofish_env.core.errors import PolicyError

Progress: TypeAlias = Callable[[int, int], object]  # games played, games in all

MAX_WORKERS = 1024
WORKER_DIED = (
    "a worker process died; it may have run out of memory, or a policy may have crashed it, "
    "so try again with fewer workers"
)
_JOBS_A_WORKER = 16


def play_matches(
    cards: Sequence[Scorecard], workers: int, progress: Progress | None
) -> Iterator[tuple[int, list[Played]]]:
    """Fill in scorecards for matches of one size. Yields each job's first deal and games."""
    firsts = cards[0].match.jobs()
    jobs = (Job(range(len(cards)), first) for first in firsts)
    return zip(firsts, _fill_in(cards, jobs, workers, progress), strict=True)


def score(
    matches: Sequence[Match], workers: int, progress: Progress | None, keep_outcomes: bool = False
) -> list[Result]:
    """Play any matches. The workers share them all, however few jobs each has."""
    cards = [Scorecard(match, keep_outcomes) for match in matches]
    jobs = (Job([n], first) for n, match in enumerate(matches) for first in match.jobs())
    for _ in _fill_in(cards, jobs, workers, progress):
        pass
    return [card.result() for card in cards]


def _fill_in(
    cards: Sequence[Scorecard], jobs: Iterator[Job], workers: int, progress: Progress | None
) -> Iterator[list[Played]]:
    workers = whole_number("workers", workers, 1, MAX_WORKERS)
    matches = [card.match for card in cards]
    done, total = 0, sum(match.deals * match.rules.num_players for match in matches)
    for job, result in _play_jobs(matches, jobs, workers):
        for number, played in zip(job.matches, result, strict=True):
            cards[number].add(played)
            done += played.shares.size
        if progress:
            progress(done, total)
        yield result


def _play_jobs(
    matches: Sequence[Match], jobs: Iterator[Job], workers: int
) -> Iterator[tuple[Job, list[Played]]]:
    left, for_workers = tee(jobs)
    if workers > 1:
        try:
            for result in _play_on_workers(matches, for_workers, workers):
                yield next(left), result
        except BrokenExecutor as error:
            raise PolicyError(WORKER_DIED) from error
        except UnsendableError as error:
            warnings.warn(
                f"the games are played in this process alone, because a policy cannot be sent to "
                f"workers as it is now ({error}); to use them, import your own modules at the top "
                "of the file, and make any lock or client inside the function that uses it",
                stacklevel=2,
            )
    del for_workers  # `tee` would keep every job for it.
    for job in left:
        yield job, job.play(matches)


def _play_on_workers(
    matches: Sequence[Match], jobs: Iterator[Job], workers: int
) -> Iterator[list[Played]]:
    """Jobs go out in waves, because Ray's back end cannot stream results."""
    with packed(matches) as parcel, joblib.Parallel(n_jobs=workers, **worker_options()) as parallel:
        while wave := list(islice(jobs, _JOBS_A_WORKER * workers)):
            for result in parallel(joblib.delayed(play_parcel)(parcel, job) for job in wave):
                if isinstance(result, UnsendableError):
                    raise result
                yield result
