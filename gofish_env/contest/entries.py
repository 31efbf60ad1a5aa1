"""The entries of a contest, and what each has done in it."""

import threading
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import msgspec

from gofish_env.contest.settings import Settings
from gofish_env.contest.submissions import FORMS, open_submission
from gofish_env.storage.archives import is_litter
from gofish_env.storage.formats import Count

START_UP = "start-up"  # the cause of a failure to load


class Log(msgspec.Struct):
    """One entry's part in one pairing."""

    moves: Count = 0
    seconds: float = 0.0
    failures: list[tuple[str, str]] = []  # the cause, and what the process printed last
    printed: str = ""
    lost_game: str = ""  # a record
    lost_by_forfeit: bool = False
    mirrored: bool = False  # whether the pairing the other way round is the same games


class Entry:
    """One entrant. A submission that cannot be played is an entry too, withdrawn from the start."""

    def __init__(self, path: Path, scratch: Path) -> None:
        self.name = path.resolve().name if path.is_dir() else path.stem
        self.logs: dict[tuple[str, str], Log] = {}  # by the names in the pairing
        self.processes: dict[int, Any] = {}  # one for each seat that it has at a table
        self.lock = threading.Lock()  # It plays one pairing at a time.
        self.fault: str | None = None  # why it cannot play at all
        self.program, self.digest = path, ""
        try:
            self.program, self.digest = open_submission(path.resolve(), scratch)
        except (ValueError, OSError) as error:
            self.fault = str(error)

    def forfeits(self) -> Counter[str]:
        """By cause. A game that two pairings share counts once."""
        by_games = defaultdict[object, Counter[str]](Counter)
        for pair, log in self.logs.items():
            causes = Counter(cause for cause, _ in log.failures)
            by_games[frozenset(pair) if log.mirrored else pair] |= causes
        return sum(by_games.values(), Counter[str]())

    def withdrawal(self, settings: Settings) -> str | None:
        """Why it is withdrawn, or None if it is not."""
        if self.fault is None and self.forfeits().total() >= settings.max_forfeits:
            return f"it reached the limit on forfeits, which is {settings.max_forfeits}"
        return self.fault

    def close(self) -> None:
        while self.processes:
            self.processes.popitem()[1].close()


def entries_in(folder: Path, out: Path, scratch: Path) -> list[Entry]:
    """An entry for everything in the folder but hidden files and the contest's own `out`."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder; unpack it, or try it alone with --check")
    paths = [
        path
        for path in sorted(folder.iterdir())
        if not is_litter(path.name) and not out.resolve().is_relative_to(path.resolve())
    ]
    if len(paths) < 2:
        raise ValueError(f"{folder} needs two or more entries, each {FORMS}")
    entries = [Entry(path, Path(mkdtemp(dir=scratch))) for path in paths]
    uses = Counter(entry.name.casefold() for entry in entries if not entry.fault)
    for entry, path in zip(entries, paths, strict=True):
        if entry.fault or uses[entry.name.casefold()] > 1:
            entry.name = path.name
    return entries
