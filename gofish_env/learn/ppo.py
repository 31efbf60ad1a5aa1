"""The trainer: PPO for any network, at any tables, against any mix of opponents."""

from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor

from gofish_env.jit.records import Array
from gofish_env.learn.config import FEWEST_STEPS, Config, TableConfig
from gofish_env.learn.distributed import ALONE, Processes
from gofish_env.learn.faults import DIVERGED, blaming
from gofish_env.learn.inputs import start_source
from gofish_env.learn.learner import Gradient, State
from gofish_env.learn.learner_factory import make_learner
from gofish_env.learn.objective import Minibatch
from gofish_env.learn.opponents import SNAPSHOTS, Opponents
from gofish_env.learn.optimizer import Optimizer
from gofish_env.learn.probes import probe_reward
from gofish_env.learn.rewards import OwnReward
from gofish_env.learn.rollouts import Rollout, Rollouts, Shape
from gofish_env.learn.settings import Objects, load_code
from gofish_env.policies.global_random import global_random
from gofish_env.storage.run_folder import RunFolder

TABLES_AN_UPDATE = 4  # More would make each table's batch too small to be quick.
# After this many steps in each, a table's games are dealt afresh, so a resume has little to replay.
LONGEST_JOURNAL = 2048

Collected: TypeAlias = list[tuple[TableConfig, Rollout]]


