"""Results as JSON, CSV, HTML, Markdown or LaTeX. Names stay plain text in each."""

import csv
import io
import json
import re
from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from textwrap import wrap
from typing import Annotated, Any, cast, get_args

import msgspec
from tabulate import tabulate

from gofish_env.arena.methods import pooled
from gofish_env.arena.results import (
    COUNTS,
    Comparison,
    CrossPlay,
    GameOutcome,
    Result,
    Share,
    Tournament,
)
from gofish_env.arena.scoring import scoring
from gofish_env.arena.statistics import Estimate
from gofish_env.arena.tables import (
    AnyResult,
    Table,
    footnotes,
    matches_in,
    of_type,
    scoreboards,
    tables_for,
)
from gofish_env.arena.tracks import Benchmark, Track
from gofish_env.checks import brief, one_of, require_extra
from gofish_env.engine.rules import describe_rules, rules_from_json
from gofish_env.storage.files import PathLike, write_text
from gofish_env.storage.formats import Format, reading
from gofish_env.storage.migrations import current_benchmark, current_match
from gofish_env.text.words import printable
from gofish_env.version import __version__


class _Saved(msgspec.Struct):
    results: list[dict[str, Any]]


class _Summary(msgspec.Struct):
    """A method's result, in the form that it could have up to version 3."""

    results: Annotated[tuple[Result, ...], msgspec.Meta(min_length=2)]
    win_share: Share
    interval: tuple[Share, Share]
    method: str = ""

    def as_result(self) -> Result:
        name = self.method or ", ".join(run.policy for run in self.results)
        return replace(pooled(self.results, name), win_share=self.win_share, interval=self.interval)


FORMAT = Format("results", 4, _Saved)
_TYPE_NAMES = {cls: cls.__name__.lower() for cls in get_args(AnyResult)} | {Result: "match"}
# What is saved for other programs to read, though it follows from the fields.
_DERIVED = {
    Result: ["hit_rate"],
    Track: ["score", "held_out", "habits", "shipped", "champion_habits"],
    Benchmark: ["policy"],
}
_KEYED_BY_USERS = "networks", "settings"  # Their keys could be any word, such as "mean".
_FEW_COLUMNS = 4  # A table with more needs narrow gaps to fit a page.
_MINUS = re.compile(r"(?<![^ (])-(?=\d)")  # the sign of a number, and not a hyphen in a name
_LATEX_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$"}
    | {"[": "{[}", "*": "{*}"}  # These would be read as arguments of the line break before them.
)


def save_results(results: AnyResult | Sequence[AnyResult], path: PathLike) -> None:
    """Save what the arena found.

    Args:
        results: What `evaluate`, `compare`, `tournament`, `crossplay` or `benchmark` returned, or
            a list of it.
        path: The file to write. Its ending picks the type: .json has everything, .csv a row for
            each match, .html a report with plots, and .md and .tex its tables. For benchmarks,
            .tex has only the table of scores. A file that is already there is replaced.

    Raises:
        ValueError: If these are no results, the ending is unknown, or the file cannot be written.
        ImportError: For .html, without the `report` extra.
    """
    listed: list[Any] = list(results) if isinstance(results, list | tuple) else [results]
    if not listed or not all(type(each) in _TYPE_NAMES for each in listed):
        raise ValueError(f"expected what evaluate or tournament returns, not {brief(results)}")
    write_text(path, export(listed, Path(path).suffix.lower().removeprefix("."), Path(path).stem))


def load_results(path: PathLike) -> list[AnyResult]:
    """Read saved results.

    Args:
        path: A .json file that `save_results` or a command wrote, in this release or earlier.

    Returns:
        Each `Result`, `Comparison`, `Tournament`, `CrossPlay` or `Benchmark` in it.

    Raises:
        ValueError: If the file is damaged, holds an impossible figure, or is from a newer release.
        OSError: If it cannot be opened.
    """
    with reading(path, "results"):
        if Path(path).suffix.lower() in (".csv", ".html", ".md", ".tex"):
            raise ValueError("only results that were saved as .json can be read back")
        return list(map(from_json, FORMAT.read(path).results))


