"""Open tables and finished games, in SQLite. A change is committed before anyone is told of it."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any

import msgspec

from gofish_env.engine.game import AnyGame
from gofish_env.engine.record import parse_record, record_text
from gofish_env.play.score_pad import points_by_seat
from gofish_env.storage.migrations import table_from_v1
from gofish_env.web.limits import Refusal
from gofish_env.web.table_state import TableState

FILE_NAME = "tables.sqlite3"
SCHEMA_VERSION = 3
_APPLICATION_ID = int.from_bytes(b"FISH")
_RESULTS_LISTED = 50
_ADDED_IN_V3 = """
ALTER TABLE games ADD COLUMN kind TEXT DEFAULT 'go_fish';
CREATE TABLE study (design BLOB);
CREATE TABLE participants (number INTEGER PRIMARY KEY, progress BLOB);
PRAGMA user_version = 3;
"""
_SCHEMA = f"""
BEGIN;
CREATE TABLE tables (code TEXT PRIMARY KEY, changed REAL, devices TEXT, state BLOB);
CREATE TABLE games (id TEXT PRIMARY KEY, ended REAL, result BLOB, record TEXT);
CREATE TABLE players (device TEXT, game TEXT, PRIMARY KEY (device, game));
PRAGMA application_id = {_APPLICATION_ID};
{_ADDED_IN_V3}
COMMIT;
"""


class Database:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def load(self, code: str) -> TableState | None:
        row = self._db.execute("SELECT state FROM tables WHERE code = ?", [code]).fetchone()
        return row and _read_state(row[0])

    def save(self, state: TableState) -> None:
        """A game that is over joins the finished games in the same transaction."""
        saved = msgspec.json.encode(state, enc_hook=record_text)
        with self._db:
            row = state.code, time.time(), " ".join(state.devices), saved
            self._db.execute("INSERT OR REPLACE INTO tables VALUES (?, ?, ?, ?)", row)
            if state.game and state.game.over:
                self._add_game(state, state.game)

    def delete(self, code: str) -> None:
        with self._db:
            self._db.execute("DELETE FROM tables WHERE code = ?", [code])

    def codes(self) -> set[str]:
        return {code for (code,) in self._db.execute("SELECT code FROM tables")}

    def has_device(self, code: str, device: str) -> bool:
        query = "SELECT 1 FROM tables WHERE code = ? AND instr(devices, ?)"
        return self._db.execute(query, [code, device]).fetchone() is not None

    def tables_of(self, device: str) -> list[tuple[TableState, float]]:
        """Each with the time of its last change, the latest first."""
        query = "SELECT state, changed FROM tables WHERE instr(devices, ?) ORDER BY changed DESC"
        return [(_read_state(state), when) for state, when in self._db.execute(query, [device])]

    def results_of(self, device: str) -> list[dict[str, Any]]:
        query = """SELECT id, ended, kind, result FROM games JOIN players ON game = id
                   WHERE device = ? ORDER BY ended DESC LIMIT ?"""
        return [
            {"id": game_id, "ended": ended, "kind": kind, "players": msgspec.json.decode(result)}
            for game_id, ended, kind, result in self._db.execute(query, [device, _RESULTS_LISTED])
        ]

    def share_results(self, old_device: str, new_device: str) -> None:
        query = "INSERT OR IGNORE INTO players SELECT ?, game FROM players WHERE device = ?"
        with self._db:
            self._db.execute(query, [new_device, old_device])

    def game(self, game_id: str) -> tuple[str, list[int]]:
        """A finished game's record, and each seat's picture."""
        query = "SELECT record, result FROM games WHERE id = ?"
        if (row := self._db.execute(query, [game_id]).fetchone()) is None:
            raise Refusal("There is no such finished game.", 404)
        return row[0], [player["face"] for player in msgspec.json.decode(row[1])]

    def records(self) -> Iterator[tuple[str, float, str]]:
        """Each finished game's id, the time of its end, and its record."""
        return self._db.execute("SELECT id, ended, record FROM games ORDER BY ended")

    def study_design(self) -> bytes | None:
        row = self._db.execute("SELECT design FROM study").fetchone()
        return row and bytes(row[0])

    def participants(self) -> list[bytes]:
        query = "SELECT progress FROM participants ORDER BY number"
        return [progress for (progress,) in self._db.execute(query)]

    def save_participant(self, number: int, progress: bytes, design: bytes) -> None:
        """The first one fixes the study's design."""
        with self._db:
            self._db.execute("INSERT OR IGNORE INTO study (rowid, design) VALUES (1, ?)", [design])
            row = number, progress
            self._db.execute("INSERT OR REPLACE INTO participants VALUES (?, ?)", row)

    def _add_game(self, state: TableState, game: AnyGame) -> None:
        names, books = state.credited_names(by_label=True), points_by_seat(game)
        result = [
            {"face": seat.face, "name": names[n], "books": books[n], "won": n in game.winners}
            for n, seat in enumerate(state.seats)
        ]
        record = record_text(game, state.credited_names(by_label=False))
        row = state.game_id, time.time(), msgspec.json.encode(result), record, state.kind
        self._db.execute("INSERT OR IGNORE INTO games VALUES (?, ?, ?, ?, ?)", row)
        players = [(device, state.game_id) for device in state.devices - set(state.waiting)]
        self._db.executemany("INSERT OR IGNORE INTO players VALUES (?, ?)", players)


@contextmanager
def opened(folder: Path) -> Iterator[Database]:
    """The folder's database, which is made if there is none."""
    path = folder / FILE_NAME
    try:
        with closing(sqlite3.connect(path)) as connection:
            _prepare(connection, path)
            yield Database(connection)
    except sqlite3.Error as error:
        raise ValueError(f"cannot use the database {path}: {error}") from None


def existing(folder: Path) -> AbstractContextManager[Database]:
    if not (folder / FILE_NAME).is_file():
        raise ValueError(f"no server has kept its games in {folder}; give its folder with --data")
    return opened(folder)


def _prepare(connection: sqlite3.Connection, path: Path) -> None:
    def value(query: str) -> int:
        return int(connection.execute(query).fetchone()[0])

    if not value("SELECT count(*) FROM sqlite_master"):
        connection.executescript(_SCHEMA)
    if value("PRAGMA application_id") != _APPLICATION_ID:
        raise ValueError(f"{path} is another program's database; choose another folder with --data")
    if (version := value("PRAGMA user_version")) > SCHEMA_VERSION:
        raise ValueError(
            f"{path} has schema version {version} and this release reads up to {SCHEMA_VERSION}; "
            "a newer database needs a newer gofish_env"
        )
    if version == 1:
        _upgrade_from_v1(connection)
    if version <= 2:
        connection.executescript(f"BEGIN; {_ADDED_IN_V3} COMMIT;")
    # A commit then survives a killed process without waiting for the disk.
    connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")


def _upgrade_from_v1(connection: sqlite3.Connection) -> None:
    with connection:
        for code, saved in connection.execute("SELECT code, state FROM tables").fetchall():
            state = msgspec.json.encode(table_from_v1(msgspec.json.decode(saved)))
            connection.execute("UPDATE tables SET state = ? WHERE code = ?", [state, code])
        connection.execute("PRAGMA user_version = 2")


def _read_state(saved: bytes) -> TableState:
    return msgspec.json.decode(
        saved, type=TableState, dec_hook=lambda _, text: parse_record(text, "of an open table").game
    )
