"""A training run and its folder. Every file is replaced whole, so a kill at any moment is safe."""

import copy
import io
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import torch
from stable_baselines3.common.logger import configure

from gofish_env.arena.evaluation import evaluate
from gofish_env.files import replacing
from gofish_env.formats import Count, Format, reading
from gofish_env.learn.curve import CurvePoint, write_curve
from gofish_env.learn.pool import MAX_SNAPSHOTS, Pool
from gofish_env.learn.ppo import Trainer
from gofish_env.learn.settings import SELF, Settings
from gofish_env.nets.runner import NumpyNetwork
from gofish_env.policies.loading import checked_for, load_policy

CHECKPOINT_SECONDS = 10
CURVE_POINTS, CURVE_GAMES = 20, 500
YARDSTICK = "memory"


class _Checkpoint(TypedDict):
    steps: Count
    policy: dict[str, Any]
    optimizer: dict[str, Any]
    snapshots: list[dict[str, Any]]
    curve: list[CurvePoint]


CHECKPOINT = Format("checkpoint", 1, _Checkpoint)


class Run:
    """Picks up from the folder's checkpoint, if there is one."""

    def __init__(self, folder: Path, settings: Settings) -> None:
        self.folder, self.settings = folder, settings
        self.checkpoint = folder / "checkpoint.pt"
        names = [name for name in settings.opponents if name != SELF]
        fixed = [load_policy(name, observation=settings.observation) for name in names]
        self.self_play = SELF in settings.opponents
        mixed = self.self_play or len(fixed) > 1
        self.pool = Pool([checked_for(policy, settings.rules) for policy in fixed] if mixed else [])
        self.curve: list[CurvePoint] = []
        saved = self._read_checkpoint()
        self.trainer = Trainer(
            settings.rules,
            self.pool if mixed else fixed[0],
            settings.steps,
            settings.seed,
            settings.observation,
            done=saved["steps"] if saved else 0,
        )
        if saved:
            self._restore(saved)
        self._at_rest: dict[str, Any] | None = None
        self._saved_at = time.monotonic()

    def train(self, progress: Callable[[int, int], object]) -> NumpyNetwork:
        model = self.trainer.model
        self.settings.save(self.folder)
        model.set_logger(configure(str(self.folder / "tensorboard"), ["tensorboard"]))

        def between_updates(steps: int) -> None:
            self._take_stock(steps)
            progress(steps, self.trainer.steps)

        try:
            # SB3 deals the first games, in which an opponent may move, before it calls back.
            between_updates(model.num_timesteps)
            self.trainer.learn(between_updates)
        finally:
            self._write_checkpoint()
            model.logger.close()
        with replacing(self.folder / "model.zip") as file:
            model.save(archive := io.BytesIO())
            file.write(archive.getvalue())
        policy = self.trainer.network.as_policy(str(self.folder / "policy.npz"))
        policy.save(self.folder / "policy.npz")
        return policy

    def _take_stock(self, steps: int) -> None:
        network, policy, total = self.trainer.network, self.trainer.model.policy, self.trainer.steps
        if self.self_play and steps * MAX_SNAPSHOTS >= len(self.pool.snapshots) * total:
            self.pool.add(network.as_policy("snapshot"))
        self.pool.draw(np.random.default_rng([self.settings.seed, steps]))
        if not self.curve or (
            steps * CURVE_POINTS // total > self.curve[-1].steps * CURVE_POINTS // total
        ):
            seed = len(self.curve) + 10**9  # Deals that no final results are likely to use.
            result = evaluate(network.as_policy(), YARDSTICK, games=CURVE_GAMES, seed=seed)
            self.curve.append(CurvePoint(steps, result.win_share, *result.interval))
            self.trainer.model.logger.record(f"eval/win_share_v_{YARDSTICK}", result.win_share)
        # Ctrl-C may come in the middle of an update, so what it saves is this copy.
        self._at_rest = {
            "steps": steps,
            "policy": copy.deepcopy(policy.state_dict()),
            "optimizer": copy.deepcopy(policy.optimizer.state_dict()),
            "snapshots": [_tensors(snapshot) for snapshot in self.pool.snapshots],
            "curve": [list(point) for point in self.curve],
        }
        if time.monotonic() - self._saved_at > CHECKPOINT_SECONDS:
            self._write_checkpoint()

    def _write_checkpoint(self) -> None:
        if self._at_rest:
            with replacing(self.checkpoint) as file:
                torch.save(CHECKPOINT.stamped(self._at_rest), file)
            write_curve(self.folder, self.curve, YARDSTICK, self.settings.rules.num_players)
        self._saved_at = time.monotonic()

    def _read_checkpoint(self) -> _Checkpoint | None:
        if not self.checkpoint.exists():
            return None
        with reading(self.checkpoint, "checkpoint"):
            try:
                saved = torch.load(self.checkpoint, weights_only=True)
            except Exception as error:
                raise ValueError(f"it is damaged ({type(error).__name__})") from None
            return CHECKPOINT.convert(saved)

    def _restore(self, saved: _Checkpoint) -> None:
        policy, blank = self.trainer.model.policy, self.trainer.network.as_policy()
        try:
            policy.load_state_dict(saved["policy"])
        except RuntimeError:
            raise ValueError(f"{self.checkpoint} does not belong to this run's settings") from None
        policy.optimizer.load_state_dict(saved["optimizer"])
        self.curve = saved["curve"]
        for tensors in saved["snapshots"]:
            weights = {name: tensor.numpy() for name, tensor in tensors.items()}
            self.pool.add(NumpyNetwork("snapshot", blank.design, weights, self.settings.rules))


def _tensors(snapshot: Any) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(array) for name, array in snapshot.weights.items()}
