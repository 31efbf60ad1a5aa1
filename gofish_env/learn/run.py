"""A training run: the trainer's updates, with a learning curve and a callback between them."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np
import torch

from gofish_env.arena.evaluation import evaluate
from gofish_env.learn.checkpoint import read_checkpoint
from gofish_env.learn.config import Config
from gofish_env.learn.curve import CurvePoint, deals_seed, pooled_point
from gofish_env.learn.distributed import ALONE, Processes
from gofish_env.learn.ppo import Trainer
from gofish_env.learn.progress import Status, Watcher
from gofish_env.learn.settings import Objects
from gofish_env.policies.policy import Policy
from gofish_env.storage.formats import reading
from gofish_env.storage.run_folder import RunFolder

CURVE_POINTS = 20


@dataclass
class Update:
    """What a callback is given after each update of the network.

    Attributes:
        steps: The steps so far.
        total: The steps of the whole run.
        figures: What this update sends to TensorBoard, by tag.
        policy: A function that returns a copy of the network as it is now, as a `Policy`.
        stopped: Whether `stop` has been called.
    """

    steps: int
    total: int
    figures: dict[str, float]
    policy: Callable[[], Policy]
    stopped: bool = False

    def log(self, tag: str, value: float) -> None:
        """Send one more figure to TensorBoard.

        Args:
            tag: Its name there.
            value: Its value at this step.
        """
        self.figures[str(tag)] = float(value)

    def stop(self) -> None:
        """End the run after this update. Its agent is saved, and it can be resumed."""
        self.stopped = True


Callback: TypeAlias = Callable[[Update], object]


class Recorder(Protocol):
    """What saves a run."""

    def is_due(self) -> bool:
        """Whether it is time for a checkpoint."""

    def note(self, figures: dict[str, float], state: dict[str, Any] | None) -> None:
        """Take an update's figures, and the run's state after it if that was gathered."""


class Run:
    """It picks up from the checkpoint in `folder`, if there is one. It writes nothing itself."""

    def __init__(
        self,
        config: Config,
        objects: Objects,
        folder: RunFolder | None = None,
        device: str = "cpu",
        processes: Processes = ALONE,
    ) -> None:
        self.config, self._processes = config, processes
        self.curve, self.seconds = list[CurvePoint](), 0.0
        saved = read_checkpoint(folder, config) if folder else None
        done = saved["steps"] if saved else None
        if any(each != (config, done) for each in processes.gather((config, done))):
            raise ValueError(
                "the processes of one run must be given the same settings, and see the same folder"
            )
        with _torch_settings():
            self.trainer = Trainer(config, objects, folder, done, device, processes)
            if folder and saved:
                self._restore(saved, folder)

    def train(
        self, watcher: Watcher, callback: Callback | None = None, recorder: Recorder | None = None
    ) -> Any:
        """Train to the end, or until the callback stops it. Returns the policy."""
        trainer, durations, stopped = self.trainer, list[float](), False
        with _torch_settings():
            if not self.curve:
                self._record(recorder, self._extend_curve(), is_last=False)
            while trainer.done < trainer.total and not stopped:
                before, started = trainer.done, time.perf_counter()
                figures = trainer.update()
                durations.append(time.perf_counter() - started)
                self._count_seconds(durations, before)
                if self._curve_is_due():
                    figures |= self._extend_curve()
                elif len(durations) == 1:
                    self._check_state_is_whole()
                stopped = self._call_back(callback, figures)
                if stopped and self.curve[-1].steps < trainer.done:
                    figures |= self._extend_curve()
                self._record(recorder, figures, is_last=stopped or trainer.done >= trainer.total)
                rate, share = (trainer.done - before) / durations[-1], self.curve[-1].win_share
                watcher(
                    Status(trainer.done, trainer.total, rate, share, self.config.curve_opponent)
                )
            return trainer.policy()

    def state(self) -> dict[str, Any]:
        """A copy, since Ctrl-C may come in the middle of the next update."""
        own = {"config": asdict(self.config), "curve": list(map(list, self.curve))}
        return self.trainer.state() | own | {"seconds": self.seconds}

    def _restore(self, saved: dict[str, Any], folder: RunFolder) -> None:
        with reading(folder.checkpoint, "checkpoint"):
            self.curve = [CurvePoint(*point) for point in saved["curve"]]
            self.seconds = saved["seconds"]
            try:
                self.trainer.restore(saved)
            except RuntimeError as error:
                raise ValueError(f"it does not fit the network: {error}") from None
        now, then = self.trainer.probe(saved["weights"]), saved["probes"]
        for part in now | then:
            if not _is_same(part, now.get(part), then.get(part)):
                raise ValueError(
                    f"the {part} no longer computes what it did when {folder} was trained; undo "
                    "the edit to its code, or start a new run"
                )

    def _call_back(self, callback: Callback | None, figures: dict[str, float]) -> bool:
        """Call it in process 0, and leave training's random numbers alone. True is to stop."""
        update = Update(self.trainer.done, self.trainer.total, figures, self.trainer.policy)
        if callback and self._processes.rank == 0:
            with torch.random.fork_rng(devices=[]):
                callback(update)
        return self._processes.broadcast(update.stopped)

    def _record(self, recorder: Recorder | None, figures: dict[str, float], is_last: bool) -> None:
        """One process keeps its state after every update. Several gather theirs only to save it."""
        is_alone = self._processes.size == 1
        wanted = recorder is not None and (is_alone or is_last or recorder.is_due())
        state = self.state() if self._processes.broadcast(wanted) else None
        if recorder:
            recorder.note(figures, state)

    def _count_seconds(self, durations: list[float], steps_before: int) -> None:
        """The first update may compile, so it counts for no more than the second."""
        self.seconds += durations[-1]
        if len(durations) == 2 and (start_up := durations[0] - durations[1]) > 0:
            self.seconds -= start_up
            if (last := self.curve[-1]).steps == steps_before:
                self.curve[-1] = last._replace(seconds=last.seconds - start_up)

    def _check_state_is_whole(self) -> None:
        if self.config.network:
            self.trainer.learner.check_state_is_whole()

    def _curve_is_due(self) -> bool:
        steps, total = self.trainer.done, self.trainer.total
        return steps * CURVE_POINTS // total > self.curve[-1].steps * CURVE_POINTS // total

    def _extend_curve(self) -> dict[str, float]:
        """Each process plays its share of the point's games."""
        config, steps, (rank, size) = self.config, self.trainer.done, self._processes
        self._check_state_is_whole()
        policy = self.trainer.policy(f"the network at step {steps:,}")
        opponent = self.trainer.opponents.fixed[config.curve_opponent]
        games, seed = -(-config.curve_games // size), deals_seed(config.seed, steps, rank)
        result = evaluate(policy, opponent, None, games, seed, rules=config.rules)
        own = CurvePoint(steps, result.win_share, *result.interval, self.seconds)
        self.curve.append(pooled_point(self._processes.gather(own)))
        return {f"eval/win_share_v_{config.curve_opponent}": self.curve[-1].win_share}


def _is_same(part: str, now: Any, then: Any) -> bool:
    """Whether two results of a probe differ by no more than rounding."""
    if now is None or then is None or np.shape(now) != np.shape(then):
        return False
    relative, absolute = (1e-3, 1e-6) if part in ("loss", "reward") else (1e-4, 1e-4)
    return np.allclose(now, then, relative, absolute, equal_nan=True)


@contextmanager
def _torch_settings() -> Iterator[None]:
    """One thread, since a process for each core is faster. All is put back as it was."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.enable_grad(), torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_num_threads(threads)
