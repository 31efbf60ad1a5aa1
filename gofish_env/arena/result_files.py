"""Results as JSON, CSV or HTML."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from gofish_env.arena.result_checks import check_figures
from gofish_env.arena.results import Comparison, Finding, Result, Summary, Tournament
from gofish_env.arena.spreadsheet import csv_text
from gofish_env.arena.statistics import Estimate
from gofish_env.checks import brief, one_of, require_extra
from gofish_env.files import PathLike, write_text
from gofish_env.formats import Format, reading
from gofish_env.version import __version__

Kind = TypeVar("Kind", bound=Finding)


class _Saved(msgspec.Struct):
    results: list[dict[str, Any]]


FORMAT = Format("results", 2, _Saved)
FILE_TYPES = ("json", "csv", "html")
_KINDS = {Result: "match", Comparison: "comparison", Summary: "summary", Tournament: "tournament"}


def save_results(results: Finding | Sequence[Finding], path: PathLike) -> None:
    """Save what the arena found.

    Args:
        results: What `evaluate`, `compare`, `summarize` or `tournament` returned, or a list of it.
        path: The file to write. Its ending picks the type: .json has everything, .csv a row for
            each match, and .html a report with plots. One that is already there is replaced.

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
        Each `Result`, `Comparison`, `Summary` or `Tournament` in the file.

    Raises:
        ValueError: If the file is damaged, holds an impossible figure, or is from a newer release.
        OSError: If it cannot be opened.
    """
    kinds: dict[str, Any] = {name: kind for kind, name in _KINDS.items()}
    with reading(path, "results"):
        if Path(path).suffix.lower() in (".csv", ".html"):
            raise ValueError("only results that were saved as .json can be read back")
        return [
            from_json(saved, kinds[one_of("kind of result", saved["kind"], kinds)])
            for saved in FORMAT.read(path).results
        ]


def export(findings: Sequence[Finding], form: str) -> str:
    if one_of("file type", form, FILE_TYPES) == "csv":
        return csv_text(findings, FORMAT.version)
    if form == "html":
        require_extra("report", "an HTML report", "matplotlib")
        from gofish_env.arena.report import html_report

        return html_report(findings)
    document = {"package_version": __version__, "results": result_to_json(findings)}
    return FORMAT.dumps(document)


def result_to_json(value: Any) -> Any:
    if isinstance(value, Estimate):
        return value._asdict()
    if isinstance(value, list | tuple):
        return [result_to_json(each) for each in value]
    if not is_dataclass(value):
        return value
    saved = {field.name: result_to_json(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Result):
        saved["hit_rate"] = value.hit_rate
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
    # A file names the parts of an Estimate, but msgspec reads a named tuple from a list.
    if saved.keys() == set(Estimate._fields):
        return [saved[name] for name in Estimate._fields]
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