class Trainer:
    """One process's part of a run. Each plays its share of the games, and all have one network.

    It seeds torch's global generator, from which a module draws its first weights.

    Args:
        config: The settings.
        objects: The Python objects that they name.
        folder: Where the run's copies of its input files are, if anywhere.
        done: The steps of a checkpoint that `restore` will be given. None starts a new run.
        device: The torch device to learn on.
        processes: This process's place among those of the run.
    """

    def __init__(
        self,
        config: Config,
        objects: Objects,
        folder: RunFolder | None = None,
        done: int | None = None,
        device: str = "cpu",
        processes: Processes = ALONE,
    ) -> None:
        self.config, self.done, self._processes = config, done or 0, processes
        self.opponents = Opponents(config, objects, folder)
        stream = (processes.rank,) if processes.rank else ()
        seeds = np.random.SeedSequence([config.seed, self.done], spawn_key=stream)
        self._random = np.random.default_rng(seeds)

        torch.manual_seed(config.seed)
        start = start_source(config, folder) if config.start_from and done is None else None
        weights_seed = 0 if config.network else self._draw_seed()
        self.learner = make_learner(config, objects, start, weights_seed, device)
        matrices = self.learner.matrices() if config.optimizer == "muon" else []
        self.optimizer = Optimizer(self.learner.weights, matrices, config.max_grad_norm)
        self._reward, self._reward_probe = None, {}
        if config.reward_function:
            function = load_code("reward_function", config, objects)
            self._reward = OwnReward(function, config.reward_function)
            self._reward_probe = {"reward": probe_reward(self._reward, config)}
        self.probe(self.learner.state())
        self._share_weights()

        self._tables_an_update, self._shape = self._plan_rollouts()
        games = self._shape.games * self._tables_an_update * processes.size
        self._steps_an_update = self._shape.horizon * games
        self.total: int = config.steps - (config.steps - self.done) % self._steps_an_update
        self._rollouts: dict[int, Rollouts] = {}
        self._snapshots: list[State] = []

    def policy(self, name: str = "network") -> Any:
        """A copy of the network as it is now."""
        return self.learner.policy(self.learner.state(), name)

    def probe(self, weights: State) -> dict[str, Array]:
        """What each part of the user's code computes on fixed moves, with these weights."""
        has_code = self.config.network or self.config.loss
        return self._reward_probe | (self.learner.probe(weights) if has_code else {})

    def state(self) -> dict[str, Any]:
        """A copy, with every process's games, in plain values, arrays and tensors."""
        own = {
            "random": self._random.bit_generator.state,
            "games": {number: each.state() for number, each in self._rollouts.items()},
        }
        return {
            "steps": self.done,
            "weights": self.learner.state(),
            "optimizer": self.optimizer.state(),
            "snapshots": self._snapshots[:],
            "shape": tuple(self._shape[:3]),
            "processes": self._processes.gather(own),
        }

    def restore(self, saved: dict[str, Any]) -> None:
        """With another number of processes, or rollouts of another size, games are dealt afresh."""
        self.learner.restore(saved["weights"])
        self.optimizer.restore(saved["optimizer"])
        for weights in saved["snapshots"]:
            self._add_snapshot(weights)
        if len(saved["processes"]) == self._processes.size and saved["shape"] == self._shape[:3]:
            own = saved["processes"][self._processes.rank]
            self._random.bit_generator.state = own["random"]
            for number, games in own["games"].items():
                self._deal(number, games["seed"], snapshots=games["journal"][0][0]).restore(games)

    def update(self) -> dict[str, float]:
        """Play one rollout, and learn from it. Returns the figures to log."""
        config = self.config
        has_code = config.network or config.loss or config.reward_function
        seed = hash((config.seed, self.done)) + self._processes.rank
        with (
            global_random(seed) if has_code else nullcontext(),
            blaming(f"training stops after step {self.done:,}"),
        ):
            if has_code:
                torch.cuda.manual_seed_all(seed)
            return self.learn(self.play())

    def play(self) -> Collected:
        if self.opponents.has_past and self.done * SNAPSHOTS >= len(self._snapshots) * self.total:
            self._add_snapshot(self.learner.state())
        collected, snapshots = [], len(self._snapshots)
        for number in self._draw_tables():
            table, games = self.config.tables[number], self._rollouts.get(number)
            if games is None or len(games.journal) * self._shape.horizon >= LONGEST_JOURNAL:
                games = self._deal(number, self._draw_seed(), snapshots)
            collected.append((table, games.collect(self.learner.actor(table.rules), snapshots)))
        return collected

    def learn(self, collected: Collected) -> dict[str, float]:
        figures = _normalise_advantages([rollout for _, rollout in collected])
        learning_rate = self.config.learning_rate * (1 - self.done / self.total)
        sums, moves = Counter[str](), 0
        for minibatches in self._minibatches(collected):
            gradients = list(map(self.learner.gradient, minibatches))
            if (mean := self._mean_gradient(gradients)) is not None:
                self.optimizer.step(mean, learning_rate)
            for gradient in gradients:
                sums.update(gradient.figures)
                moves += gradient.moves
        if self.config.network:
            self._update_statistics(*collected[0])
        self._share_weights()
        self.done += self._steps_an_update
        return figures | {name: total / moves for name, total in sums.items()}

    def _plan_rollouts(self) -> tuple[int, Shape]:
        """How many tables an update plays, and this process's rollout at each."""
        config, processes = self.config, self._processes.size
        room = config.steps  # A run that is shorter than one rollout makes a smaller one.
        if room < config.num_games * config.horizon and room - self.done >= FEWEST_STEPS:
            room -= self.done
        horizon = min(config.horizon, room // 2)
        games = min(config.num_games, room // horizon) // processes
        if not games:
            raise ValueError(f"{processes} processes need a game each; raise num_games and steps")
        tables = min(len(config.tables), TABLES_AN_UPDATE, games)
        hidden = bool(config.loss) or self.learner.has_critic
        return tables, Shape(horizon, games // tables, self.learner.memory_size, hidden)

    def _minibatches(self, collected: Collected) -> Iterator[list[Minibatch]]:
        """For each gradient step, a part of every table's rollout."""
        choices = [self._choices(rollout) for _, rollout in collected]
        for _ in range(self.config.epochs):
            shuffled = map(self._random.permutation, choices)
            splits = [np.array_split(each, self.config.minibatches) for each in shuffled]
            for parts in zip(*splits, strict=True):
                yield [
                    Minibatch(rollout, part, self._loss_settings(table))
                    for (table, rollout), part in zip(collected, parts, strict=True)
                    if len(part)
                ]

    def _choices(self, rollout: Rollout) -> Array:
        """The moves to learn from, or for a recurrent network, the games that have any."""
        usable = rollout.usable
        return np.flatnonzero(usable.any(axis=0) if self.learner.memory_size else usable)

    def _loss_settings(self, table: TableConfig) -> dict[str, Any]:
        config, progress = self.config, self.done / self.total
        entropy = config.final_entropy + (1 - progress) * (config.entropy - config.final_entropy)
        return {
            "rules": table.rules,
            "progress": progress,
            "clip": config.clip,
            "entropy_weight": entropy * table.entropy_scale,
            "value_weight": config.value_weight,
        }

    def _mean_gradient(self, gradients: list[Gradient]) -> Tensor | None:
        """Over the moves of every table and every process. None if there are no moves."""
        weights = self.learner.weights
        total = weights.new_zeros(len(weights) + 1)  # The last number counts the moves.
        for gradient in gradients:
            total[:-1] += gradient.flat
            total[-1] += gradient.moves
        total = self._processes.sum(total)
        if not total.sum().isfinite():
            parameters = self.learner.parameters
            parts = total[:-1].split([each.numel() for each in parameters.values()])
            names = (
                x for x, part in zip(parameters, parts, strict=True) if not part.sum().isfinite()
            )
            raise ValueError(
                f"there is a NaN or an infinity in the gradient of {', '.join(names)}; {DIVERGED}"
            )
        return total[:-1] / moves if (moves := total[-1].item()) else None

    def _update_statistics(self, table: TableConfig, rollout: Rollout) -> None:
        """On as many moves as a minibatch has, but at least the two that batch norm needs."""
        choices = self._choices(rollout)
        if len(choices) > 1:
            chosen = choices[:: min(self.config.minibatches, len(choices) // 2)]
            self.learner.update_statistics(Minibatch(rollout, chosen, self._loss_settings(table)))

    def _share_weights(self) -> None:
        """Buffers differ between processes, and so may the rounding of different machines."""
        if self._processes.size > 1 and (self.config.network or self.config.loss):
            self.learner.restore(self._processes.broadcast(self.learner.state()))
        else:
            self.learner.weights.copy_(self._processes.broadcast(self.learner.weights))

    def _draw_tables(self) -> list[int]:
        """Evenly spaced along their weights, so that each gets its share with little noise."""
        count, ends = self._tables_an_update, np.cumsum([x.weight for x in self.config.tables])
        picks = (self._random.random() + np.arange(count)) / count * ends[-1]
        return list(map(int, np.searchsorted(ends[:-1], picks, side="right")))

    def _deal(self, number: int, seed: int, snapshots: int) -> Rollouts:
        table = self.config.tables[number]
        self._rollouts[number] = Rollouts(
            self.config, table, self.opponents, self._shape, seed, snapshots, self._reward
        )
        return self._rollouts[number]

    def _add_snapshot(self, weights: State) -> None:
        self._snapshots.append(weights)
        self.opponents.snapshots.append(self.learner.policy(weights, "snapshot"))

    def _draw_seed(self) -> int:
        return int(self._random.integers(2**63))


def _normalise_advantages(rollouts: list[Rollout]) -> dict[str, float]:
    """Do so in place, over all the tables. Returns the figure to log."""
    advantages = np.concatenate([each.moves["advantage"][each.usable] for each in rollouts])
    returns = np.concatenate([each.moves["returns"][each.usable] for each in rollouts])
    if len(advantages) < 2:
        return {}
    for each in rollouts:
        each.moves["advantage"] -= advantages.mean()
        each.moves["advantage"] /= advantages.std() + 1e-8
    return {"train/explained_variance": 1 - float(advantages.var() / (returns.var() + 1e-12))}
