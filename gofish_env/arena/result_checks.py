"""Refusing saved figures that no match can give. Each field's own limits are in its type."""

from itertools import permutations
from math import inf
from statistics import fmean

from gofish_env.arena.results import (
    Benchmark,
    Comparison,
    Finding,
    Result,
    Summary,
    Tournament,
    matches_in,
)
from gofish_env.arena.statistics import Estimate
from gofish_env.arena.suite import OPPONENTS, SIZES, SUITE, TRACKS
from gofish_env.core.checks import one_of


def check_figures(finding: Finding) -> None:
    for result in matches_in([finding]):
        _check_match(result)
    if isinstance(finding, Comparison):
        _check_estimate("difference", Estimate(finding.difference, *finding.interval), -1, 1)
        first, second = (result.win_share for result in finding.results)
        _check_derived("difference", finding.difference, first - second)
    if isinstance(finding, Summary):
        mean = fmean(result.win_share for result in finding.results)
        _check_derived("win_share", finding.win_share, mean)
        _check_estimate("win_share", Estimate(finding.win_share, *finding.interval), 0, 1)
    if isinstance(finding, Tournament):
        _check_tournament(finding)
    if isinstance(finding, Benchmark):
        _check_benchmark(finding)


def _check_match(result: Result) -> None:
    players, books = result.rules.num_players, result.rules.deck_size // result.rules.book_size
    for name, length in ("opponents", players - 1), ("by_seat", players):
        if len(getattr(result, name)) != length:
            raise ValueError(f"field {name!r} must list {length} for {players} players")
    _check_estimate("win_share", Estimate(result.win_share, *result.interval), 0, 1)
    _check_estimate("book_margin", result.book_margin, -books, books)
    for share in result.by_seat:
        _check_estimate("by_seat", share, 0, 1)
    for name, habit in vars(result.habits).items() if result.habits else ():
        if habit:
            _check_estimate(name, habit, 0, 1)
    if result.outcomes is not None:
        if len(result.outcomes) != result.games:
            raise ValueError("field 'outcomes' must list every game")
        _check_derived("win_share", result.win_share, fmean(o.win_share for o in result.outcomes))
    if result.variance_saved == -inf:
        raise ValueError("field 'variance_saved' must be finite")
    wholes = {"hits": "asks", "asks": "table_asks", "cut_off": "games", "forfeits": "games"}
    for part, whole in wholes.items():
        if getattr(result, part) > getattr(result, whole):
            raise ValueError(f"field {part!r} cannot be more than field {whole!r}")


def _check_tournament(tournament: Tournament) -> None:
    names = [standing.policy for standing in tournament.standings]
    pairings = sorted((result.policy, result.against) for result in tournament.results)
    if not pairings or pairings != sorted(permutations(names, 2)):
        raise ValueError("field 'results' must hold every pairing of those in field 'standings'")
    for standing in tournament.standings:
        _check_estimate("worst_case", standing.worst_case, 0, 1)
        # A bootstrap's interval need not hold the rating itself.
        mean, low, high = standing.rating
        if not (-inf < mean < inf and -inf < low <= high < inf):
            raise ValueError("field 'rating' must be finite, with an interval from low to high")


def _check_benchmark(benchmark: Benchmark) -> None:
    one_of("suite", benchmark.suite, (SUITE,))
    one_of("size", benchmark.size, SIZES)
    for track in benchmark.tracks:
        plan = TRACKS[one_of("track", track.name, TRACKS)]
        games = plan.games(benchmark.size)
        games += -games % plan.rules.num_players
        wanted = [(plan.rules, games, *each) for each in enumerate(OPPONENTS, plan.first_seed)]
        found = [(r.rules, r.games, r.seed, r.against) for r in track.results if r.habits]
        if found != wanted or len(track.results) != len(wanted):
            raise ValueError(f"field 'results' must hold the matches of {SUITE}, {track.name}")


def _check_derived(name: str, saved: float, derived: float) -> None:
    if abs(saved - derived) > 1e-9:
        raise ValueError(f"field {name!r} is {saved}, but its results give {derived}")


def _check_estimate(name: str, estimate: Estimate, least: float, most: float) -> None:
    if not least <= estimate.low <= estimate.mean <= estimate.high <= most:
        raise ValueError(
            f"field {name!r} must lie in its interval, and that from {least} to {most}; "
            f"it is {estimate.mean}, with an interval from {estimate.low} to {estimate.high}"
        )
