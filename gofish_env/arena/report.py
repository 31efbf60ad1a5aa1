"""Plots, and a report in one HTML file with its plots inside it."""

import base64
import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import jinja2
import matplotlib
import numpy as np
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from gofish_env.arena.results import CrossPlay, Tournament, share_of
from gofish_env.arena.statistics import Estimate
from gofish_env.arena.tables import (
    AnyResult,
    Table,
    lone_matches,
    match_tables,
    matches_in,
    of_type,
)
from gofish_env.arena.tracks import Benchmark
from gofish_env.engine.definition import definition
from gofish_env.storage.files import replacing
from gofish_env.text.words import printable
from gofish_env.version import __version__

_LONGEST_LABEL = 28


def html_report(results: Sequence[AnyResult], tables: list[Table], notes: list[str]) -> str:
    with _names_as_text():
        plots = [(figure.axes[0].get_title(), _png(figure)) for figure in _figures(results)]
    pairings = match_tables(matches_in(of_type(results, Tournament)))
    tables = tables + [table for table in pairings if table not in tables]
    title = f"{definition(matches_in(results)[0].rules).title} results"
    pages = jinja2.Environment(autoescape=True, finalize=lambda value: printable(str(value)))
    page = pages.from_string(Path(__file__).with_suffix(".html").read_text("utf-8"))
    return page.render(title=title, notes=notes, tables=tables, plots=plots, version=__version__)


def save_heat_map(outcome: CrossPlay, path: Path, force: bool) -> None:
    true_type = matplotlib.rc_context({"pdf.fonttype": 42})  # Publishers refuse Type 3 fonts.
    with _names_as_text(), true_type, replacing(path, force) as file:
        _cross_play(outcome).savefig(file, format=path.suffix[1:].lower(), dpi=160)


@contextmanager
def _names_as_text() -> Iterator[None]:
    """Matplotlib would read a name with two dollar signs as a formula."""
    with matplotlib.rc_context({"text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def _figures(results: Sequence[AnyResult]) -> Iterator[Figure]:
    for track in (track for each in of_type(results, Benchmark) for track in each.tracks):
        scores = [(f"{track.worst.policy} ←", track.score), *track.shipped.items()]
        scores.sort(key=lambda row: -row[1].mean)
        yield _intervals(f"Score on {track.name}", scores, 1 / track.worst.rules.num_teams)
    if matches := lone_matches(results):
        even = 1 / matches[0].rules.num_teams
        yield _heat_map({(r.policy, r.against): share_of(r) for r in matches}, even)
        shares = [(f"{r.policy} v {r.against}", share_of(r)) for r in matches]
        yield _intervals("Win share", shares, even)
    for each in of_type(results, Tournament):
        cells = {(r.policy, r.opponents[0]): share_of(r) for r in each.results}
        ranked = [standing.policy for standing in each.standings]
        yield _heat_map(cells, 1 / each.results[0].rules.num_teams, ranked)
        yield _intervals("Bradley-Terry rating", [(s.policy, s.rating) for s in each.standings], 0)
    yield from map(_cross_play, of_type(results, CrossPlay))


def _cross_play(outcome: CrossPlay) -> Figure:
    figure = _heat_map(outcome.table, 1 / outcome.results[0].rules.num_teams)
    title = f"Win share against {_labels([outcome.results[0].against])[0]}"
    figure.axes[0].set(title=title, xlabel="its partners", ylabel="in one seat")
    return figure


def _heat_map(
    cells: Mapping[tuple[str, str], Estimate], even: float, ranked: Sequence[str] = ()
) -> Figure:
    rows, columns = (list(dict.fromkeys([*ranked, *names])) for names in zip(*cells, strict=True))
    shares = np.full((len(rows), len(columns)), np.nan)
    for (row, column), share in cells.items():
        shares[rows.index(row), columns.index(column)] = share.mean
    figure = Figure((3.2 + 0.7 * len(columns), 2.2 + 0.45 * len(rows)), layout="constrained")
    axes = figure.subplots(subplot_kw={"title": "Win share", "xlabel": "at a table of"})
    norm = CenteredNorm(even, max(np.nanmax(abs(shares - even)), 0.01) * 1.6)
    axes.imshow(shares, cmap="RdBu", norm=norm, aspect="auto")
    axes.set_xticks(range(len(columns)), _labels(columns), rotation=30, ha="right")
    axes.set_yticks(range(len(rows)), _labels(rows))
    for y, x in np.argwhere(np.isfinite(shares)):
        axes.text(x, y, f"{shares[y, x]:.1%}", ha="center", va="center", fontsize=9)
    return figure


def _intervals(title: str, rows: Sequence[tuple[str, Estimate]], even: float) -> Figure:
    means, lows, highs = np.array([estimate for _, estimate in rows]).T
    figure = Figure((7.5, 1.3 + 0.35 * len(rows)), layout="constrained")
    axes = figure.subplots(subplot_kw={"title": f"{title}, with 95% intervals"})
    axes.hlines(range(len(rows)), lows, highs, linewidth=2)
    axes.plot(means, range(len(rows)), "o", markersize=4, color="black")
    axes.axvline(even, color="grey", linestyle=":")
    axes.set_yticks(range(len(rows)), _labels([name for name, _ in rows]))
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.grid(axis="y", alpha=0.3)
    if even:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _labels(names: Sequence[str]) -> list[str]:
    shown = map(printable, names)
    return [name if len(name) <= _LONGEST_LABEL else "…" + name[-_LONGEST_LABEL:] for name in shown]


def _png(figure: Figure) -> str:
    figure.savefig(png := io.BytesIO(), format="png", dpi=160, metadata={"Software": None})
    return base64.b64encode(png.getvalue()).decode()
