"""A report in one HTML file, with its plots inside it."""

import base64
import io
import warnings
from collections.abc import Sequence
from html import escape

import matplotlib
import numpy as np
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from gofish_env.arena.formatting import footnotes, grids_for, match_grids
from gofish_env.arena.grids import Grid
from gofish_env.arena.results import Benchmark, Finding, Result, Tournament, Track, matches_in
from gofish_env.arena.statistics import Estimate
from gofish_env.core.display.words import printable
from gofish_env.version import __version__

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff;
       max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
h2 { font-size: 1.1rem; margin: 2rem 0 .5rem; }
div { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .8rem; border-bottom: 1px solid #d8dde4; text-align: right; }
th:first-child, td:first-child { text-align: left; overflow-wrap: anywhere; min-width: 6rem; }
img { max-width: 100%; display: block; margin: 1.5rem 0; }
p { color: #566172; margin: .1rem 0; overflow-wrap: anywhere; }
"""
_LONGEST_LABEL = 28


def html_report(findings: Sequence[Finding]) -> str:
    results = matches_in([each for each in findings if not isinstance(each, Benchmark)])
    tracks = [t for each in findings if isinstance(each, Benchmark) for t in each.tracks]
    tournaments = [each for each in findings if isinstance(each, Tournament)]
    # Names are text: matplotlib would read one with two dollar signs as a formula.
    with matplotlib.rc_context({"text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        plots = [_among_the_bots(track) for track in tracks]
        if results:
            plots.append(_heat_map(results, tournaments))
            plots += [_ratings(each) for each in tournaments] or [_shares(results)]
    pairings = match_grids(matches_in(tournaments)) if tournaments else []
    body = [
        *(f"<p>{_text(note)}</p>" for note in footnotes(findings)),
        *map(_html_grid, grids_for(findings)),
        *plots,
        *map(_html_grid, pairings),
        f"<p>Made by gofish_env {__version__}.</p>",
    ]
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>Go Fish results</title><style>{_STYLE}</style></head>\n"
        "<body><h1>Go Fish results</h1>\n" + "\n".join(body) + "\n</body></html>\n"
    )


def _text(text: str) -> str:
    return escape(printable(text))


def _html_grid(grid: Grid) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{_text(cell)}</{tag}>" for cell in cells) + "</tr>\n"

    rows = line("th", grid.header) + "".join(line("td", row) for row in grid.rows)
    return f"<h2>{_text(grid.title)}</h2><div><table>{rows}</table></div>"


def _heat_map(results: Sequence[Result], tournaments: Sequence[Tournament]) -> str:
    ranked = [standing.policy for each in tournaments for standing in each.standings]
    rows = list(dict.fromkeys(ranked + [result.policy for result in results]))
    columns = list(dict.fromkeys(ranked + [result.against for result in results]))
    shares = np.full((len(rows), len(columns)), np.nan)
    for result in results:
        shares[rows.index(result.policy), columns.index(result.against)] = result.win_share
    even = 1 / results[0].rules.num_players
    figure = Figure(
        figsize=(3.2 + 0.7 * len(columns), 2.2 + 0.45 * len(rows)), layout="constrained"
    )
    axes = figure.subplots(subplot_kw={"title": "Win share", "xlabel": "at a table of"})
    norm = CenteredNorm(even, max(np.nanmax(abs(shares - even)), 0.01) * 1.6)
    axes.imshow(shares, cmap="RdBu", norm=norm, aspect="auto")
    axes.set_xticks(range(len(columns)), _labels(columns), rotation=30, ha="right")
    axes.set_yticks(range(len(rows)), _labels(rows))
    for row, column in np.argwhere(np.isfinite(shares)):
        axes.text(column, row, f"{shares[row, column]:.1%}", ha="center", va="center", fontsize=9)
    return _image(figure, "Heat map of win shares")


def _ratings(tournament: Tournament) -> str:
    ratings = [(standing.policy, standing.rating) for standing in tournament.standings]
    return _image(_intervals("Bradley-Terry rating", ratings, 0.0), "Ratings with intervals")


def _shares(results: Sequence[Result]) -> str:
    shares = [(f"{r.policy} v {r.against}", Estimate(r.win_share, *r.interval)) for r in results]
    return _image(_in_percent("Win share", shares, results[0]), "Win shares with intervals")


def _among_the_bots(track: Track) -> str:
    scores = [(f"{track.results[0].policy} ←", track.score), *track.shipped.items()]
    scores.sort(key=lambda row: -row[1].mean)
    figure = _in_percent(f"Score on {track.name}", scores, track.results[0])
    return _image(figure, "Scores with intervals")


def _in_percent(title: str, shares: Sequence[tuple[str, Estimate]], table: Result) -> Figure:
    figure = _intervals(title, shares, 1 / table.rules.num_players)
    figure.axes[0].xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _intervals(title: str, rows: Sequence[tuple[str, Estimate]], even: float) -> Figure:
    means, lows, highs = np.array([estimate for _, estimate in rows]).T
    figure = Figure(figsize=(7.5, 1.3 + 0.35 * len(rows)), layout="constrained")
    axes = figure.subplots(subplot_kw={"title": f"{title}, with 95% intervals"})
    axes.hlines(range(len(rows)), lows, highs, linewidth=2)
    axes.plot(means, range(len(rows)), "o", markersize=4, color="black")
    axes.axvline(even, color="grey", linestyle=":")
    axes.set_yticks(range(len(rows)), _labels([name for name, _ in rows]))
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.grid(axis="y", alpha=0.3)
    return figure


def _labels(names: Sequence[str]) -> list[str]:
    shown = map(printable, names)
    return [name if len(name) <= _LONGEST_LABEL else "…" + name[-_LONGEST_LABEL:] for name in shown]


def _image(figure: Figure, description: str) -> str:
    figure.savefig(png := io.BytesIO(), format="png", dpi=160, metadata={"Software": None})
    source = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
    return f'<img alt="{description}" width="{figure.get_figwidth() * 96:.0f}" src="{source}">'
