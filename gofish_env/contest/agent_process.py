"""The process of a Python entry or a saved network, as the contest sees it."""

import pickle
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import numpy as np

from gofish_env.contest import child
from gofish_env.contest.settings import Settings
from gofish_env.engine.rules import describe_rules
from gofish_env.policies.process import TICK, Process, ProcessError

_COMPILING_RATE = 1 / 30  # A first run compiles the package's own code, which is no entry's fault.
_MOST_ROWS = 2**13  # as many games as a match ever plays side by side
_UNANSWERED = -1


class AgentProcess(Process):
    """It runs `child.py`, and is asked for a batch of moves at a time. Each move is timed apart."""

    def __init__(self, program: Path, settings: Settings) -> None:
        self.program, self.settings = program, settings
        self.attributes: dict[str, Any] = {}  # of the entry's policy, once it is loaded
        self._scratch = TemporaryDirectory(prefix="gofish-", ignore_cleanup_errors=True)
        self._shared_file = Path(self._scratch.name, "actions")
        self._shared = np.asarray(np.memmap(self._shared_file, np.int64, "w+", 0, _MOST_ROWS + 2))
        self._rows = self._timed_rows = 0
        # A new program inherits neither our memory nor our arguments, which hold the seed.
        super().__init__(
            [sys.executable, "-uP", "-X", "utf8", "-X", "faulthandler", "-m", child.__name__],
            variables={"PYTHONHASHSEED": "0"},
            memory_mb=settings.memory_mb,
            stopped=settings.stopped,
        )

    def load(self) -> None:
        rules, observation = describe_rules(self.settings.rules), self.settings.observation
        job = self.program, self._shared_file, rules, observation
        self.attributes = self.ask(pickle.dumps(job), self.settings.start_seconds)

    def play(self, request: tuple[Any, ...], rows: int) -> Any:
        """Ask for this many moves, which then are in `actions`."""
        self._shared[:rows], self._rows, self._timed_rows = _UNANSWERED, rows, 0
        # A first move often loads or compiles.
        seconds = self.settings.start_seconds if self.requests == 1 else self.settings.move_seconds
        return self.ask(pickle.dumps(request), seconds)

    @property
    def actions(self) -> list[int]:
        """Those of the last request that have been made so far."""
        made = self._shared[: self._rows]
        return list(made[made != _UNANSWERED].tolist())

    @property
    def is_starting(self) -> bool:
        """Whether it has yet to make its first move."""
        return self.requests <= 2 and not self.actions

    def read_reply(self, pipe: IO[bytes]) -> Any:
        return pickle.load(pipe)

    def time_left(self, seconds: float) -> float:
        if (made := len(self.actions)) > self._timed_rows:
            self._timed_rows = made
            return self.settings.move_seconds
        return seconds - TICK * (_COMPILING_RATE if self._shared[child.COMPILING] else 1)

    def timed_out(self, seconds: float) -> ProcessError:
        message = f"It took over {self.settings.move_seconds:g} s to move."
        if self.is_starting:
            message = f"It took over {seconds:g} s to start, or to make its first move."
        self._shared[child.STOP] = 1  # It then prints where it is.
        self.wait_for_exit(0.5)
        return ProcessError("timeout", message)

    def ended(self, code: int | None) -> ProcessError:
        if code == child.ILLEGAL:
            return ProcessError("illegal move", "It made an illegal move.")
        return super().ended(code)

    def close(self) -> None:
        super().close()
        self._shared = self._shared.copy()  # Windows cannot delete a file that is mapped.
        self._scratch.cleanup()
