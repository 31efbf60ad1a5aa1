"""An outside program that answers requests, held to limits of time and memory."""

import json
import os
import subprocess
import sys
import threading
import weakref
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import psutil

from gofish_env.policies import watchdog

TICK = 0.05  # Seconds between checks. Counting ticks charges no program for a sleeping computer.
_QUICK_REPLIES_A_CHECK = 256  # Memory is measured at each tick, and after this many replies.
_LONGEST_LINE, _MOST_PRINTED = 2**20, 4000  # bytes
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}


class ProcessError(Exception):
    """A program has failed. `cause` is "crash", "exit", "timeout", "memory" or "illegal move"."""

    def __init__(self, cause: str, message: str, printed: str = "") -> None:
        super().__init__(message)
        self.cause, self.printed = cause, printed

    @property
    def summary(self) -> str:
        """One line. For a program that ended by itself, its last words say most."""
        last_words = (
            self.printed.strip().splitlines()[-1:] if self.cause in ("crash", "exit") else []
        )
        return [*last_words, *str(self).splitlines()][0]


class Process:
    """A running program. Requests go to its standard input, and replies are lines of its output.

    It ends, with every process that it started, when it is closed or dropped, when a request
    fails, and when this process ends in any way.

    Args:
        command: The program and its arguments.
        folder: Where it runs.
        variables: What to add to its environment.
        memory_mb: The limit for it and its children together.
        stopped: Setting this, from any thread, interrupts `ask`.
    """

    def __init__(
        self,
        command: Sequence[str],
        folder: Path | None = None,
        variables: Mapping[str, str] | None = None,
        memory_mb: int | None = None,
        stopped: threading.Event | None = None,
    ) -> None:
        self.memory_mb, self.stopped = memory_mb, stopped or threading.Event()
        self.requests = 0
        job = {
            "host_id": os.getpid(),
            "command": list(command),
            "folder": folder and str(folder),
            "variables": {**_ONE_THREAD, **(variables or {})},
        }
        self._watchdog: subprocess.Popen[bytes] = subprocess.Popen(
            [sys.executable, "-P", watchdog.__file__, json.dumps(job)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is no program's failure.
        )
        self._printed = bytearray()
        pipe = self._watchdog.stderr
        listener = threading.Thread(target=_keep_end, args=(pipe, self._printed), daemon=True)
        listener.start()
        self._talker = ThreadPoolExecutor(1)  # Both writing and reading can block for ever.
        self._end = weakref.finalize(self, _end, self._watchdog, listener)

    def ask(self, request: bytes, seconds: float) -> Any:
        """The reply to a request. Any error closes the process, as its replies are out of step."""
        self.requests += 1
        try:
            return self._wait_for(self._talker.submit(self._exchange, request), seconds)
        except BaseException as error:
            self.close()
            if isinstance(error, ProcessError):
                error.printed = self.printed()
            raise

    def printed(self) -> str:
        """The end of what it has written to standard error since the last call."""
        text = self._printed.decode(errors="replace")
        self._printed.clear()
        return text

    def close(self) -> None:
        self._end()

    def read_reply(self, pipe: IO[bytes]) -> Any:
        if not (line := pipe.readline(_LONGEST_LINE)):
            raise EOFError
        return line

    def time_left(self, seconds: float) -> float:
        """What is left of these seconds after one more tick."""
        return seconds - TICK

    def wait_for_exit(self, seconds: float) -> int | None:
        """Its exit code, if it ends within this time."""
        with suppress(subprocess.TimeoutExpired):
            return self._watchdog.wait(seconds)
        return None

    def timed_out(self, seconds: float) -> ProcessError:
        return ProcessError("timeout", f"It gave no reply within {seconds:g} s.")

    def ended(self, code: int | None) -> ProcessError:
        if code in (watchdog.CRASHED, None):
            return ProcessError("crash", "It crashed.")
        return ProcessError("exit", f"It ended with exit code {code}.")

    def _exchange(self, request: bytes) -> Any:
        assert self._watchdog.stdin and self._watchdog.stdout
        self._watchdog.stdin.write(request)
        self._watchdog.stdin.flush()
        return self.read_reply(self._watchdog.stdout)

    def _wait_for(self, exchange: Future[Any], seconds: float) -> Any:
        left = seconds
        while not self.stopped.is_set() and not wait([exchange], TICK).done:
            self._check_memory()
            if (left := self.time_left(left)) <= 0:
                raise self.timed_out(seconds)
        if self.stopped.is_set():
            raise InterruptedError
        if exchange.exception():
            raise self.ended(self.wait_for_exit(1))
        if self.requests % _QUICK_REPLIES_A_CHECK == 1:
            self._check_memory()
        return exchange.result()

    def _check_memory(self) -> None:
        if self.memory_mb is None:
            return
        if _uses_over(watchdog.descendants(self._watchdog.pid), self.memory_mb * 2**20):
            raise ProcessError("memory", f"It used over {self.memory_mb:,} MB of memory.")


def _uses_over(processes: Sequence[psutil.Process], limit: int) -> bool:
    """Shared memory counts once: the largest process counts whole, and the others' private part."""
    resident = {}
    for process in processes:
        with suppress(psutil.Error):  # It has just ended.
            resident[process] = process.memory_info().rss
    if sum(resident.values()) <= limit:  # Private memory takes far longer to measure.
        return False
    used = resident.pop(max(resident, key=lambda process: resident[process]))
    for process in resident:
        with suppress(psutil.Error):
            used += process.memory_full_info().uss
    return used > limit


def _keep_end(pipe: Any, kept: bytearray) -> None:
    with pipe:
        while chunk := pipe.read1():
            kept += chunk
            del kept[:-_MOST_PRINTED]


def _end(process: "subprocess.Popen[bytes]", listener: threading.Thread) -> None:
    """Kill the program. Its watchdog then sees to any orphans, and ends."""
    while process.poll() is None:
        watchdog.kill(watchdog.descendants(process.pid))
        with suppress(subprocess.TimeoutExpired):
            process.wait(TICK)
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()
    listener.join(1)