def export(
    results: Sequence[AnyResult], form: str, name: str, beside: Sequence[Result] = ()
) -> str:
    """The text of a file. `name` is for LaTeX's labels."""
    if one_of("file type", form, ("json", "csv", "html", "md", "tex")) == "json":
        return FORMAT.dumps({"package_version": __version__, "results": to_json(results)})
    if form == "csv":
        return _csv_text(results)
    tables, notes = tables_for(results, beside), footnotes(results)
    if form == "html":
        require_extra("report", "an HTML report", "matplotlib", "jinja2")
        from gofish_env.arena.report import html_report

        return html_report(results, tables, notes)
    if form == "md":
        return markdown_text(tables, notes)
    if len(benchmarks := of_type(results, Benchmark)) == len(results):
        tables, notes = list(scoreboards(benchmarks)), footnotes(results, with_habits=False)
    return latex_text(tables, notes, f"tab:{name}")


def to_json(value: Any) -> Any:
    """A result, or anything that holds results, as JSON values. Each part has its name."""
    if is_dataclass(value):
        names = [each.name for each in fields(value)] + _DERIVED.get(type(value), [])
        kind = {"kind": _TYPE_NAMES[type(value)]} if type(value) in _TYPE_NAMES else {}
        value = kind | {name: getattr(value, name) for name in names}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {name: to_json(each) for name, each in value.items()}
    return list(map(to_json, value)) if isinstance(value, list | tuple) else value


def from_json(saved: dict[str, Any]) -> AnyResult:
    """The reverse of `to_json`, for one result of any version."""
    if saved["kind"] == "summary":
        return msgspec.convert(_for_msgspec(saved), _Summary).as_result()
    types = {name: cls for cls, name in _TYPE_NAMES.items()}
    result_type = types[one_of("kind of result", saved["kind"], types)]
    if result_type is Benchmark:
        saved = current_benchmark(saved)
        saved["tracks"] = [{"suite": saved["suite"]} | track for track in saved["tracks"]]
    return cast(AnyResult, msgspec.convert(_for_msgspec(saved), result_type))


def _for_msgspec(saved: Any) -> Any:
    """Do what msgspec cannot: read a named tuple from its names, and a match in its own game."""
    if isinstance(saved, list):
        return list(map(_for_msgspec, saved))
    if not isinstance(saved, dict):
        return saved
    for names in Estimate._fields, GameOutcome._fields:
        if saved.keys() == set(names):
            return [saved[name] for name in names]
    read = {
        name: value if name in _KEYED_BY_USERS else _for_msgspec(value)
        for name, value in saved.items()
    }
    if "opponents" in read:  # It is a match.
        read = current_match(read)
        read["rules"] = rules_from_json(read["rules"])
        if read.get("habits") is not None:
            read["habits"] = msgspec.convert(read["habits"], scoring(read["rules"]).habits)
    return read


def markdown_text(tables: Sequence[Table], notes: Sequence[str]) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|~&$#]", r"\\\g<0>", printable(text))

    parts = []
    for table in tables:
        header, *rows = ([*map(escaped, row)] for row in table.grid())
        parts += [f"### {escaped(table.title)}", _tabulated(header, rows, "pipe")]
    parts.append("\n".join(f"- {escaped(note)}" for note in _signed(notes)))
    return "\n\n".join(parts) + "\n"


