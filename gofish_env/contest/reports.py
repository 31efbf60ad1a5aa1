"""The standings of a contest, and a report for each entrant."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gofish_env.arena.results import Tournament
from gofish_env.arena.statistics import Estimate
from gofish_env.contest.entries import START_UP, Entry
from gofish_env.contest.settings import Settings
from gofish_env.engine.rules import describe_rules
from gofish_env.storage.files import write_text
from gofish_env.storage.formats import Format
from gofish_env.text.words import printable

FORMAT = Format("contest", 2, dict[str, Any])
_MOST_SHOWN = 3  # different failures of one cause, or passages that were printed


class Standing(NamedTuple):
    name: str
    rating: Estimate | None
    withdrawn: bool
    forfeits: dict[str, int]  # by cause
    seconds_per_move: float | None
    reason: str | None  # why it is withdrawn

    def cells(self) -> dict[str, str]:
        rating = "{:+.0f} ({:+.0f} to {:+.0f})".format(*self.rating) if self.rating else "-"
        return {
            "Entry": self.name,
            "Rating (95% interval)": "withdrawn" if self.withdrawn else rating,
            "Forfeits": ", ".join(f"{cause}: {n}" for cause, n in self.forfeits.items()) or "0",
            "ms a move": f"{1000 * self.seconds_per_move:.3f}" if self.seconds_per_move else "-",
        }


def standing_of(entry: Entry, settings: Settings, tournament: Tournament | None) -> Standing:
    ratings = {each.policy: each.rating for each in tournament.standings} if tournament else {}
    moves = sum(log.moves for log in entry.logs.values())
    seconds = sum(log.seconds for log in entry.logs.values())
    reason = entry.withdrawal(settings)
    return Standing(
        name=entry.name,
        rating=ratings.get(entry.name),
        withdrawn=reason is not None,
        forfeits=dict(entry.forfeits()),
        seconds_per_move=seconds / moves if moves else None,
        reason=reason,
    )


def describe_terms(settings: Settings) -> str:
    games = settings.deals * settings.rules.num_teams
    return f"Rules: {describe_rules(settings.rules)}. Each match has {games:,} games."


def verdict(standings: Sequence[Standing]) -> str:
    """Who leads. The standings must be in order, and the first two must have ratings."""
    first, second, *_ = standings
    assert first.rating and second.rating
    if first.rating.low > second.rating.high:
        return f"{first.name} is first."
    return (
        f"{first.name} is first, but its interval overlaps that of {second.name}, so more games "
        "may change the order."
    )


def report_text(entry: Entry, standing: Standing, settings: Settings) -> str:
    cells = standing.cells().items()
    lines = [describe_terms(settings)]
    lines += [f"{heading}: {cell}" for heading, cell in cells if cell != "-"]
    if standing.reason:
        lines.append(f"Reason: {standing.reason}")
    logs = entry.logs.values()
    passages = {
        f"Forfeit: {cause}": [text for log in logs for why, text in log.failures if why == cause]
        for cause in standing.forfeits
    } | {"Printed": [log.printed for log in logs if log.printed]}
    for heading, texts in passages.items():
        for text in list(dict.fromkeys(texts))[:_MOST_SHOWN]:
            lines += ["", f"--- {heading}", *text.splitlines()]
    return "".join(f"{printable(line)}\n" for line in lines)


def write_report(entry: Entry, standing: Standing, settings: Settings, folder: Path) -> None:
    text, record = report_text(entry, standing, settings), folder / entry.name / "lost-game.json"
    record.unlink(missing_ok=True)
    logs = [log for log in entry.logs.values() if log.lost_game]
    if logs and START_UP not in standing.forfeits:
        write_text(record, max(logs, key=lambda log: log.lost_by_forfeit).lost_game)
        text += f"\nTo see a game that it lost: gofish replay {record.name}\n"
    write_text(record.with_name("report.txt"), text)
