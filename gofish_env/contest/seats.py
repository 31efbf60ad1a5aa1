"""An entry's seats as policies. A failure forfeits one game, and the process is started again."""

import time
from abc import abstractmethod
from collections import defaultdict
from typing import Any

import numpy as np

from gofish_env.contest.agent_process import AgentProcess
from gofish_env.contest.entries import START_UP, Entry, Log
from gofish_env.contest.settings import Settings
from gofish_env.fishlab.host import BotProcess, PackagePolicy
from gofish_env.jit.records import Array
from gofish_env.policies.policy import Policy
from gofish_env.policies.process import ProcessError
from gofish_env.policies.turns import Turns, counts_of, packed, some_turns, streams_of


class Recording:
    """The moves of a batch of games, so that the other side's figures need no second play.

    A turn is known by its random stream, which is the same when its game is gone through again.
    """

    def __init__(self) -> None:
        self.is_replaying = False
        self._actions: dict[int, int] = {}
        self._counts = defaultdict[int, list[str]](list)

    def add(self, turns: Turns, actions: Array) -> None:
        keys = streams_of(turns).tolist()
        self._actions.update(zip(keys, actions.tolist(), strict=True))
        for name, row in counts_of(turns):
            self._counts[keys[row]].append(name)

    def replay(self, turns: Turns) -> Array:
        keys = streams_of(turns).tolist()
        for row, key in enumerate(keys):
            counts_of(turns).extend((name, row) for name in self._counts.pop(key, ()))
        return np.array([self._actions.pop(key) for key in keys])


class Seat(Policy):
    """One seat of an entry in one pairing. `number` tells it from the entry's other seats."""

    def __init__(
        self, entry: Entry, number: int, log: Log, settings: Settings, recording: Recording | None
    ) -> None:
        self.name, self.entry, self.number, self.log = entry.name, entry, number, log
        self.contest, self.recording = settings, recording
        if process := self._process():
            vars(self).update(process.attributes)

    def act(self, turns: Turns) -> Array:
        if self.recording and self.recording.is_replaying:
            return self.recording.replay(turns)
        actions, done = np.zeros(len(turns), np.int64), 0
        while done < len(turns) and (process := self._process()):
            made = self._play(process, turns, done)
            actions[done : done + len(made)] = made
            done += len(made)
        counts_of(turns).extend(("forfeits", row) for row in range(done, len(turns)))
        if self.recording:
            self.recording.add(turns, actions)
        return actions

    def finish(self) -> None:
        if self.number in self.entry.processes:
            self.log.printed += self.entry.processes[self.number].printed()

    @abstractmethod
    def _start(self) -> Any:
        """A new `Process`, which has `load()`, `is_starting`, and its policy's `attributes`."""

    @abstractmethod
    def _play(self, process: Any, turns: Turns, first: int) -> list[int]:
        """The actions of some rows from this one on, up to and including any that is forfeited."""

    def _process(self) -> Any:
        """The seat's process, started if need be. None if the entry is withdrawn and has none."""
        entry = self.entry
        if self.number not in entry.processes and not entry.withdrawal(self.contest):
            try:
                process = entry.processes[self.number] = self._start()
                process.load()
            except ValueError as error:
                entry.fault = str(error)
            except ProcessError as error:
                report = self._drop_process(error)
                self.log.failures.append((START_UP, report))
                entry.fault = f"it did not start: {error.summary}"
        return entry.processes.get(self.number)

    def _forfeit(self, process: Any, error: ProcessError, turns: Turns, row: int) -> None:
        counts_of(turns).append(("forfeits", row))
        self.log.failures.append((error.cause, self._drop_process(error)))
        if error.cause == "timeout" and process.is_starting:
            self.entry.fault = error.summary

    def _drop_process(self, error: ProcessError) -> str:
        """Forget the process that has failed. Returns the report for its entrant."""
        del self.entry.processes[self.number]
        return f"{error.printed}{error}\n"


class AgentSeat(Seat):
    """For Python code or a saved network, which is sent many turns at once."""

    answers_at_once = 85  # Large batches make few messages.
    is_function = one_at_a_time = False

    def _start(self) -> AgentProcess:
        return AgentProcess(self.entry.program, self.contest)

    def _play(self, process: AgentProcess, turns: Turns, first: int) -> list[int]:
        rows = np.arange(first, first + 1 if self.one_at_a_time else len(turns))
        some = some_turns(turns, rows, self.encoding, turns.memory[rows])
        seed = int(streams_of(some)[0]) if some.first.any() else None
        shown = (some.observation, some.action_mask) if self.is_function else packed(some)
        is_first_request = process.requests == 1  # It is timed as part of the start.
        try:
            seconds, turns.memory[rows], counts = process.play((seed, *shown), len(rows))
        except ProcessError as error:
            never_moved = error.cause == "timeout" and process.is_starting
            if len(rows) > 1 and not self.is_function and not never_moved:
                # Only a row at a time shows which game is at fault, or that no move is slow.
                self.one_at_a_time = True
                self.log.printed += self._drop_process(error)
                return []
            made = process.actions[: len(rows) - 1]
            self._forfeit(process, error, turns, first + len(made))
            return [*made, 0]
        if not is_first_request:
            self.log.moves += len(rows)
            self.log.seconds += seconds
        counts_of(turns).extend((name, first + row) for name, row in counts)
        return process.actions


class PackageSeat(Seat):
    """For a program that speaks FishLab's protocol. The contest's limits replace its own."""

    def _start(self) -> BotProcess:
        limits = self.contest
        policy = PackagePolicy(self.entry.program.parent, self.name)
        policy.for_rules(limits.rules)
        seconds = limits.move_seconds, limits.start_seconds
        return BotProcess(policy.package, *seconds, limits.memory_mb, limits.stopped)

    def _play(self, process: BotProcess, turns: Turns, first: int) -> list[int]:
        started = time.perf_counter()
        try:
            action = process.action(turns, first)
        except ProcessError as error:
            self._forfeit(process, error, turns, first)
            return [0]
        self.log.moves += 1
        self.log.seconds += time.perf_counter() - started
        return [action]


def seat_class(entry: Entry) -> type[Seat]:
    return PackageSeat if entry.program.suffix.lower() == ".json" else AgentSeat
