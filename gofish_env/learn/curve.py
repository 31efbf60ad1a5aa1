"""A run's learning curve, as CSV and as a plot."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from gofish_env.files import replacing, write_text


class CurvePoint(NamedTuple):
    steps: int
    win_share: float
    low: float
    high: float


def write_curve(folder: Path, curve: Sequence[CurvePoint], opponent: str, players: int) -> None:
    lines = [CurvePoint._fields, *curve]
    write_text(folder / "curve.csv", "".join(",".join(map(str, line)) + "\n" for line in lines))
    steps, shares, lows, highs = zip(*curve, strict=True)
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots(
        subplot_kw={"xlabel": "steps", "ylabel": f"win share against {opponent}"}
    )
    axes.fill_between(steps, lows, highs, alpha=0.25, label="95% interval")
    axes.plot(steps, shares, marker=".")
    axes.axhline(1 / players, color="grey", linestyle=":", label="an even share")
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower right")
    with replacing(folder / "curve.png") as file:
        figure.savefig(file, format="png")
