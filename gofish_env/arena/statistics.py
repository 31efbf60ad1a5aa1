"""Means with 95% intervals, from running sums."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum, hypot, sqrt
from typing import NamedTuple

from scipy.special import stdtrit

from gofish_env.jit.records import Array

CONFIDENCE = 0.95
_TAIL = (1 - CONFIDENCE) / 2


class Estimate(NamedTuple):
    """A figure with its 95% interval.

    Attributes:
        mean: The figure.
        low: The lower end of the interval.
        high: The upper end.
    """

    mean: float
    low: float
    high: float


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
        if not self.variance:
            return _unanimous(mean, self.count, self.least, self.most)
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
        if not spread:
            return _unanimous(part / whole, count, 0, 1)
        return t_estimate(part / whole, spread * count**2 / (whole**4 * (count - 1)), count, 0, 1)


def mean_of(estimates: Sequence[Estimate]) -> Estimate:
    """The mean of independent figures. On each side, their intervals add as errors do."""
    count = len(estimates)
    mean = fsum(each.mean for each in estimates) / count
    below = hypot(*(each.mean - each.low for each in estimates)) / count
    above = hypot(*(each.high - each.mean for each in estimates)) / count
    return Estimate(mean, max(mean - below, 0.0), min(mean + above, 1.0))


def _unanimous(mean: float, count: int, least: float, most: float) -> Estimate:
    """For samples that all agree, to which a t interval would give no width."""
    # Up to this share of all deals could differ from them and yet be missed (Clopper-Pearson).
    missed = 1 - _TAIL ** (1 / count)
    return Estimate(mean, mean - missed * (mean - least), mean + missed * (most - mean))


def t_estimate(mean: float, variance: float, count: int, least: float, most: float) -> Estimate:
    """Student's t interval, kept within the range that the quantity can take."""
    reach = float(stdtrit(count - 1, 1 - _TAIL)) * sqrt(variance / count)
    return Estimate(mean, max(mean - reach, least), min(mean + reach, most))
