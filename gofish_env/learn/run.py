"""A training run: the trainer's updates, with a learning curve between them."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from gofish_env.arena.evaluation import evaluate
from gofish_env.learn.checkpoint import FILE_NAME, read_checkpoint
from gofish_env.learn.config import Config
from gofish_env.learn.curve import CurvePoint, deals_seed
from gofish_env.learn.ppo import Hardware, Trainer
from gofish_env.learn.progress import Status, Watcher
from gofish_env.learn.settings import Given
from gofish_env.storage.formats import reading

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
        self.curve, self.seconds = list[CurvePoint](), 0.0
        saved = read_checkpoint(folder, config) if folder else None
        with self._in_torch():
            self.trainer = Trainer(config, given, folder, saved, hardware)
            if folder and saved:
                self._restore(saved, folder)

    def train(
        self, watcher: Watcher, note: Callable[[dict[str, float]], object] | None = None
    ) -> Any:
        """Returns the policy. `note` gets the figures to log, at first and after each update."""
        trainer, opponent = self.trainer, self.config.curve_opponent
        figures, rate, took = dict[str, float](), 0.0, list[float]()
        with self._in_torch():
            while True:
                logged = self._extend_curve() | {f"train/{k}": v for k, v in figures.items()}
                if note:
                    note(logged)
                share = self.curve[-1].win_share
                watcher(Status(trainer.done, trainer.total, rate, share, opponent))
                if trainer.done >= trainer.total:
                    return trainer.policy()
                before, started = trainer.done, time.perf_counter()
                figures = trainer.update()
                took.append(time.perf_counter() - started)
                self.seconds += took[-1]
                rate = (trainer.done - before) / took[-1]
                if len(took) == 2 and (start_up := took[0] - took[1]) > 0:  # The first may compile.
                    self.seconds -= start_up
                    if (last := self.curve[-1]).steps == before:
                        self.curve[-1] = last._replace(seconds=last.seconds - start_up)

    def state(self) -> dict[str, Any]:
        """A copy, since Ctrl-C may come in the middle of the next update."""
        own = {"config": asdict(self.config), "curve": list(map(list, self.curve))}
        return self.trainer.state() | own | {"seconds": self.seconds}

    def _restore(self, saved: dict[str, Any], folder: Path) -> None:
        with reading(folder / FILE_NAME, "checkpoint"):
            self.curve = [CurvePoint(*point) for point in saved["curve"]]
            self.seconds = saved["seconds"]
            try:
                self.trainer.restore(saved)
            except RuntimeError as error:
                raise ValueError(f"it does not fit the network: {error}") from None
        if "probe" in saved and not np.allclose(
            self.trainer.policy().probe(), saved["probe"], 1e-4, 1e-4, equal_nan=True
        ):
            raise ValueError(
                f"the network {self.config.network} no longer computes what it did when {folder} "
                "was trained; undo the edit to its code, or start a new run"
            )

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
