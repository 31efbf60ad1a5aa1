"""A training run: the trainer's updates, with a learning curve and checkpoints between them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import torch

from gofish_env.arena.evaluation import evaluate
from gofish_env.core.formats import reading
from gofish_env.core.policies.loading import load_policy
from gofish_env.core.policies.policy import Policy
from gofish_env.core.rules import describe_rules
from gofish_env.learn.checkpoint import FILE_NAME, Checkpoint, read_checkpoint
from gofish_env.learn.config import Config
from gofish_env.learn.curve import YARDSTICK, CurvePoint
from gofish_env.learn.ppo import Trainer
from gofish_env.learn.progress import Status, Watcher
from gofish_env.learn.start import starting_weights
from gofish_env.nets.runner import SavedNetwork

if TYPE_CHECKING:  # It imports SB3 and TensorBoard, which a run that saves nothing does not need.
    from gofish_env.learn.recorder import Recorder

CURVE_POINTS, CURVE_GAMES = 20, 500


class Run:
    """It picks up from the checkpoint in `resumed`, if there is one.

    Its curve is the win share against the `yardstick`.
    """

    def __init__(
        self,
        config: Config,
        given: Mapping[str, Policy],
        resumed: Path | None = None,
        threads: int = 1,
        device: str = "cpu",
        yardstick: Policy | str = YARDSTICK,
    ) -> None:
        self.config, self._threads, self._yardstick = config, threads, load_policy(yardstick)
        saved = read_checkpoint(resumed, config) if resumed else None
        if saved and saved.steps > config.steps:
            raise ValueError(f"{resumed} has made {saved.steps:,} steps, so it cannot stop sooner")
        with self._on_its_threads():
            weights = saved.weights if saved else starting_weights(config)
            done = saved.steps if saved else 0
            self.trainer = Trainer(config, given, weights, done, threads, device)
        self.curve = saved.curve if saved else []
        if resumed and saved:
            self._restore(resumed, saved)

    def train(self, watcher: Watcher, recorder: "Recorder | None" = None) -> SavedNetwork:
        """With no recorder, nothing is saved."""
        trainer, losses = self.trainer, dict[str, float]()
        with self._on_its_threads(), recorder or nullcontext():
            while True:
                figures = self._extend_curve() | {f"train/{k}": v for k, v in losses.items()}
                if recorder:
                    recorder.note(self._checkpoint(), figures)
                share = self.curve[-1].win_share
                watcher(Status(trainer.done, trainer.total, share, self._yardstick.name))
                if trainer.done >= trainer.total:
                    break
                losses = trainer.update()
        policy = trainer.policy()
        if recorder:
            recorder.save_agent(policy, trainer.done)
        return policy

    @contextmanager
    def _on_its_threads(self) -> Iterator[None]:
        """torch's own threads help only a network with attention, which learns in torch."""
        before = torch.get_num_threads()
        torch.set_num_threads(self._threads if self.config.attention else 1)
        try:
            with torch.enable_grad():
                yield
        finally:
            torch.set_num_threads(before)

    def _extend_curve(self) -> dict[str, float]:
        steps, total = self.trainer.done, self.trainer.total
        if (
            self.curve
            and steps * CURVE_POINTS // total <= self.curve[-1].steps * CURVE_POINTS // total
        ):
            return {}
        seed = len(self.curve) + 10**9  # Deals that no final results are likely to use.
        policy, rules = self.trainer.policy(), self.config.tables[0].rules
        result = evaluate(policy, self._yardstick, None, CURVE_GAMES, seed, rules=rules)
        self.curve.append(CurvePoint(steps, result.win_share, *result.interval))
        return {f"eval/win_share_v_{self._yardstick.name}": result.win_share}

    def _checkpoint(self) -> Checkpoint:
        """A copy, since Ctrl-C may come in the middle of the next update."""
        trainer = self.trainer
        networks = trainer.policy(), *trainer.opponents.snapshots
        weights, *snapshots = (trainer.design.flatten(each.weights) for each in networks)
        optimizer, curve = trainer.optimizer.state(), self.curve.copy()
        return Checkpoint(self.config, trainer.done, weights, optimizer, snapshots, curve)

    def _restore(self, folder: Path, saved: Checkpoint) -> None:
        trainer, rules = self.trainer, self.trainer.policy().training_rules
        # A checkpoint of version 1 has no config, but a finished run's agent knows its rules.
        for name in ("policy.npz", "model.zip") if saved.config is None else ():
            trained_on = (folder / name).is_file() and load_policy(folder / name).training_rules
            if trained_on and trained_on != rules:
                raise ValueError(
                    f"{folder} was trained on {describe_rules(trained_on)}, but its settings.json "
                    "now says otherwise; put that back, or start a new run with --start-from"
                )
        with reading(folder / FILE_NAME, "checkpoint"):
            trainer.optimizer.restore(saved.optimizer)
        trainer.opponents.snapshots[:] = [
            SavedNetwork("snapshot", trainer.design, trainer.design.unflatten(each), rules)
            for each in saved.snapshots
        ]