def latex_text(tables: Sequence[Table], notes: Sequence[str], label: str) -> str:
    """A fragment for `\\input`, which needs no package. Later tables' labels end in -2, -3...

    The notes are part of the last table, so that they float with it.
    """

    def escaped(text: str) -> str:
        return _MINUS.sub("$-$", printable(text).translate(_LATEX_ESCAPES))

    def stacked(heading: str) -> str:
        lines = wrap(heading, 12, break_long_words=False, break_on_hyphens=False)
        joined = r" \\ ".join(map(escaped, lines))
        return rf"\shortstack[r]{{{joined}}}" if len(lines) > 1 else joined

    parts, label = [], re.sub(r"[^\w:.-]", "-", label, flags=re.ASCII)
    for number, table in enumerate(tables, start=1):
        header, *rows = table.grid()
        cells = [list(map(escaped, row)) for row in rows]
        body = _tabulated(list(map(stacked, header)), cells, "latex_raw")
        table_label = f"{label}-{number}" if number > 1 else label
        padding = "2.5pt" if len(header) > _FEW_COLUMNS else "4pt"
        parts += [
            rf"\begin{{table}}[htbp]\centering\footnotesize\setlength{{\tabcolsep}}{{{padding}}}",
            rf"\caption{{{escaped(table.title)}}}\label{{{table_label}}}\smallskip",
            body,
        ]
        if number == len(tables):
            parts += [r"\par\medskip\raggedright", *map(escaped, _signed(notes))]
        parts.append("\\end{table}\n")
    return "\n".join(parts)


def _signed(notes: Sequence[str]) -> list[str]:
    return [*notes, f"Made by gofish_env {__version__}."]


def _tabulated(header: list[str], rows: list[list[str]], form: str) -> str:
    sides = ["left", *["right"] * (len(header) - 1)]
    return tabulate(rows, header, form, disable_numparse=True, colalign=sides)


def spreadsheet_text(cell: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula."""
    risky = isinstance(cell, str) and re.match(r"\s*[=+\-@]|[\x00-\x1f]", cell)
    return f"'{cell}" if risky else cell


def _csv_text(results: Sequence[AnyResult]) -> str:
    rows = [_csv_row(match, parent) for parent in results for match in matches_in([parent])]
    rows = list({repr(row): row for row in rows}.values())  # A baseline is in each comparison.
    columns = list(dict.fromkeys(name for row in rows for name in row))
    text = io.StringIO()
    writer = csv.DictWriter(text, columns)
    writer.writeheader()
    writer.writerows({name: spreadsheet_text(cell) for name, cell in row.items()} for row in rows)
    return text.getvalue()


def _csv_row(match: Result, parent: AnyResult) -> dict[str, Any]:
    """One match, with the figures of the larger result that it is part of."""
    row: dict[str, Any] = {
        "policy": match.policy,
        "opponents": match.against,
        "partners": " + ".join(match.partners),
        "mode": match.networks.get(match.policy, ""),
        "rules": describe_rules(match.rules),
        "win_share": match.win_share,
        "low": match.interval[0],
        "high": match.interval[1],
        "book_margin": match.book_margin.mean,
        "training_seeds": len(match.runs) or None,
    }
    for name in "hit_rate", "seed", *COUNTS, "deals_replayed", "on_illegal":
        row[name] = getattr(match, name)
    row |= {f"seat_{seat}": share.mean for seat, share in enumerate(match.by_seat)}

    figures = match.per_game | (vars(match.habits) if match.habits else {})
    if isinstance(parent, Benchmark):
        track = next(each for each in parent.tracks if match in each.results)
        row |= {"suite": parent.suite, "size": parent.size, "track": track.name}
        figures |= {"score": track.score, "held_out": track.held_out}
    elif isinstance(parent, Tournament):
        figures["rating"] = next(s.rating for s in parent.standings if s.policy == match.policy)
    elif isinstance(parent, CrossPlay):
        figures |= {
            name: getattr(parent, name) for name in ("with_itself", "with_strangers", "gap")
        }
    elif isinstance(parent, Comparison) and match is parent.results[0]:
        row["compared_with"] = parent.results[1].policy
        figures["difference"] = Estimate(parent.difference, *parent.interval)
    for name, figure in figures.items():
        row[name], row[f"{name}_low"], row[f"{name}_high"] = figure or (None, None, None)

    row["settings"] = json.dumps(match.settings) if match.settings else ""
    return row | {"format_version": FORMAT.version, "package_version": __version__}
