"""One process of an entry, as the contest sees it: asked for moves, and held to its limits."""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil

from gofish_env.contest import child
from gofish_env.engine.rules import BaseRules, describe_rules

_TICK = 0.05  # Seconds between checks. Counting ticks charges no entry for a sleeping computer.
_COMPILING_RATE = 1 / 30  # A first run compiles the package's own code, which is no entry's fault.
_MOST_ROWS, _MOST_PRINTED = 2**13, 4000
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}


@dataclass(frozen=True)
class Terms:
    """What is the same for every entry."""

    rules: BaseRules
    deals: int
    seed: int
    observation: str
    move_seconds: float
    start_seconds: float
    memory_mb: int
    max_forfeits: int
    stopped: threading.Event = field(default_factory=threading.Event)


class EntryError(Exception):
    """The process has ended. It had answered the first `done` rows of its request."""

    def __init__(self, cause: str, done: int, never_moved: bool = False) -> None:
        self.cause, self.done, self.never_moved = cause, done, never_moved


class Process:
    def __init__(self, path: Path, terms: Terms) -> None:
        self.terms, self.facts, self._printed = terms, dict[str, Any](), b""
        self._scratch = TemporaryDirectory(prefix="gofish-", ignore_cleanup_errors=True)
        shared_file = Path(self._scratch.name, "actions")
        self.actions = np.asarray(np.memmap(shared_file, np.int64, "w+", shape=_MOST_ROWS + 2))
        # A new program inherits neither our memory nor our arguments, which hold the seed.
        self._child: Any = psutil.Popen(
            [sys.executable, "-uP", "-X", "utf8", "-X", "faulthandler", "-m", child.__name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONHASHSEED": "0"},
            start_new_session=True,  # Ctrl-C is no entry's failure.
        )
        self._replies, self._seen, self.asked = SimpleQueue[Any](), set[psutil.Process](), 0
        self._listener = threading.Thread(target=self._read_prints, daemon=True)
        self._listener.start()
        threading.Thread(target=self._read_replies, daemon=True).start()
        rules = describe_rules(terms.rules)
        self.greeting = str(path), str(shared_file), os.getpid(), rules, terms.observation

    def ask(self, request: object, rows: int) -> Any:
        """The reply to the `greeting`, or to a request for this many moves."""
        terms, self.actions[:rows], done, waited = self.terms, -1, 0, 0.0
        self.asked += 1
        with suppress(OSError):  # If it has ended, the replies say so.
            pickle.dump(request, self._child.stdin)
            self._child.stdin.flush()
        while True:
            if terms.stopped.is_set():
                raise InterruptedError
            try:
                reply = self._replies.get(timeout=_TICK)
            except Empty:
                reply = Empty
            waited += _TICK * (_COMPILING_RATE if self.actions[child.COMPILING] else 1)
            if (answered := int((self.actions[:rows] >= 0).sum())) > done:
                done, waited = answered, 0.0
            at = min(done, rows - 1)
            if reply is None or (reply is Empty and self._child.poll() is not None):
                code = self.close(patience=1)
                causes = {child.ILLEGAL: "illegal move", child.CRASH: "crash"}
                raise EntryError(causes.get(code, "exit" if 0 <= code < 256 else "crash"), at)
            if (reply is Empty or self.asked % 256 == 1) and self._megabytes() > terms.memory_mb:
                raise self._stop("memory", at, f"It used over {terms.memory_mb:,} MB of memory.")
            if reply is not Empty:
                return reply
            starting = self.asked <= 2 and not done  # A first move often loads or compiles.
            limit = terms.start_seconds if starting else terms.move_seconds
            if waited >= limit:
                what = "start, or to make its first move" if starting else "move"
                raise self._stop("timeout", at, f"It took over {limit:g} s to {what}.", starting)

    def printed(self) -> str:
        """The end of what it has printed since the last call."""
        text, self._printed = self._printed, b""
        return text.decode(errors="replace")

    def close(self, patience: float = 0) -> int:
        """End it, and any processes that it started. Returns its exit code."""
        family = self._family()
        with suppress(psutil.TimeoutExpired):
            self._child.wait(patience)
        for process in family:
            with suppress(psutil.Error):
                process.kill()
        with suppress(OSError):
            self._child.stdin.close()
        code: int = self._child.wait()
        self._listener.join(1)
        self.actions = self.actions.copy()  # Windows cannot delete a file that is mapped.
        self._scratch.cleanup()
        return code

    def _stop(self, cause: str, done: int, reason: str, never_moved: bool = False) -> EntryError:
        self.actions[child.STOP] = 1
        self.close(patience=0.3)
        self._printed += f"{reason}\n".encode()
        return EntryError(cause, done, never_moved)

    def _family(self) -> list[psutil.Process]:
        """It and its descendants, with any that were seen before and have lost their parent."""
        with suppress(psutil.Error):
            self._seen.update(self._child.children(recursive=True))
        self._seen = {each for each in self._seen if each.is_running()}
        return [self._child, *self._seen]

    def _megabytes(self) -> float:
        with suppress(psutil.Error):
            return float(sum(each.memory_info().rss for each in self._family()) / 2**20)
        return 0.0

    def _read_replies(self) -> None:
        with self._child.stdout as pipe, suppress(Exception):
            while True:
                self._replies.put(pickle.load(pipe))
        self._replies.put(None)

    def _read_prints(self) -> None:
        with self._child.stderr as pipe:
            while chunk := pipe.read1():
                self._printed = (self._printed + chunk)[-_MOST_PRINTED:]
