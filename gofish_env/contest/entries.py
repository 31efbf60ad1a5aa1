"""The entries in a folder, what each has done, and each one's seats as policies."""

import hashlib
import threading
import warnings
from collections import Counter, defaultdict
from pathlib import Path

import msgspec
import numpy as np

from gofish_env.contest.process import EntryError, Process, Terms
from gofish_env.jit.records import Array
from gofish_env.policies.policy import Policy
from gofish_env.policies.turns import Turns, counts_of, packed, some_turns, streams_of

_FORMS = "a .npz or .onnx file, or a folder with an agent.py, a policy.npz or a policy.onnx"


class Log(msgspec.Struct):
    """One entry's part in one pairing."""

    moves: int = 0
    seconds: float = 0.0
    failures: list[tuple[str, str]] = []  # the cause, and what the process printed last
    printed: str = ""
    lost_game: str = ""  # a record
    lost_by_forfeit: bool = False
    mirrored: bool = False  # whether the pairing the other way round is the same games


class Entry:
    def __init__(self, path: Path) -> None:
        saved = (path / "policy.npz", path / "policy.onnx", path)
        files = [f for f in saved if f.is_file() and f.suffix.lower() in (".npz", ".onnx")]
        if not (is_code := (path / "agent.py").is_file()) and not files:
            raise ValueError(f"{path} is no entry; an entry is {_FORMS}")
        self.name = path.resolve().name if path.is_dir() else path.stem
        self.path = (path if is_code else files[0]).resolve()
        self.logs: dict[tuple[str, str], Log] = {}
        self.processes: dict[int, Process] = {}  # one for each seat that it has at a table
        self.lock, self.cannot_start = threading.Lock(), False

    def digest(self) -> str:
        """It changes with any file of the entry's."""
        digest = hashlib.sha256()
        for file in sorted(self.path.rglob("*")) or [self.path]:
            parts = file.relative_to(self.path).parts
            if file.is_file() and not any(map(_is_clutter, parts)):
                digest.update(ascii(parts).encode() + hashlib.sha256(file.read_bytes()).digest())
        return digest.hexdigest()

    def forfeits(self) -> Counter[str]:
        by_games = defaultdict[object, Counter[str]](Counter)
        for pair, log in self.logs.items():
            causes = Counter(cause for cause, _ in log.failures)
            by_games[frozenset(pair) if log.mirrored else pair] |= causes
        return sum(by_games.values(), Counter[str]())

    def is_withdrawn(self, terms: Terms) -> bool:
        return self.cannot_start or self.forfeits().total() >= terms.max_forfeits

    def close(self) -> None:
        while self.processes:
            self.processes.popitem()[1].close()


def entries_in(folder: Path, out: Path) -> list[Entry]:
    entries = []
    for path in sorted(folder.iterdir()):
        try:
            if not _is_clutter(path.name) and not out.resolve().is_relative_to(path.resolve()):
                entries.append((Entry(path), path.name))
        except ValueError as error:
            warnings.warn(str(error), stacklevel=2)
    if len(entries) < 2:
        raise ValueError(f"{folder} needs two or more entries, each {_FORMS}")
    names = Counter(entry.name.casefold() for entry, _ in entries)
    for entry, whole_name in entries:
        entry.name = whole_name if names[entry.name.casefold()] > 1 else entry.name
    return [entry for entry, _ in entries]


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in ("__pycache__", "__MACOSX")


class Seat(Policy):
    """One seat of an entry in one pairing. A failure forfeits a game, and restarts its process."""

    answers_at_once = 85  # Large batches make few messages.
    is_function = False

    def __init__(self, entry: Entry, number: int, log: Log, terms: Terms) -> None:
        self.name, self.entry, self.number, self.log = entry.name, entry, number, log
        self.terms, self.singly = terms, False
        if process := self._process():
            vars(self).update(process.facts)

    def act(self, turns: Turns) -> Array:
        actions, left = np.zeros(len(turns), np.int64), np.arange(len(turns))
        while len(left) and (process := self._process()):
            rows = left[:1] if self.singly else left
            some = some_turns(turns, rows, self.encoding, turns.memory[rows])
            seed = int(streams_of(some)[0]) if some.first.any() else None
            shown = (some.observation, some.action_mask) if self.is_function else packed(some)
            try:
                seconds, turns.memory[rows], counts = process.ask((seed, *shown), len(rows))
            except EntryError as error:
                del self.entry.processes[self.number]
                if len(rows) > 1 and not self.is_function and not error.never_moved:
                    # Only a row at a time shows which game is at fault, or that no move is slow.
                    self.singly, self.log.printed = True, self.log.printed + process.printed()
                    continue
                self.log.failures.append((error.cause, process.printed()))
                self.entry.cannot_start |= error.never_moved
                rows, counts = rows[: error.done + 1], [("forfeits", error.done)]
            else:
                if process.asked > 2:  # Its first moves are part of its start.
                    self.log.moves += len(rows)
                    self.log.seconds += seconds
            actions[rows], left = process.actions[: len(rows)].clip(0), left[len(rows) :]
            counts_of(turns).extend((name, int(rows[row])) for name, row in counts)
        counts_of(turns).extend(("forfeits", int(row)) for row in left)
        return actions

    def _process(self) -> Process | None:
        """None once the entry is withdrawn."""
        entry = self.entry
        if self.number not in entry.processes and not entry.is_withdrawn(self.terms):
            process = entry.processes[self.number] = Process(entry.path, self.terms)
            try:
                process.facts = process.ask(process.greeting, 0)
            except EntryError:
                self.log.failures.append(("start-up", entry.processes.pop(self.number).printed()))
                entry.cannot_start = True
        return entry.processes.get(self.number)
