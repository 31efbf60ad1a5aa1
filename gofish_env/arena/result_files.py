"""Results as JSON, CSV or HTML."""

import csv
import io
import json
from collections.abc import Sequence
from dataclasses import asdict, fields, is_dataclass
from pathlib import Path
from typing import Any

from gofish_env.arena.results import (
    Comparison,
    Finding,
    Result,
    Standing,
    Summary,
    Tournament,
    matches_in,
)
from gofish_env.arena.statistics import Estimate
from gofish_env.checks import brief, one_of, require_extra
from gofish_env.files import PathLike, read_json, reading, stamped, write_text
from gofish_env.game.rules import describe_rules, rules_from_json
from gofish_env.version import __version__

FORMAT_VERSION = 1
FORMATS = ("json", "csv", "html")
_KINDS = {Result: "match", Comparison: "comparison", Summary: "summary", Tournament: "tournament"}


def save_results(results: Finding | Sequence[Finding], path: PathLike) -> None:
    """Write what the arena returned, or a list of it, as .json, .csv or .html."""
    findings: list[Any] = list(results) if isinstance(results, list | tuple) else [results]
    if not findings or not all(type(finding) in _KINDS for finding in findings):
        raise ValueError(f"expected what evaluate or tournament returns, not {brief(results)}")
    write_text(path, export(findings, Path(path).suffix.lower().removeprefix(".")))


def load_results(path: PathLike) -> list[Finding]:
    """Read a .json file of results."""
    with reading(path, "results"):
        saved = read_json(path, "results", FORMAT_VERSION)
        return [_finding_from_json(finding) for finding in saved["results"]]


def export(findings: Sequence[Finding], form: str) -> str:
    if one_of("file type", form, FORMATS) == "csv":
        return _csv(matches_in(findings))
    if form == "html":
        require_extra("report", "an HTML report", "matplotlib")
        from gofish_env.arena.report import html_report

        return html_report(findings)
    document = {"package_version": __version__, "results": result_to_json(findings)}
    return json.dumps(stamped("results", FORMAT_VERSION, document), indent=1) + "\n"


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


def result_from_json(saved: dict[str, Any]) -> Result:
    rebuilt: dict[str, Any] = {
        "opponents": tuple(saved["opponents"]),
        "rules": rules_from_json(saved["rules"]),
        "interval": tuple(saved["interval"]),
        "book_margin": Estimate(**saved["book_margin"]),
        "by_seat": tuple(Estimate(**seat) for seat in saved["by_seat"]),
    }
    return Result(**{field.name: saved[field.name] for field in fields(Result)} | rebuilt)


def _finding_from_json(saved: dict[str, Any]) -> Finding:
    kind = one_of("kind of result", saved["kind"], _KINDS.values())
    if kind == "match":
        return result_from_json(saved)
    results = tuple(result_from_json(result) for result in saved["results"])
    if kind == "tournament":
        return Tournament(results, tuple(map(_standing_from_json, saved["standings"])))
    if kind == "summary":
        return Summary(results, saved["win_share"], tuple(saved["interval"]))
    first, second = results
    return Comparison((first, second), saved["difference"], tuple(saved["interval"]))


def _standing_from_json(saved: dict[str, Any]) -> Standing:
    rating, worst_case = Estimate(**saved["rating"]), Estimate(**saved["worst_case"])
    return Standing(saved["policy"], rating, saved["worst_opponent"], worst_case)


def _csv(results: Sequence[Result]) -> str:
    rows = [_csv_row(result) for result in results]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(column for row in rows for column in row)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _csv_row(result: Result) -> dict[str, object]:
    return {
        "policy": _as_text(result.policy),
        "opponents": _as_text(result.against),
        "mode": result.networks.get(result.policy, ""),
        "rules": describe_rules(result.rules),
        "win_share": result.win_share,
        "low": result.interval[0],
        "high": result.interval[1],
        "book_margin": result.book_margin.mean,
        "hit_rate": result.hit_rate,
        **{name: value for name, value in asdict(result).items() if isinstance(value, int)},
        "format_version": FORMAT_VERSION,
        "package_version": __version__,
        **{f"seat_{seat}": share.mean for seat, share in enumerate(result.by_seat)},
    }


def _as_text(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    risky = name.lstrip().startswith(("=", "+", "-", "@")) or not name[:1].isprintable()
    return f"'{name}" if risky else name
