"""Means, differences and ratings, with 95% intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum, hypot, isqrt, sqrt
from statistics import fmean, variance
from typing import Annotated, Any, NamedTuple

import numpy as np
from msgspec import Meta
from scipy.special import expit, ndtr, stdtrit

from gofish_env.jit.records import Array

BLOCKS = 200  # Deal d is in block d % BLOCKS, so a tournament's memory does not grow with it.
_TAIL = 0.025  # on each side of an interval
_ROUNDS, _DRAWS = 5, 200  # of the bootstrap, which fits a round's draws at once
_ELO = 400 / np.log(10)  # rating points for one unit of log strength
_ONE_SIDED = 0.01  # Two entrants are far apart if one has less than this of their wins.
_Figure = Annotated[float, Meta(ge=-1e9, le=1e9)]  # checked when a file is read


class Estimate(NamedTuple):
    """A figure with its 95% interval.

    Attributes:
        mean: The figure.
        low: The lower end of the interval.
        high: The upper end.
    """

    mean: _Figure
    low: _Figure
    high: _Figure


@dataclass
class Tally:
    """Independent samples, given as whole numbers of 1/`scale`, that lie from `least` to `most`."""

    scale: int
    least: float
    most: float
    count: int = 0
    total: int = 0
    squares: int = 0

    def add(self, samples: Array) -> None:
        self.count += samples.size
        self.total += int(samples.sum())
        self.squares += int((samples * samples).sum())

    @property
    def variance(self) -> float:
        spread = self.count * self.squares - self.total**2
        return spread / (self.count * (self.count - 1) * self.scale**2) if spread else 0.0

    def estimate(self) -> Estimate:
        mean = self.total / (self.count * self.scale)
        return t_estimate(mean, self.variance, self.count, self.least, self.most)


@dataclass
class Ratio:
    """One count as a share of another, from independent samples of both."""

    count: int = 0  # of samples in which the whole is not 0
    part: int = 0
    whole: int = 0
    part_squares: int = 0
    whole_squares: int = 0
    products: int = 0

    def add(self, parts: Array, wholes: Array) -> None:
        self.count += int((wholes > 0).sum())
        self.part += int(parts.sum())
        self.whole += int(wholes.sum())
        self.part_squares += int(parts @ parts)
        self.whole_squares += int(wholes @ wholes)
        self.products += int(parts @ wholes)

    def estimate(self) -> Estimate | None:
        """The interval is by the delta method. None if there was no occasion for the part."""
        count, part, whole = self.count, self.part, self.whole
        if not whole:
            return None
        # The sum of (each part less the ratio times its whole) squared, times `whole` squared.
        spread = whole**2 * self.part_squares + part**2 * self.whole_squares
        spread -= 2 * part * whole * self.products
        sample_variance = spread and spread * count**2 / (whole**4 * (count - 1))
        return t_estimate(part / whole, sample_variance, count, 0, 1)


def t_estimate(mean: float, variance: float, count: int, least: float, most: float) -> Estimate:
    """Student's t interval, kept within the range that the quantity can take."""
    if not variance:
        # Up to this share of all deals could differ and yet be missed (Clopper-Pearson).
        missed = 1 - _TAIL ** (1 / count)
        return Estimate(mean, mean - missed * (mean - least), mean + missed * (most - mean))
    half_width = float(stdtrit(count - 1, 1 - _TAIL)) * sqrt(variance / count)
    return Estimate(mean, max(mean - half_width, least), min(mean + half_width, most))


def mean_of(estimates: Sequence[Estimate]) -> Estimate:
    """The mean of independent figures. On each side, their intervals add as errors do."""
    count = len(estimates)
    mean = fsum(each.mean for each in estimates) / count
    below = hypot(*(each.mean - each.low for each in estimates)) / count
    above = hypot(*(each.high - each.mean for each in estimates)) / count
    return Estimate(mean, max(mean - below, 0.0), min(mean + above, 1.0))


def over_seeds(runs: Sequence[Estimate], least: float = 0, most: float = 1) -> Estimate:
    """The mean of a method's runs, each of which has its interval over deals."""
    return widened(_over_deals(runs), [runs], least, most)


def between_methods(first: Sequence[Estimate], second: Sequence[Estimate]) -> Estimate:
    """One method's mean share less another's, with no use made of any deals that they share."""
    (a, a_low, a_high), (b, b_low, b_high) = _over_deals(first), _over_deals(second)
    below, above = hypot(a - a_low, b_high - b), hypot(a_high - a, b - b_low)
    return widened(Estimate(a - b, a - b - below, a - b + above), [first, second], -1, 1)


