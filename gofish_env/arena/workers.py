"""Splitting a match's jobs over joblib's workers."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TypeAlias

import joblib

from gofish_env.arena.match import Match, Played
from gofish_env.arena.results import Result
from gofish_env.arena.scorecard import Scorecard
from gofish_env.checks import whole_number

Progress: TypeAlias = Callable[[int, int], object]  # games played, games in all

MAX_WORKERS = 1024
_JOBS_A_WORKER = 16


def play_matches(
    cards: Sequence[Scorecard], workers: int, progress: Progress | None
) -> Iterator[tuple[int, list[Played]]]:
    """Fill in scorecards for matches on the same deals. Yields each job's first deal and games.

    Jobs go out in waves, because Ray's back end cannot stream results and memory must stay flat.
    """
    workers = whole_number("workers", workers, 1, MAX_WORKERS)
    matches = [card.match for card in cards]
    jobs, done = iter(matches[0].jobs()), 0
    total = sum(match.deals * match.rules.num_players for match in matches)
    # Policies go to a worker by value, so that one which writes to its own arrays can.
    with joblib.Parallel(n_jobs=workers, max_nbytes=None) as parallel:
        while wave := list(islice(jobs, 1 if workers == 1 else _JOBS_A_WORKER * workers)):
            if workers == 1:
                results = [_play_job(matches, wave[0])]
            else:
                results = parallel(joblib.delayed(_play_job)(matches, first) for first in wave)
            for first, result in zip(wave, results, strict=True):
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


def _play_job(matches: Sequence[Match], first: int) -> list[Played]:
    return [match.play(first) for match in matches]
