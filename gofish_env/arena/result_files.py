"""Results as JSON, CSV, HTML, Markdown or LaTeX."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from gofish_env.arena.markup import latex_text, markdown_text
from gofish_env.arena.result_checks import check_figures
from gofish_env.arena.results import (
    Benchmark,
    Comparison,
    Finding,
    GameOutcome,
    Result,
    Summary,
    Tournament,
    Track,
)
from gofish_env.arena.spreadsheet import csv_text
from gofish_env.arena.statistics import Estimate
from gofish_env.core.checks import brief, one_of, require_extra
from gofish_env.core.files import PathLike, write_text
from gofish_env.core.formats import Format, reading
from gofish_env.version import __version__

Kind = TypeVar("Kind", bound=Finding)


class _Saved(msgspec.Struct):
    results: list[dict[str, Any]]


FORMAT = Format("results", 2, _Saved)
FILE_TYPES = ("json", "csv", "html", "md", "tex")
_KINDS = {
    Result: "match",
    Comparison: "comparison",
    Summary: "summary",
    Tournament: "tournament",
    Benchmark: "benchmark",
}
# What is saved for other programs to read, though it follows from the fields.
_DERIVED = {
    Result: ["hit_rate"],
    Track: ["score", "habits", "shipped", "champion_habits"],
    Benchmark: ["policy"],
}


def save_results(results: Finding | Sequence[Finding], path: PathLike) -> None:
    """Save what the arena found.

    Args:
        results: What `evaluate`, `compare`, `summarize`, `tournament` or `benchmark` returned, or
            a list of it.
        path: The file to write. Its ending picks the type: .json has everything, .csv a row for
            each match, .html a report with plots, and .md and .tex its tables. One that is already
            there is replaced.

    Raises:
        ValueError: If these are no results, the ending is unknown, or the file cannot be written.
        ImportError: For .html, without the `report` extra.
    """
    findings: list[Any] = list(results) if isinstance(results, list | tuple) else [results]
    if not findings or not all(type(finding) in _KINDS for finding in findings):
        raise ValueError(f"expected what evaluate or tournament returns, not {brief(results)}")
    write_text(path, export(findings, Path(path).suffix.lower().removeprefix(".")))


def load_results(path: PathLike) -> list[Finding]:
    """Read saved results.

    Args:
        path: A .json file that `save_results` or a command wrote, in this release or earlier.

    Returns:
        Each `Result`, `Comparison`, `Summary`, `Tournament` or `Benchmark` in the file.

    Raises:
        ValueError: If the file is damaged, holds an impossible figure, or is from a newer release.
        OSError: If it cannot be opened.
    """
    kinds: dict[str, Any] = {name: kind for kind, name in _KINDS.items()}
    with reading(path, "results"):
        if Path(path).suffix.lower() in (".csv", ".html", ".md", ".tex"):
            raise ValueError("only results that were saved as .json can be read back")
        return [
            from_json(saved, kinds[one_of("kind of result", saved["kind"], kinds)])
            for saved in FORMAT.read(path).results
        ]


def export(findings: Sequence[Finding], form: str) -> str:
    if one_of("file type", form, FILE_TYPES) == "csv":
        return csv_text(findings, FORMAT.version)
    if form in ("md", "tex"):
        return markdown_text(findings) if form == "md" else latex_text(findings)
    if form == "html":
        require_extra("report", "an HTML report", "matplotlib")
        from gofish_env.arena.report import html_report

        return html_report(findings)
    document = {"package_version": __version__, "results": result_to_json(findings)}
    return FORMAT.dumps(document)


def result_to_json(value: Any) -> Any:
    if isinstance(value, Estimate | GameOutcome):
        return value._asdict()
    if isinstance(value, list | tuple):
        return [result_to_json(each) for each in value]
    if isinstance(value, dict):
        return {name: result_to_json(each) for name, each in value.items()}
    if not is_dataclass(value):
        return value
    names = [field.name for field in fields(value)] + _DERIVED.get(type(value), [])
    saved = {name: result_to_json(getattr(value, name)) for name in names}
    return {"kind": _KINDS[type(value)], **saved} if type(value) in _KINDS else saved


def from_json(saved: object, kind: type[Kind]) -> Kind:
    finding = msgspec.convert(_as_fields(saved), kind)
    check_figures(finding)
    return finding


def _as_fields(saved: object) -> object:
    if isinstance(saved, list):
        return [_as_fields(each) for each in saved]
    if not isinstance(saved, dict):
        return saved
    # A file names the parts of a named tuple, but msgspec reads one from a list.
    for parts in Estimate._fields, GameOutcome._fields:
        if saved.keys() == set(parts):
            return [saved[name] for name in parts]
    # The keys of "networks" are policies' names, which could be any of the words looked for here.
    return _uncounted(saved) | {
        name: value if name == "networks" else _as_fields(value) for name, value in saved.items()
    }


def _uncounted(saved: dict[str, Any]) -> dict[str, None]:
    """Version 1 has no count of fallbacks. It is surely 0 only where no reply was at fault."""
    return {
        f"{whose}random_fallbacks": None
        for whose in ("", "opponent_")
        if saved.get(f"{whose}unreadable_replies") or saved.get(f"{whose}illegal_asks")
    }