def widened(
    over_deals: Estimate, methods: Sequence[Sequence[Estimate]], least: float, most: float
) -> Estimate:
    """Add Welch's interval over these methods' seeds to an interval over deals."""
    mean, low, high = over_deals
    # For each method, the squared standard error of its mean, and its degrees of freedom.
    terms = [
        (variance(run.mean for run in runs) / len(runs), len(runs) - 1)
        for runs in methods
        if len(runs) > 1
    ]
    squared_error = sum(term for term, _ in terms)
    if not squared_error:
        return Estimate(mean, max(low, least), min(high, most))
    freedom = 1 / sum((term / squared_error) ** 2 / degrees for term, degrees in terms)
    half_width = float(stdtrit(int(freedom + 1e-6), 1 - _TAIL)) * sqrt(squared_error)
    below, above = hypot(half_width, mean - low), hypot(half_width, high - mean)
    return Estimate(mean, max(mean - below, least), min(mean + above, most))


def _over_deals(runs: Sequence[Estimate]) -> Estimate:
    """Runs on shared deals may share all their luck, which their spread does not show."""
    return Estimate(*map(fmean, zip(*runs, strict=True)))


def cross_play_means(wins: Array, deals: Array) -> tuple[Estimate, Estimate, Estimate]:
    """The mean share on the diagonal of a square table of matches, the mean off it, and the gap.

    `wins[match, block]` is how many deals were won, row by row. Matches share deals, and so their
    luck. Blocks share none, so each block's error, summed over the matches, is one sample.
    """
    shares, count = wins.sum(axis=1) / deals, min(int(deals.min()), BLOCKS)
    errors = (wins - shares[:, None] * _block_sizes(deals[:, None])) / deals[:, None]

    def estimate(weights: Array, least: float) -> Estimate:
        spread = float(np.square(weights @ errors).sum()) * count**2 / (count - 1)
        return t_estimate(float(weights @ shares), spread, count, least, 1)

    diagonal = np.eye(isqrt(len(deals))).ravel()
    own, mixed = (cells / cells.sum() for cells in (diagonal, 1 - diagonal))
    return estimate(own, 0), estimate(mixed, 0), estimate(own - mixed, -1)


def _block_sizes(deals: Array | int) -> Array:
    return (deals - 1 - np.arange(BLOCKS)) // BLOCKS + 1


def rate(wins: Array, deals: int, teams: int, seed: int) -> tuple[list[Estimate], Array]:
    """Bradley-Terry ratings, and which entrants' mean is 0, by a Bayesian bootstrap.

    `wins[block, a, b]` is how many deals a won at a table of b. With strengths a and b, its share
    should be a / (a + (teams - 1) b), so its wins stand to one opponent's wins as a to b.
    """
    from scipy.sparse.csgraph import connected_components

    blocks, entrants = min(deals, BLOCKS), wins.shape[1]
    each_opponent = (_block_sizes(deals)[:blocks, None, None] - wins[:blocks]).clip(0) / (teams - 1)
    others = 1 - np.eye(entrants)
    beat = (wins[:blocks] + each_opponent.transpose(0, 2, 1)) * others
    # An entrant that is far from all the rest has no settled rating, so it must not set the zero.
    won = beat.sum(axis=0)
    groups = connected_components(np.minimum(won, won.T) > _ONE_SIDED * (won + won.T))[1]
    anchors = groups == np.bincount(groups).argmax()
    anchors |= anchors.sum() < 2

    def fit(weights: Array, prior_wins: Any) -> Array:
        ratings = _ELO * _log_strengths(
            np.tensordot(weights, beat, 1) + (prior_wins + 1e-6) * others
        )
        return np.asarray(ratings - ratings[:, anchors].mean(axis=1, keepdims=True))

    # Each entrant also wins half a deal that was not played (Jeffreys' prior). That keeps a clean
    # sweep's rating finite, and gives its interval a width. Pairings share their deals' weights.
    prior, rng = 0.5 / (entrants - 1), np.random.default_rng(seed)
    draws = [
        fit(rng.exponential(size=(_DRAWS, blocks)), rng.gamma(prior, size=(_DRAWS, *others.shape)))
        for _ in range(_ROUNDS)
    ]
    # A bootstrap of few deals is too narrow, by as much as a normal interval is beside Student's.
    tail = ndtr(stdtrit(blocks - 1, _TAIL) * sqrt((blocks + 1) / (blocks - 1)))
    ends = np.quantile(np.vstack(draws), [tail, 1 - tail], axis=0)
    rows = np.vstack([fit(np.ones((1, blocks)), prior), ends]).T
    return [Estimate(*row) for row in rows.tolist()], anchors


def _log_strengths(wins: Array) -> Array:
    """[draw, a] from how often [draw, a, b] a beat b, by Newton's method on the likelihood."""
    games, logs = wins + wins.mT, np.zeros(wins.shape[:2])
    for _ in range(1000):
        chance = expit(logs[:, :, None] - logs[:, None, :])
        curvature = games * chance * chance.mT
        hessian = (
            curvature.sum(2)[:, :, None] * np.eye(wins.shape[1]) - curvature + 1
        )  # 1 fixes the mean.
        step = np.linalg.solve(hessian, (wins - games * chance).sum(2, keepdims=True))[:, :, 0]
        logs += step / np.maximum(abs(step).max(1, keepdims=True), 1)
        if abs(step).max() < 1e-4:
            break
    return logs
