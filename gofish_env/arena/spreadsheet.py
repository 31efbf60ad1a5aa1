"""Results as CSV: a row for each match, which also holds the findings that it is part of."""

import csv
import io
from collections.abc import Sequence
from dataclasses import fields

from gofish_env.arena.results import (
    Benchmark,
    Comparison,
    Finding,
    Habits,
    Result,
    Summary,
    matches_in,
)
from gofish_env.arena.statistics import Estimate
from gofish_env.core.rules import describe_rules
from gofish_env.version import __version__

Cells = dict[str, object]

_COUNTS = (
    *("seed", "games", "asks", "hits", "table_asks", "cut_off", "forfeits", "illegal_asks"),
    *("unreadable_replies", "opponent_illegal_asks", "opponent_unreadable_replies"),
)
_LATER = (
    "random_fallbacks",
    "opponent_random_fallbacks",
    "deals_replayed",
    "on_illegal",
    "calls",
    "opponent_calls",
)


def csv_text(findings: Sequence[Finding], version: int) -> str:
    placed = [(finding, result) for finding in findings for result in matches_in([finding])]
    # Columns are added only after every seat's, so that a reader may find one by its place.
    firsts = [_first_cells(result, version) for _, result in placed]
    laters = [_later_cells(finding, result) for finding, result in placed]
    text = io.StringIO()
    columns = dict.fromkeys(column for cells in firsts + laters for column in cells)
    writer = csv.DictWriter(text, list(columns))
    writer.writeheader()
    writer.writerows(first | later for first, later in zip(firsts, laters, strict=True))
    return text.getvalue()


def _first_cells(result: Result, version: int) -> Cells:
    return {
        "policy": _as_text(result.policy),
        "opponents": _as_text(result.against),
        "mode": result.networks.get(result.policy, ""),
        "rules": describe_rules(result.rules),
        "win_share": result.win_share,
        "low": result.interval[0],
        "high": result.interval[1],
        "book_margin": result.book_margin.mean,
        "hit_rate": result.hit_rate,
        **{name: getattr(result, name) for name in _COUNTS},
        "format_version": version,
        "package_version": __version__,
        **{f"seat_{seat}": share.mean for seat, share in enumerate(result.by_seat)},
    }


def _later_cells(finding: Finding, result: Result) -> Cells:
    cells = {name: getattr(result, name) for name in _LATER} | _finding_cells(finding, result)
    for habit in fields(Habits):
        cells |= _estimate(habit.name, getattr(result.habits, habit.name, None))
    return cells


def _finding_cells(finding: Finding, result: Result) -> Cells:
    if isinstance(finding, Result):
        return {}
    if isinstance(finding, Benchmark):
        track = next(each for each in finding.tracks if result in each.results)
        names = {"suite": finding.suite, "size": finding.size, "track": track.name}
        return {**names, **_estimate("score", track.score)}
    if isinstance(finding, Summary):
        mean = Estimate(finding.win_share, *finding.interval)
        return {"training_seeds": len(finding.results), **_estimate("over_seeds", mean)}
    if isinstance(finding, Comparison):
        first, second = finding.results
        difference = Estimate(finding.difference, *finding.interval)
        cells = {"compared_with": _as_text(second.policy), **_estimate("difference", difference)}
        return cells if result is first else {}
    standing = next(each for each in finding.standings if each.policy == result.policy)
    return _estimate("rating", standing.rating)


def _estimate(name: str, estimate: Estimate | None) -> Cells:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate or [None] * 3, strict=True))


def _as_text(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    risky = name.lstrip().startswith(("=", "+", "-", "@")) or not name[:1].isprintable()
    return f"'{name}" if risky else name
