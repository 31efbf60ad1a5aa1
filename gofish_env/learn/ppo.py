"""The trainer: PPO for the rank-shared network, at any tables, against any mix of opponents."""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

import numpy as np
import torch

from gofish_env.core.policies.policy import Policy
from gofish_env.jit.records import Array
from gofish_env.learn.backends import Compiled, InTorch
from gofish_env.learn.config import FEWEST_STEPS, Config, TableConfig, design_of
from gofish_env.learn.network import first_weights
from gofish_env.learn.opponents import SNAPSHOTS, Opponents
from gofish_env.learn.optimizer import Optimizer
from gofish_env.learn.rollouts import DIVERGED, Moves, Rollouts
from gofish_env.nets.runner import SavedNetwork

TABLES_AN_UPDATE = 4  # More would make each table's batch too small to be quick.

Played: TypeAlias = list[tuple[TableConfig, Moves]]


class Trainer:
    """It starts from these flat `weights`, or fresh ones, with `done` steps behind it."""

    def __init__(
        self,
        config: Config,
        given: Mapping[str, Policy],
        weights: Array | None = None,
        done: int = 0,
        threads: int = 1,
        device: str = "cpu",
    ) -> None:
        self.config, self.design, self.done = config, design_of(config), done
        self.opponents, self._threads = Opponents(config, given), threads
        # With `done` in the seed, a run that is resumed goes on with new deals.
        self._random = np.random.default_rng([config.seed, done])
        weights = first_weights(self.design, self._seed()) if weights is None else weights
        self.weights = torch.tensor(weights, device=device, requires_grad=True)
        self.optimizer = Optimizer(self.weights, self.design, config.optimizer == "muon")
        is_compiled = self.weights.is_cpu and not config.attention
        network = self.design, self.weights
        self.backend = Compiled(*network, threads) if is_compiled else InTorch(*network)
        # A run that is shorter than one rollout makes a smaller one.
        room = config.steps
        if room < config.num_games * config.horizon and room - done >= FEWEST_STEPS:
            room -= done
        horizon = min(config.horizon, room // 2)
        games = min(config.num_games, room // horizon)
        self._parts = min(len(config.tables), TABLES_AN_UPDATE, games)
        self._shape = horizon, games // self._parts
        self._steps_an_update = horizon * self._shape[1] * self._parts
        self.total = config.steps - (config.steps - done) % self._steps_an_update
        self._rollouts: dict[int, Rollouts] = {}

    def policy(self, name: str = "network") -> SavedNetwork:
        """The network as it is now. One that spans tables is marked as fit for any."""
        rules = {table.rules for table in self.config.tables}
        weights = self.design.unflatten(self.weights.detach().cpu().numpy().copy())
        return SavedNetwork(name, self.design, weights, rules.pop() if len(rules) == 1 else None)

    def update(self) -> dict[str, float]:
        """Play one rollout, and learn from it. Returns the means of the loss's parts."""
        return self.learn(self.play())

    def play(self) -> Played:
        self._take_snapshot()
        tables = [(self.config.tables[n], self._rollouts_at(n)) for n in self._draw_tables()]
        return [(table, games.collect(self.backend.judge(table.rules))) for table, games in tables]

    def learn(self, played: Played) -> dict[str, float]:
        config, left = self.config, 1 - self.done / self.total
        entropy = config.final_entropy + left * (config.entropy - config.final_entropy)
        advantages = np.concatenate([moves.advantages for _, moves in played])
        for _, moves in played if len(advantages) > 1 else ():
            moves.advantages[:] = (moves.advantages - advantages.mean()) / (advantages.std() + 1e-8)
        totals = np.zeros(3)
        for minibatch in self._minibatches(played):
            gradient = torch.zeros_like(self.weights)
            for table, moves in minibatch:
                bonus = entropy * table.entropy_scale
                part, sums = self.backend.gradient(moves, table.rules, config.clip, bonus)
                gradient += part
                totals += sums
            size = sum(len(moves.actions) for _, moves in minibatch)
            self.optimizer.step(gradient / size, config.learning_rate * left)
        if not self.weights.isfinite().all():
            raise ValueError(DIVERGED)
        self.done += self._steps_an_update
        means = (totals / max(config.epochs * len(advantages), 1)).tolist()
        return dict(zip(("policy_gain", "value_loss", "entropy"), means, strict=True))

    def _minibatches(self, played: Played) -> Iterator[Played]:
        """Each has a part of every table's moves."""
        parts = self.config.minibatches
        for _ in range(self.config.epochs):
            orders = [self._random.permutation(len(moves.actions)) for _, moves in played]
            for rows in zip(*(np.array_split(order, parts) for order in orders), strict=True):
                minibatch = [
                    (table, Moves(*(column.take(some, axis=0) for column in moves)))
                    for (table, moves), some in zip(played, rows, strict=True)
                    if len(some)
                ]
                if minibatch:
                    yield minibatch

    def _draw_tables(self) -> list[int]:
        """Evenly spaced along their weights, so that each gets its share with little noise."""
        ends = np.cumsum([table.weight for table in self.config.tables])
        picks = (self._random.random() + np.arange(self._parts)) / self._parts * ends[-1]
        return list(map(int, np.searchsorted(ends[:-1], picks, side="right")))

    def _rollouts_at(self, number: int) -> Rollouts:
        if number not in self._rollouts:
            table = self.config.tables[number]
            seats = self.opponents.players(table), self.opponents.learning_places(table)
            self._rollouts[number] = Rollouts(
                self.config, table.rules, *seats, self._shape, self._seed(), self._threads
            )
        return self._rollouts[number]

    def _take_snapshot(self) -> None:
        snapshots = self.opponents.snapshots
        if self.opponents.has_past and self.done * SNAPSHOTS >= len(snapshots) * self.total:
            snapshots.append(self.policy("snapshot"))
            for number, rollouts in self._rollouts.items():
                rollouts.driver.seat(self.opponents.players(self.config.tables[number]))

    def _seed(self) -> int:
        return int(self._random.integers(2**63))
