"""A training run: the trainer's updates, with a learning curve and checkpoints between them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from gofish_env.arena.evaluation import evaluate
from gofish_env.core.formats import reading
from gofish_env.learn.checkpoint import FILE_NAME, read_checkpoint
from gofish_env.learn.config import Config
from gofish_env.learn.curve import CurvePoint, deals_seed
from gofish_env.learn.ppo import Hardware, Trainer
from gofish_env.learn.progress import Status, Watcher
from gofish_env.learn.settings import Given

if TYPE_CHECKING:  # It imports TensorBoard, which a run that saves nothing does not need.
    from gofish_env.learn.recorder import Recorder

CURVE_POINTS = 20


class Run:
    """It picks up from the checkpoint in `folder`, if there is one. It writes nothing itself."""

    def __init__(
        self,
        config: Config,
        given: Given,
        folder: Path | None = None,
        hardware: Hardware = Hardware(),  # noqa: B008
    ) -> None:
        self.config, self._threads = config, hardware.threads
        self.curve, self.seconds, self.log_size = list[CurvePoint](), 0.0, 0
        saved = read_checkpoint(folder, config) if folder else None
        with self._in_torch():
            self.trainer = Trainer(config, given, folder, saved, hardware)
            if folder and saved:
                with reading(folder / FILE_NAME, "checkpoint"):
                    self.curve = [CurvePoint(*point) for point in saved["curve"]]
                    self.seconds, self.log_size = saved["seconds"], saved["log_size"]
                    try:
                        self.trainer.restore(saved)
                    except RuntimeError as error:
                        raise ValueError(f"it does not fit the network: {error}") from None
                if "probe" in saved and not np.allclose(
                    self.trainer.policy().probe(), saved["probe"], 1e-4, 1e-4, equal_nan=True
                ):
                    raise ValueError(
                        f"the network {config.network} no longer computes what it did when "
                        f"{folder} was trained; undo the edit to its code, or start a new run"
                    )

    def train(self, watcher: Watcher, recorder: "Recorder | None" = None) -> Any:
        """Returns the policy. With no recorder, nothing is saved."""
        trainer, figures = self.trainer, dict[str, float]()
        if recorder and trainer.done >= trainer.total and recorder.keeps_agent():
            return trainer.policy(str(recorder.folder))
        begun, took = trainer.done, list[float]()
        with self._in_torch(), recorder.recording(self) if recorder else nullcontext():
            while True:
                logged = self._extend_curve() | {f"train/{k}": v for k, v in figures.items()}
                if recorder:
                    recorder.note(self._state(), logged)
                share = self.curve[-1].win_share
                watcher(Status(trainer.done, trainer.total, share, self.config.curve_opponent))
                if trainer.done >= trainer.total:
                    break
                started = time.perf_counter()
                figures = trainer.update()
                took.append(time.perf_counter() - started)
                self.seconds += took[-1]
                if len(took) == 2:  # What the first took beyond this one was start-up.
                    self._take_off(max(took[0] - took[1], 0), begun)
        policy = trainer.policy()
        if recorder:
            recorder.save_agent(policy, trainer.done)
        return policy

    def _take_off(self, seconds: float, after_steps: int) -> None:
        self.seconds -= seconds
        if (last := self.curve[-1]).steps > after_steps:
            self.curve[-1] = last._replace(seconds=last.seconds - seconds)

    @contextmanager
    def _in_torch(self) -> Iterator[None]:
        """Leave torch's settings as they were. Its threads do not help the compiled path."""
        before, in_torch = torch.get_num_threads(), self.config.attention or self.config.network
        torch.set_num_threads(self._threads if in_torch else 1)
        try:
            with torch.enable_grad(), torch.random.fork_rng(devices=[]):
                yield
        finally:
            torch.set_num_threads(before)

    def _extend_curve(self) -> dict[str, float]:
        config, steps, total = self.config, self.trainer.done, self.trainer.total
        last = self.curve[-1].steps * CURVE_POINTS // total if self.curve else -1
        if steps * CURVE_POINTS // total <= last:
            return {}
        policy = self.trainer.policy(f"the network at step {steps:,}")
        opponent = self.trainer.opponents.fixed[config.curve_opponent]
        seed = deals_seed(config.seed, steps)
        result = evaluate(policy, opponent, None, config.curve_games, seed, rules=config.rules)
        self.curve.append(CurvePoint(steps, result.win_share, *result.interval, self.seconds))
        return {f"eval/win_share_v_{config.curve_opponent}": result.win_share}

    def _state(self) -> dict[str, Any]:
        """A copy, since Ctrl-C may come in the middle of the next update."""
        own = {"config": asdict(self.config), "curve": list(map(list, self.curve))}
        return self.trainer.state() | own | {"seconds": self.seconds}
