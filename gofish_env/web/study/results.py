"""A study's results as tables: its conditions, its games, and every move with its time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from math import sqrt
from pathlib import Path
from statistics import fmean, variance
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betaincinv, ndtri, stdtrit

from gofish_env.arena.move_sources import moves
from gofish_env.arena.move_table import Columns
from gofish_env.arena.statistics import Estimate, t_estimate
from gofish_env.engine.definition import definition
from gofish_env.engine.episode import lone_win_share
from gofish_env.engine.game import store_of
from gofish_env.engine.record import Record
from gofish_env.engine.rules import resolve_rules
from gofish_env.play.score_pad import points_by_seat
from gofish_env.web import database
from gofish_env.web.study.design import Design
from gofish_env.web.study.participants import Participant, saved_design, saved_participants
from gofish_env.web.table_state import TableState

MEASURES = "win_share", "points", "rating"
_TAIL = 0.025  # on each side of an interval


class GameRow(NamedTuple):
    """One participant's part in one game. What is not known is None."""

    participant: int
    group: int
    position: int
    condition: str
    deal: int
    status: str
    rating: int | None
    game: int | None = None
    seat: int | None = None
    win_share: float | None = None
    points: int | None = None


class Results(NamedTuple):
    conditions: Columns
    games: Columns
    moves: Columns
    records: list[Record]  # by `game`


def study_results(data: Path) -> Results:
    with database.existing(data) as saved:
        design, people = saved_design(saved), saved_participants(saved)
        loaded = (saved.load(code) for code in saved.codes())
        tables = [table for table in loaded if table and table.is_in_study]
    if design is None or not tables:
        raise ValueError(f"no game of a study has begun in {data}")
    tables.sort(key=lambda table: table.times[0])  # So a later export gives each the same number.
    numbered = {table.code: (number, table) for number, table in enumerate(tables)}
    rows = [row for person in people for row in _game_rows(person, design, numbered)]
    labels = {person.device: f"participant {person.number}" for person in people}
    records = [
        Record(table.game, tuple(seat.bot or labels[str(seat.device)] for seat in table.seats))
        for table in tables
    ]
    return Results(
        _columns(list(condition_rows(design, rows))),
        _columns([row._asdict() for row in rows]),
        _timed_moves(tables, records, rows),
        records,
    )


def _game_rows(
    person: Participant, design: Design, tables: dict[str, tuple[int, TableState]]
) -> Iterator[GameRow]:
    for position, deal in enumerate(design.deals[: person.position + 1]):
        is_current = position == person.position
        row = GameRow(
            *(person.number, person.group + 1, position + 1),
            *(design.condition(person.group, position).name, deal),
            "unfinished" if is_current else "skipped",
            None if is_current else person.ratings[position],
        )
        number, table = tables.get(person.table_code(design, position), (None, None))
        if table and table.game and (seat := table.seat_of(person.device)) is not None:
            row = row._replace(game=number, seat=seat)
            if table.game.over:
                share = lone_win_share(store_of(table.game).games, seat)
                points = points_by_seat(table.game)[seat]
                row = row._replace(status="finished", win_share=share, points=points)
        yield row


def condition_rows(design: Design, rows: Sequence[GameRow]) -> Iterator[dict[str, Any]]:
    """One person's games are alike, so each person is one sample. So are two who are partners."""
    rules = resolve_rules(design.rules)
    ranges = (0, 1), (0, definition(rules).most_points(rules)), (1, design.highest_rating)
    for condition in design.conditions:
        reached = [row for row in rows if row.condition == condition.name]
        played = [row for row in reached if row.status == "finished"]
        summary: dict[str, Any] = {
            "condition": condition.name,
            "participants": len({row.participant for row in played}),
            "games": len({row.game for row in played}),
            "left_out": len(reached) - len(played),
        }
        for measure, (least, most) in zip(MEASURES, ranges, strict=True):
            samples = defaultdict(list)
            for row in played:
                if (value := getattr(row, measure)) is not None:
                    samples[row.group if condition.people > 1 else row.participant].append(value)
            means = list(map(fmean, samples.values()))
            figures = _bounded_mean(means, least, most) if means else [None] * 3
            summary |= zip([measure, f"{measure}_low", f"{measure}_high"], figures, strict=True)
        yield summary


def _bounded_mean(samples: Sequence[float], least: float, most: float) -> Estimate:
    """Korn and Graubard's interval. Student's is too narrow when nearly everyone wins or loses.

    It is Clopper and Pearson's, for the number of coin tosses that would be as precise.
    """
    count, mean, span = len(samples), fmean(samples), most - least
    if len(set(samples)) == 1:
        return t_estimate(mean, 0, count, least, most)
    share, error = (mean - least) / span, sqrt(variance(samples) / count) / span
    tosses = share * (1 - share) * (ndtri(_TAIL) / stdtrit(count - 1, _TAIL) / error) ** 2
    heads, tails = share * tosses, (1 - share) * tosses
    low, high = betaincinv([heads, heads + 1], [tails + 1, tails], [_TAIL, 1 - _TAIL]).tolist()
    return Estimate(mean, least + span * low, least + span * high)


def _timed_moves(tables: list[TableState], records: list[Record], rows: list[GameRow]) -> Columns:
    columns = moves(records=records)
    del columns["record"]
    conditions, timed = {row.game: row.condition for row in rows}, []
    for game, move in zip(columns["game"].tolist(), columns["move"].tolist(), strict=True):
        before, at = tables[game].times[move : move + 2]
        time = datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds")
        timed.append((conditions[game], time, round(at - before, 3)))
    added = np.array(timed, object).reshape(-1, 3).T
    return dict(zip(("condition", "time", "seconds"), added, strict=True)) | columns


def _columns(rows: list[dict[str, Any]]) -> Columns:
    return {name: np.array([row[name] for row in rows], object) for name in rows[0]}
