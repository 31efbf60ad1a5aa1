"""Playing every entry against every other. A finished pairing is saved, and not played again."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from itertools import combinations, combinations_with_replacement, count, permutations
from math import ceil
from pathlib import Path
from typing import Annotated, Any

import msgspec

from gofish_env.arena.checkpoints import Pairing
from gofish_env.arena.result_files import from_json, to_json
from gofish_env.arena.statistics import BLOCKS
from gofish_env.arena.workers import Progress
from gofish_env.contest.entries import Entry, Log
from gofish_env.contest.match import play_match
from gofish_env.contest.settings import Settings
from gofish_env.engine.rules import rules_key
from gofish_env.storage.formats import Count, Format, reading
from gofish_env.storage.work import work_key

_MOST_PROCESSES = 32  # Unless there are more workers than these keep busy.


class _Saved(msgspec.Struct):
    result: dict[str, Any]
    wins: Annotated[list[Count], msgspec.Meta(min_length=BLOCKS, max_length=BLOCKS)]
    logs: tuple[Log, Log]


FORMAT = Format("contest-pairing", 1, _Saved)


def pairings_folder(out: Path, seed: int) -> Path:
    return out / f"pairings-{seed}"


def latest_seed(out: Path) -> int | None:
    """The seed of the contest that was last played in this folder."""
    used = [path for path in out.glob("pairings-*") if path.name.partition("-")[2].isdecimal()]
    latest = max(used, key=lambda path: path.stat().st_mtime, default=None)
    return int(latest.name.partition("-")[2]) if latest else None


class RoundRobin:
    """The pairings of a contest, and the folder that keeps them."""

    def __init__(self, entries: Sequence[Entry], settings: Settings, out: Path) -> None:
        self.entries = [entry for entry in entries if not entry.fault]
        self.settings, self.folder = settings, pairings_folder(out, settings.seed)
        self.played: dict[tuple[Entry, Entry], Pairing] = {}
        for one, many in permutations(self.entries, 2):
            if self._file(one, many).exists() and self._file(many, one).exists():
                self._read(one, many)

    def play(self, workers: int, progress: Progress) -> list[Pairing]:
        """Play what is left. Returns all the pairings of the entries that are not withdrawn."""
        rules, entries = self.settings.rules, self.entries
        processes_each = rules.num_players - rules.num_players // rules.num_teams
        group_size = max(_MOST_PROCESSES // (2 * processes_each), workers)
        threads, done, total = (
            ThreadPoolExecutor(workers),
            0,
            len(entries) * (len(entries) - 1) // 2,
        )
        try:
            for pairs in _stages(entries, group_size):
                for entry in set(entries).difference(*pairs):
                    entry.close()
                for job in as_completed([threads.submit(self._meet, *pair) for pair in pairs]):
                    job.result()
                    progress(done := done + 1, total)
        finally:
            self.settings.stopped.set()
            threads.shutdown(cancel_futures=True)
            for entry in entries:
                entry.close()
        staying = [entry for entry in entries if not entry.withdrawal(self.settings)]
        return [self.played[pair] for pair in permutations(staying, 2)]

    def _meet(self, first: Entry, second: Entry) -> None:
        """Play each at a table of the other. With two sides, one match is both of those."""
        both = (first, second), (second, first)
        with first.lock, second.lock:
            if both[0] in self.played or self._close_withdrawn(first, second):
                return
            pairings: list[Pairing] = []
            while len(pairings) < 2:
                one, many = both[len(pairings)]
                pairings += play_match(one, many, self.settings, self._unused_seed(one, many))
                if self._close_withdrawn(first, second):
                    return
            for (one, many), pairing in zip(both, pairings, strict=True):
                self.played[one, many] = pairing
                logs = msgspec.to_builtins([each.logs[one.name, many.name] for each in (one, many)])
                FORMAT.write(self._file(one, many), to_json(pairing) | {"logs": logs})

    def _close_withdrawn(self, *entries: Entry) -> bool:
        """Returns whether any of these is withdrawn."""
        withdrawn = [entry for entry in entries if entry.withdrawal(self.settings)]
        for entry in withdrawn:
            entry.close()
        return bool(withdrawn)

    def _unused_seed(self, one: Entry, many: Entry) -> int:
        """The pairing's own seed. One that was begun before, and not finished, gets a new one."""
        (dealt := self.folder / "dealt").mkdir(parents=True, exist_ok=True)
        for attempt in count():
            seed = int(str(work_key(self._file(one, many).stem, attempt))[:13], 16)
            with suppress(FileExistsError):
                (dealt / str(seed)).touch(exist_ok=False)
                break
        return seed

    def _file(self, one: Entry, many: Entry) -> Path:
        """It is named by the settings that decide play, and by the two entries' files."""
        settings = self.settings
        games = rules_key(settings.rules), settings.deals, settings.seed, settings.observation
        limits = settings.move_seconds, settings.memory_mb
        players = [(entry.name, entry.digest) for entry in (one, many)]
        return self.folder / f"{work_key(games, limits, players, sort_keys=False)}.json"

    def _read(self, one: Entry, many: Entry) -> None:
        with reading(file := self._file(one, many), "pairing"):
            saved = FORMAT.read(file)
            self.played[one, many] = Pairing(from_json(saved.result), saved.wins)  # type: ignore[arg-type]
        one.logs[one.name, many.name], many.logs[one.name, many.name] = saved.logs


def _stages(entries: Sequence[Entry], size: int) -> Iterator[list[tuple[Entry, Entry]]]:
    """Every pair once. A stage has two groups of entries, so that few processes run at a time.

    Within a stage, pairs that are near each other have no entry in common.
    """
    pairs = sorted(combinations(range(len(entries)), 2), key=lambda pair: sum(pair) % size)
    for groups in combinations_with_replacement(range(ceil(len(entries) / size)), 2):
        yield [(entries[a], entries[b]) for a, b in pairs if (a // size, b // size) == groups]
