"""An entry's seats as policies. A failure forfeits one game, and the process is started again."""

from collections import defaultdict
from typing import Any

import numpy as np

from gofish_env.contest.agent_process import AgentProcess
from gofish_env.contest.entries import START_UP, Entry, Log
from gofish_env.contest.settings import Settings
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

    answers_at_once = 85  # Large batches make few messages.
    is_function = False

    def __init__(
        self, entry: Entry, number: int, log: Log, settings: Settings, recording: Recording | None
    ) -> None:
        self.name, self.entry, self.number, self.log = entry.name, entry, number, log
        self.contest, self.recording = settings, recording
        self.one_at_a_time = False
        if process := self._process():
            vars(self).update(process.attributes)

    def act(self, turns: Turns) -> Array:
        if self.recording and self.recording.is_replaying:
            return self.recording.replay(turns)
        actions, done = np.zeros(len(turns), np.int64), 0
        while done < len(turns) and (process := self._process()):
            rows = np.arange(done, done + 1 if self.one_at_a_time else len(turns))
            made = self._play(process, turns, rows)
            actions[rows[: len(made)]] = made
            done += len(made)
        counts_of(turns).extend(("forfeits", row) for row in range(done, len(turns)))
        if self.recording:
            self.recording.add(turns, actions)
        return actions

    def finish(self) -> None:
        if self.number in self.entry.processes:
            self.log.printed += self.entry.processes[self.number].printed()

    def _play(self, process: AgentProcess, turns: Turns, rows: Array) -> list[int]:
        """The actions of these rows, up to and including any that is forfeited."""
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
            self.log.failures.append((error.cause, self._drop_process(error)))
            if never_moved:
                self.entry.fault = str(error)
            made = process.actions[: len(rows) - 1]
            counts_of(turns).append(("forfeits", int(rows[len(made)])))
            return [*made, 0]
        if not is_first_request:
            self.log.moves += len(rows)
            self.log.seconds += seconds
        counts_of(turns).extend((name, int(rows[row])) for name, row in counts)
        return process.actions

    def _process(self) -> Any:
        """The seat's process, started if need be. None if the entry is withdrawn and has none."""
        entry = self.entry
        if self.number not in entry.processes and not entry.withdrawal(self.contest):
            process = entry.processes[self.number] = AgentProcess(entry.program, self.contest)
            try:
                process.load()
            except ProcessError as error:
                report = self._drop_process(error)
                self.log.failures.append((START_UP, report))
                entry.fault = f"it did not start: {report.strip().splitlines()[-1]}"
        return entry.processes.get(self.number)

    def _drop_process(self, error: ProcessError) -> str:
        """Forget the process that has failed. Returns its last words, and what it did wrong."""
        printed: str = self.entry.processes.pop(self.number).printed()
        explains_itself = printed.strip() and error.cause not in ("timeout", "memory")
        return printed if explains_itself else f"{printed}{error}\n"
