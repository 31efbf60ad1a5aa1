"""Means with 95% intervals, from running sums."""

from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

from scipy.special import stdtrit

from gofish_env.game.state import Array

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
            # Samples that all agree give a t interval no width. Up to this share of all deals
            # could differ from them and yet be missed (Clopper-Pearson, for none seen).
            missed = 1 - _TAIL ** (1 / self.count)
            return Estimate(
                mean, mean - missed * (mean - self.least), mean + missed * (self.most - mean)
            )
        return t_estimate(mean, self.variance, self.count, self.least, self.most)


def t_estimate(mean: float, variance: float, count: int, least: float, most: float) -> Estimate:
    """Student's t interval, kept within the range that the quantity can take."""
    reach = float(stdtrit(count - 1, 1 - _TAIL)) * sqrt(variance / count)
    return Estimate(mean, max(mean - reach, least), min(mean + reach, most))
