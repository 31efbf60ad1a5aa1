"""Learning curves: a run's as CSV, and any runs' or sweeps' as one plot."""

import csv
from collections.abc import Sequence
from math import hypot, isnan, nan
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from gofish_env.arena import statistics
from gofish_env.engine.rules import describe_rules
from gofish_env.learn.settings import shared_config
from gofish_env.storage.files import replacing, write_text
from gofish_env.storage.formats import reading
from gofish_env.storage.run_folder import RunFolder


class CurvePoint(NamedTuple):
    steps: int
    win_share: float
    low: float
    high: float
    seconds: float = nan  # spent on rollouts and updates


def deals_seed(seed: int, steps: int, rank: int = 0) -> int:
    """Each point of each run has deals of its own, which no final results are likely to use."""
    return int(np.random.SeedSequence([seed, steps, 1 + rank]).generate_state(1, np.uint64)[0])


def pooled_point(parts: Sequence[CurvePoint]) -> CurvePoint:
    """One point from those of equally many games on separate deals."""
    if len(parts) == 1:
        return parts[0]
    share = fmean(part.win_share for part in parts)
    below = hypot(*(part.win_share - part.low for part in parts)) / len(parts)
    above = hypot(*(part.high - part.win_share for part in parts)) / len(parts)
    return parts[0]._replace(win_share=share, low=share - below, high=share + above)


def write_curve(run: RunFolder, curve: Sequence[Sequence[float]]) -> None:
    lines = [CurvePoint._fields, *curve]
    write_text(run.curve, "".join(",".join(map(str, line)) + "\n" for line in lines))


def read_curve(run: RunFolder) -> list[CurvePoint]:
    path = run.curve
    if not path.is_file():
        raise ValueError(f"there is no learning curve in {run}")
    with reading(path, "curve"), path.open(encoding="utf-8-sig", newline="") as file:
        rows = [{"seconds": nan} | row for row in csv.DictReader(file)]
        curve = [
            CurvePoint(int(row["steps"]), *(float(row[name]) for name in CurvePoint._fields[1:]))
            for row in rows
        ]
        if not curve or not all(0 <= share <= 1 for point in curve for share in point[1:4]):
            raise ValueError("it must have one or more rows, with shares from 0 to 1")
        return curve


def over_seeds(curves: Sequence[Sequence[CurvePoint]]) -> list[CurvePoint]:
    """Several runs' mean at the steps that all have, with an interval over seeds and deals."""
    if len(curves) == 1:
        return list(curves[0])
    by_steps, band = [{point.steps: point for point in curve} for curve in curves], []
    for steps in sorted(set(by_steps[0]).intersection(*by_steps)):
        points = [curve[steps] for curve in by_steps]
        mean = statistics.over_seeds([statistics.Estimate(*point[1:4]) for point in points])
        band.append(CurvePoint(steps, *mean, fmean(point.seconds for point in points)))
    return band


def plot_folders(
    path: Path, folders: Sequence[Path], labels: Sequence[str] | None = None, x: str = "steps"
) -> None:
    """One line for each run or sweep. `x` is "steps" or "time"."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter, PercentFormatter

    figure, lines, measures = Figure(figsize=(6.4, 4.2), layout="constrained"), {}, {}
    axes = figure.subplots(subplot_kw={"xlabel": "seconds of training" if x == "time" else "steps"})
    means: list[float] = []
    for folder, label in zip(folders, labels or map(str, folders), strict=True):
        runs = RunFolder(folder).sweep_runs() or [RunFolder(folder)]
        curve, config = over_seeds(list(map(read_curve, runs))), shared_config(runs)
        measures[f"{describe_rules(config.rules)}, v {config.curve_opponent}"] = folder
        steps, shares, lows, highs, seconds = zip(*curve, strict=True)
        if x == "time" and any(map(isnan, seconds)):
            raise ValueError(f"the curve of {label} has no times; plot it against steps")
        along = seconds if x == "time" else steps
        means += shares
        (line,) = axes.plot(along, shares, marker=".")
        axes.fill_between(along, lows, highs, alpha=0.2, color=line.get_color(), linewidth=0)
        lines[line] = f"{label} ({len(runs)} seeds)" if runs[1:] else label
    if len(measures) > 1:
        found = "; ".join(f"{folder} is {measure}" for measure, folder in measures.items())
        raise ValueError(f"curves of different tables or opponents cannot share a plot: {found}")
    even = 1 / config.rules.num_teams
    lines[axes.axhline(even, color="grey", linestyle=":")] = "an even share"
    # The bands of two seeds can span every share, which would make the curves look flat.
    bottom, top = axes.get_ylim()
    axes.set_ylim(max(bottom, min(even, *means) - 0.1), min(top, max(even, *means) + 0.1))
    axes.set_ylabel(f"win share against {config.curve_opponent}", parse_math=False)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    if x == "steps":
        axes.xaxis.set_major_formatter(EngFormatter())
    legend = figure.legend([*lines], [*lines.values()], loc="outside lower center", ncols=2)
    legend.set_title("Bands are 95% intervals")
    for text in legend.get_texts():
        text.set_parse_math(False)  # A folder's name may have dollar signs in it.
    with rc_context({"pdf.fonttype": 42}), replacing(path) as file:  # Publishers refuse Type 3.
        figure.savefig(file, format=path.suffix.removeprefix(".").lower())
