"""Splitting a match's jobs over joblib's workers."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from itertools import islice
from typing import TypeAlias

import joblib

from gofish_env.arena.match import Match, Played
from gofish_env.arena.parcel import UnsendableError, packed, play_parcel
from gofish_env.arena.results import Result
from gofish_env.arena.scorecard import Scorecard
from gofish_env.checks import whole_number
from gofish_env.errors import PolicyError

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
    """Fill in scorecards for matches on the same deals. Yields each job's first deal and games."""
    workers = whole_number("workers", workers, 1, MAX_WORKERS)
    matches = [card.match for card in cards]
    done, total = 0, sum(match.deals * match.rules.num_players for match in matches)
    for first, result in zip(matches[0].jobs(), _play_jobs(matches, workers), strict=True):
        for card, played in zip(cards, result, strict=True):
            card.add(played)
            done += played.shares.size
        if progress:
            progress(done, total)
        yield first, result


def score(matches: Sequence[Match], workers: int, progress: Progress | None) -> list[Result]:
    cards = [Scorecard(match) for match in matches]
    for _ in play_matches(cards, workers, progress):
        pass
    return [card.result() for card in cards]


def _play_jobs(matches: Sequence[Match], workers: int) -> Iterator[list[Played]]:
    finished = 0
    if workers > 1:
        try:
            for result in _play_on_workers(matches, workers):
                yield result
                finished += 1
        except BrokenExecutor as error:
            raise PolicyError(WORKER_DIED) from error
        except UnsendableError as error:
            warnings.warn(
                f"the games are played in this process alone, because a policy cannot be sent to "
                f"workers as it is now ({error}); to use them, import your own modules at the top "
                "of the file, and make any lock or client inside the function that uses it",
                stacklevel=2,
            )
    for first in matches[0].jobs()[finished:]:
        yield [match.play(first) for match in matches]


def _play_on_workers(matches: Sequence[Match], workers: int) -> Iterator[list[Played]]:
    """Jobs go out in waves, because Ray's back end cannot stream results."""
    jobs = iter(matches[0].jobs())
    with packed(matches) as parcel, joblib.Parallel(n_jobs=workers) as parallel:
        while wave := list(islice(jobs, _JOBS_A_WORKER * workers)):
            for result in parallel(joblib.delayed(play_parcel)(parcel, first) for first in wave):
                if isinstance(result, UnsendableError):
                    raise result
                yield result
