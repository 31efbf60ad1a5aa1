"""Results as Markdown or LaTeX, to paste into a page or a paper. Names stay plain text."""

import re
from collections.abc import Sequence
from textwrap import wrap

from gofish_env.arena.formatting import footnotes, grids_for
from gofish_env.arena.grids import Grid
from gofish_env.arena.results import Finding
from gofish_env.core.display.words import printable
from gofish_env.version import __version__

_WIDEST_HEADING = 12
_IN_LATEX = {char: f"\\{char}" for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    # At the start of a row, these would be read as arguments of the line break before it.
    "[": "{[}",
    "*": "{*}",
}


def markdown_text(findings: Sequence[Finding]) -> str:
    notes = "\n".join(f"- {_markdown(note)}" for note in _notes(findings))
    return "\n\n".join([*map(_markdown_grid, grids_for(findings)), notes]) + "\n"


def latex_text(findings: Sequence[Finding]) -> str:
    """A fragment for `\\input`, which needs no package."""
    notes = "\n".join(["{\\small\\noindent", *map(_latex, _notes(findings)), "\\par}"])
    return "\n\n".join([*map(_latex_grid, grids_for(findings)), notes]) + "\n"


def _notes(findings: Sequence[Finding]) -> list[str]:
    return [*footnotes(findings), f"Made by gofish_env {__version__}."]


def _markdown_grid(grid: Grid) -> str:
    header, *rows = (" | ".join(map(_markdown, row)) for row in (grid.header, *grid.rows))
    rule = " | ".join(["---", *["---:"] * (len(grid.header) - 1)])
    lines = (f"| {line} |" for line in (header, rule, *rows))
    return "\n".join([f"### {_markdown(grid.title)}", "", *lines])


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&$#]", r"\\\g<0>", printable(text))


def _latex_grid(grid: Grid) -> str:
    cells = [map(_latex_heading, grid.header), *(map(_latex, row) for row in grid.rows)]
    header, *rows = (" & ".join(row) + r" \\" for row in cells)
    return "\n".join(
        [
            r"\begin{table}[htbp]\centering\footnotesize\setlength{\tabcolsep}{2.5pt}",
            rf"\caption{{{_latex(grid.title)}}}",
            rf"\begin{{tabular}}{{l{'r' * (len(grid.header) - 1)}}}",
            *(r"\hline", header, r"\hline", *rows, r"\hline"),
            r"\end{tabular}",
            r"\end{table}",
        ]
    )


def _latex_heading(text: str) -> str:
    """A long one takes several lines, so that the table fits on a page."""
    lines = wrap(text, _WIDEST_HEADING, break_long_words=False, break_on_hyphens=False)
    stacked = r" \\ ".join(map(_latex, lines))
    return rf"\shortstack[r]{{{stacked}}}" if len(lines) > 1 else stacked


def _latex(text: str) -> str:
    return printable(text).translate(str.maketrans(_IN_LATEX))
