"""The trainer: PPO for any network, at any tables, against any mix of opponents."""

from collections.abc import Iterator
from functools import reduce
from operator import add
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import torch

from gofish_env.errors import PolicyError
from gofish_env.jit.records import Array
from gofish_env.learn.config import FEWEST_STEPS, Config, TableConfig
from gofish_env.learn.folders import STARTED_FROM, source_of
from gofish_env.learn.learners import DIVERGED, Batch, CompiledLearner, DesignLearner, Weights
from gofish_env.learn.modules import ModuleLearner, described
from gofish_env.learn.opponents import SNAPSHOTS, Opponents
from gofish_env.learn.optimizer import Optimizer
from gofish_env.learn.rollouts import Forward, Rollout, Rollouts
from gofish_env.learn.settings import Given
from gofish_env.nets.gradient import SUMS

TABLES_AN_UPDATE = 4  # More would make each table's batch too small to be quick.
# After this many steps in each, a table's games are dealt afresh, so a resume has little to replay.
LONGEST_JOURNAL = 2048

Collected: TypeAlias = list[tuple[TableConfig, Rollout]]


class Hardware(NamedTuple):
    threads: int = 1
    device: str = "cpu"


class Trainer:
    """It goes on from a `saved` state, if any, and reads the copies of files that `folder` has.

    It seeds torch's global generator, which a module may draw from.
    """

    def __init__(
        self,
        config: Config,
        given: Given,
        folder: Path | None = None,
        saved: dict[str, Any] | None = None,
        hardware: Hardware = Hardware(),  # noqa: B008
    ) -> None:
        self.config, self.done, self._threads = (
            config,
            saved["steps"] if saved else 0,
            hardware.threads,
        )
        self.opponents = Opponents(config, given, folder)
        self._random = np.random.default_rng([config.seed, self.done])
        self.learner: DesignLearner | ModuleLearner
        if config.network:
            torch.manual_seed(config.seed)
            self.learner = ModuleLearner(config, given, hardware.device)
        elif config.attention or hardware.device != "cpu":
            self.learner = DesignLearner(config, self._seed(), hardware.device)
        else:
            self.learner = CompiledLearner(config, self._seed(), hardware.threads)
        if config.start_from and not saved:
            self.learner.start_from(source_of(config.start_from, STARTED_FROM, config, folder))
        matrices = self.learner.matrices if config.optimizer == "muon" else []
        self.optimizer = Optimizer(self.learner.weights, matrices)
        # A run that is shorter than one rollout makes a smaller one.
        room = config.steps
        if room < config.num_games * config.horizon and room - self.done >= FEWEST_STEPS:
            room -= self.done
        horizon = min(config.horizon, room // 2)
        games = min(config.num_games, room // horizon)
        self._parts = min(len(config.tables), TABLES_AN_UPDATE, games)
        self._shape = horizon, games // self._parts, self.learner.memory_size
        self._steps_an_update = horizon * self._shape[1] * self._parts
        self.total: int = config.steps - (config.steps - self.done) % self._steps_an_update
        self._rollouts: dict[int, Rollouts] = {}
        self._snapshots: list[Weights] = []
        self._step = self.done  # as far as the rollout has come

    def policy(self, name: str = "network") -> Any:
        return self.learner.policy(self.learner.state(), name)

    def state(self) -> dict[str, Any]:
        """A copy, in plain values and arrays."""
        return {
            "steps": self.done,
            "weights": self.learner.state(),
            "optimizer": self.optimizer.state(),
            "snapshots": self._snapshots[:],
            "random": self._random.bit_generator.state,
            "shape": self._shape,
            "games": {number: each.state() for number, each in self._rollouts.items()},
        }

    def restore(self, saved: dict[str, Any]) -> None:
        self.learner.restore(saved["weights"])
        self.optimizer.restore(saved["optimizer"])
        for weights in saved["snapshots"]:
            self._add_snapshot(weights)
        if saved.get("shape") == self._shape:  # Otherwise it goes on with new deals.
            self._random.bit_generator.state = saved["random"]
            for number, games in saved["games"].items():
                self._deal(number, games["seed"], games["journal"][0][0]).restore(games)

    def update(self) -> dict[str, float]:
        """Play one rollout, and learn from it. Returns the figures to log."""
        torch.manual_seed(hash((self.config.seed, self.done)))
        try:
            return self.learn(self.play())
        except PolicyError:
            raise
        except Exception as error:
            name = f"the network {self.config.network or ''}".strip()
            raise ValueError(f"{name} fails at step {self._step:,}: {described(error)}") from error

    def play(self) -> Collected:
        if self.opponents.has_past and self.done * SNAPSHOTS >= len(self._snapshots) * self.total:
            self._add_snapshot(self.learner.state())
        collected, snapshots = [], len(self._snapshots)
        for number in self._draw_tables():
            table, games = self.config.tables[number], self._rollouts.get(number)
            if games is None or len(games.journal) * self._shape[0] >= LONGEST_JOURNAL:
                games = self._deal(number, self._seed(), snapshots)
            forward = self._checked(self.learner.forward(table.rules))
            collected.append((table, games.collect(forward, snapshots)))
        return collected

    def learn(self, collected: Collected) -> dict[str, float]:
        config, left = self.config, 1 - self.done / self.total
        entropy = config.final_entropy + left * (config.entropy - config.final_entropy)
        advantages = np.concatenate([each.moves.advantages[each.usable] for _, each in collected])
        returns = np.concatenate([each.moves.returns[each.usable] for _, each in collected])
        figures, totals = {}, np.zeros(len(SUMS))
        if len(advantages) > 1:
            figures["explained_variance"] = 1 - float(advantages.var() / (returns.var() + 1e-12))
            for _, each in collected:
                each.moves.advantages[:] -= advantages.mean()
                each.moves.advantages[:] /= advantages.std() + 1e-8
        for minibatch in self._minibatches(collected):
            parts = [
                self.learner.gradient(
                    batch, table.rules, config.clip, entropy * table.entropy_scale
                )
                for table, batch in minibatch
            ]
            gradient, sums = (reduce(add, each) for each in zip(*parts, strict=True))
            self._check_gradient(gradient)
            self.optimizer.step(gradient / max(sums[0], 1), config.learning_rate * left)
            totals += sums
        self.done = self._step = self.done + self._steps_an_update
        return figures | dict(zip(SUMS[1:], totals[1:] / max(totals[0], 1), strict=True))

    def _minibatches(self, collected: Collected) -> Iterator[list[tuple[TableConfig, Batch]]]:
        """Each has a part of every table's moves, or for a recurrent network, of its games."""
        recurrent, count = self.learner.memory_size > 0, self.config.minibatches
        units = [
            np.flatnonzero(x.usable.any(axis=0) if recurrent else x.usable) for _, x in collected
        ]
        for _ in range(self.config.epochs):
            orders = [np.array_split(self._random.permutation(each), count) for each in units]
            for parts in zip(*orders, strict=True):
                minibatch = [
                    (table, rollout.games(part) if recurrent else rollout.rows(part))
                    for (table, rollout), part in zip(collected, parts, strict=True)
                    if len(part)
                ]
                if minibatch:
                    yield minibatch

    def _checked(self, forward: Forward) -> Forward:
        def checked(seen: Array, masks: Array, memories: Array) -> tuple[Array, Array, Array]:
            logits, values, memories = forward(seen, masks, memories)
            legal = np.isfinite(logits) | (masks == 0)
            finite = {"logits": legal, "value": np.isfinite(values), "state": np.isfinite(memories)}
            for name in (name for name, each in finite.items() if not each.all()):
                raise ValueError(f"there is a NaN or an infinity in its {name}; {DIVERGED}")
            self._step += len(seen)
            return logits, values, memories

        return checked

    def _check_gradient(self, gradient: Any) -> None:
        if not gradient.sum().isfinite():
            sizes = [each.numel() for each in self.learner.parameters.values()]
            parts = zip(self.learner.parameters, gradient.split(sizes), strict=True)
            names = ", ".join(name for name, part in parts if not part.sum().isfinite())
            raise ValueError(
                f"there is a NaN or an infinity in the gradient of {names}; {DIVERGED}"
            )

    def _draw_tables(self) -> list[int]:
        """Evenly spaced along their weights, so that each gets its share with little noise."""
        ends = np.cumsum([table.weight for table in self.config.tables])
        picks = (self._random.random() + np.arange(self._parts)) / self._parts * ends[-1]
        return list(map(int, np.searchsorted(ends[:-1], picks, side="right")))

    def _deal(self, number: int, seed: int, snapshots: int) -> Rollouts:
        table = self.config.tables[number]
        self._rollouts[number] = Rollouts(
            self.config, table, self.opponents, self._shape, seed, snapshots, self._threads
        )
        return self._rollouts[number]

    def _add_snapshot(self, weights: Weights) -> None:
        self._snapshots.append(weights)
        self.opponents.snapshots.append(self.learner.policy(weights, "snapshot"))

    def _seed(self) -> int:
        return int(self._random.integers(2**63))
