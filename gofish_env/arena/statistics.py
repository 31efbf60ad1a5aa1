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
class Ratio:
    """One count divided by another, from independent samples of both. A mean has a fixed whole.

    It keeps only sums of whole numbers, so its memory is constant and its result is exact.
    """

    least: float = 0  # the range that the ratio can take
    most: float = 1
    count: int = 0  # of samples in which the whole is not 0
    part: int = 0
    whole: int = 0
    part_squares: int = 0
    whole_squares: int = 0
    products: int = 0

    def add(self, parts: Array, wholes: Array | int) -> None:
        wholes = np.full(len(parts), wholes)
        self.count += int(np.count_nonzero(wholes))
        self.part += int(parts.sum())
        self.whole += int(wholes.sum())
        self.part_squares += int(parts @ parts)
        self.whole_squares += int(wholes @ wholes)
        self.products += int(parts @ wholes)

    @property
    def variance(self) -> float:
        """Of one sample, by the delta method. With a fixed whole, it is the usual one."""
        count, part, whole = self.count, self.part, self.whole
        # The sum of (each part - ratio * its whole) squared, times `whole` squared.
        residuals = whole**2 * self.part_squares + part**2 * self.whole_squares
        residuals -= 2 * part * whole * self.products
        return residuals * count**2 / (whole**4 * (count - 1)) if residuals else 0.0

    def estimate(self) -> Estimate:
        return t_estimate(self.part / self.whole, self.variance, self.count, self.least, self.most)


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
    welch_degrees = 1 / sum((term / squared_error) ** 2 / degrees for term, degrees in terms)
    half_width = float(stdtrit(int(welch_degrees + 1e-6), 1 - _TAIL)) * sqrt(squared_error)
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
    shares = wins.sum(axis=1) / deals
    count = min(int(deals.min()), BLOCKS)
    errors = (wins - shares[:, None] * _block_sizes(deals[:, None])) / deals[:, None]

    def estimate(weights: Array, least: float) -> Estimate:
        block_variance = float(np.square(weights @ errors).sum()) * count**2 / (count - 1)
        return t_estimate(float(weights @ shares), block_variance, count, least, 1)

    diagonal = np.eye(isqrt(len(deals))).ravel()
    self_play, mixed = (cells / cells.sum() for cells in (diagonal, 1 - diagonal))
    return estimate(self_play, 0), estimate(mixed, 0), estimate(self_play - mixed, -1)


def _block_sizes(deals: Array | int) -> Array:
    return (deals - 1 - np.arange(BLOCKS)) // BLOCKS + 1


def rate(wins: Array, deals: int, teams: int, seed: int) -> tuple[list[Estimate], Array]:
    """Bradley-Terry ratings, and which entrants' mean is 0, by a Bayesian bootstrap.

    `wins[block, a, b]` is how many deals a won at a table of b. With strengths a and b, its share
    should be a / (a + (teams - 1) b), so its wins stand to one opponent's wins as a to b.
    """
    blocks, entrants = min(deals, BLOCKS), wins.shape[1]
    off_diagonal = 1 - np.eye(entrants)
    losses = (_block_sizes(deals)[:blocks, None, None] - wins[:blocks]).clip(0)
    # [block, a, b]: a's wins at a table of b, and those of one copy of a against a lone b.
    pairwise = (wins[:blocks] + losses.mT / (teams - 1)) * off_diagonal
    anchors = _anchors(pairwise.sum(axis=0))

    def fit(block_weights: Array, prior_wins: Any) -> Array:
        weighted = np.tensordot(block_weights, pairwise, 1) + (prior_wins + 1e-6) * off_diagonal
        ratings = _ELO * _log_strengths(weighted)
        return np.asarray(ratings - ratings[:, anchors].mean(axis=1, keepdims=True))

    # Each entrant also wins half a deal that was not played (Jeffreys' prior). That keeps a clean
    # sweep's rating finite, and gives its interval a width. Pairings share their deals' weights.
    prior = 0.5 / (entrants - 1)
    rng, draws = np.random.default_rng(seed), []
    for _ in range(_ROUNDS):
        block_weights = rng.exponential(size=(_DRAWS, blocks))
        draws.append(fit(block_weights, rng.gamma(prior, size=(_DRAWS, entrants, entrants))))
    # A bootstrap of few deals is too narrow, by as much as a normal interval is beside Student's.
    tail = ndtr(stdtrit(blocks - 1, _TAIL) * sqrt((blocks + 1) / (blocks - 1)))
    lows, highs = np.quantile(np.vstack(draws), [tail, 1 - tail], axis=0).tolist()
    (means,) = fit(np.ones((1, blocks)), prior).tolist()
    return list(map(Estimate, means, lows, highs)), anchors


def _anchors(wins: Array) -> Array:
    """The largest group that close pairings link. The others' ratings are too loose to set 0."""
    from scipy.sparse.csgraph import connected_components

    _, groups = connected_components(np.minimum(wins, wins.T) > _ONE_SIDED * (wins + wins.T))
    largest: Array = groups == np.bincount(groups).argmax()
    return largest if largest.sum() > 1 else np.ones_like(largest)


def _log_strengths(wins: Array) -> Array:
    """[draw, a] from how often [draw, a, b] a beat b, by Newton's method on the likelihood."""
    games, logs = wins + wins.mT, np.zeros(wins.shape[:2])
    for _ in range(1000):
        chance = expit(logs[:, :, None] - logs[:, None, :])
        curvature = games * chance * chance.mT
        # The likelihood does not fix the mean of the strengths. Adding 1 does.
        hessian = curvature.sum(2)[:, :, None] * np.eye(wins.shape[1]) - curvature + 1
        step = np.linalg.solve(hessian, (wins - games * chance).sum(2, keepdims=True))[:, :, 0]
        logs += step / np.maximum(abs(step).max(1, keepdims=True), 1)
        if abs(step).max() < 1e-4:
            break
    return logs
