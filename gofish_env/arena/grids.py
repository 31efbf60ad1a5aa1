"""Grids of plain text, and the ways that figures are written in them."""

from typing import NamedTuple

from gofish_env.arena.statistics import Estimate


class Grid(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def span(low: float, high: float) -> str:
    return f"{low:.1%} to {high:.1%}"


def give_or_take(share: Estimate) -> str:
    """In percent, with the longer side of the interval. Only an exact figure gets ± 0.0."""
    reach = 100 * max(share.high - share.mean, share.mean - share.low)
    return f"{100 * share.mean:.1f} ± {max(reach, 0.1) if reach else 0:.1f}"
