"""Learning curves: a run's as CSV, and any runs' or sweeps' as one plot."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean, variance
from typing import NamedTuple

from gofish_env.arena.statistics import t_estimate
from gofish_env.core.files import replacing, write_text
from gofish_env.core.formats import reading

YARDSTICK = "memory"
FILE_NAME = "curve.csv"


class CurvePoint(NamedTuple):
    steps: int
    win_share: float
    low: float
    high: float


def write_curve(folder: Path, curve: Sequence[CurvePoint]) -> None:
    lines = [CurvePoint._fields, *curve]
    write_text(folder / FILE_NAME, "".join(",".join(map(str, line)) + "\n" for line in lines))


def read_curve(folder: Path) -> list[CurvePoint]:
    path = folder / FILE_NAME
    with reading(path, "curve"), path.open(encoding="utf-8-sig", newline="") as file:
        curve = [
            CurvePoint(int(row["steps"]), *(float(row[name]) for name in CurvePoint._fields[1:]))
            for row in csv.DictReader(file)
        ]
        if not curve or not all(0 <= share <= 1 for point in curve for share in point[1:]):
            raise ValueError("it must have one or more rows, with shares from 0 to 1")
        return curve


def over_seeds(curves: Sequence[Sequence[CurvePoint]]) -> list[CurvePoint]:
    """The mean of several runs, with its 95% interval over them, at the steps that all have."""
    if len(curves) == 1:
        return list(curves[0])
    by_steps = [{point.steps: point.win_share for point in curve} for curve in curves]
    shared = sorted(set(by_steps[0]).intersection(*by_steps))
    return [
        CurvePoint(steps, *t_estimate(fmean(shares), variance(shares), len(shares), 0, 1))
        for steps in shared
        for shares in [[curve[steps] for curve in by_steps]]
    ]


def plot_curves(path: Path, curves: Mapping[str, Sequence[CurvePoint]], players: int) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter, PercentFormatter

    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots(
        subplot_kw={"xlabel": "steps", "ylabel": f"win share against {YARDSTICK}"}
    )
    lines = []
    for curve in curves.values():
        steps, shares, lows, highs = zip(*curve, strict=True)
        lines += axes.plot(steps, shares, marker=".")
        axes.fill_between(steps, lows, highs, alpha=0.2, color=lines[-1].get_color(), linewidth=0)
    lines.append(axes.axhline(1 / players, color="grey", linestyle=":"))
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    labels = [*curves, "an even share"]
    legend = axes.legend(lines, labels, loc="lower right", title="Bands are 95% intervals")
    for text in legend.get_texts():
        text.set_parse_math(False)  # A folder's name may have dollar signs in it.
    with replacing(path) as file:
        figure.savefig(file, format=path.suffix.removeprefix(".").lower())
