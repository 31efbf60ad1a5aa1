"""Training a game's built-in network, or a subclass that only adds heads to it.

On a CPU it plays on the compiled path. With PPO's own loss and no head, it also learns there.
"""

from collections.abc import Hashable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from gofish_env.engine.rules import BaseRules
from gofish_env.jit.records import Array
from gofish_env.learn.config import SIZES, Config
from gofish_env.learn.learner import Gradient, Learner, Minibatch, State
from gofish_env.learn.network import RankSharedNetwork
from gofish_env.learn.rollouts import Actor
from gofish_env.nets.gradient import SUMS, Moves, weight_gradients
from gofish_env.nets.passes import forward_groups
from gofish_env.nets.program import Program, aligned, program_for
from gofish_env.nets.runner import SavedNetwork, saved_network

_COLUMNS = "observation", "action_mask", "action", "log_prob", "advantage", "returns"
_MOVES_A_SUM = 516  # Gradients are added up in parts of this size, which keeps rounding small.


class BuiltInLearner(Learner):
    module: RankSharedNetwork

    def __init__(self, module: RankSharedNetwork, config: Config, loss: Any, device: str) -> None:
        self.design, module.rules = module.design, config.rules
        self._plays_compiled = device == "cpu" and not self.design.attention
        self._learns_compiled = self._plays_compiled and not (config.network or config.loss)
        super().__init__(module, config, loss, device)

    def actor(self, rules: BaseRules) -> Actor:
        self.module.rules = rules
        in_torch = super().actor(rules)
        if not self._plays_compiled:
            return in_torch
        program = self._program(rules)
        layers = torch.nn.utils.parameters_to_vector(self.module.layers.parameters())
        packed = program.packed(layers.detach().numpy())

        def forward(seen: Array, masks: Array, memories: Array) -> tuple[Array, Array, Array]:
            logits, values = np.empty(masks.shape, np.float32), np.empty(len(seen), np.float32)
            forward_groups(program.layout, program.forward, packed, seen, logits, values)
            return logits, values, memories

        return Actor(forward, in_torch.critic)

    def gradient(self, minibatch: Minibatch) -> Gradient:
        settings = minibatch.settings
        self.module.rules = settings["rules"]
        if not self._learns_compiled:
            return super().gradient(minibatch)
        program, moves = self._program(settings["rules"]), minibatch.rollout.rows(minibatch.chosen)
        packed = program.packed(self.weights.numpy())
        network = program.layout, program.forward, program.backward, packed
        weights = settings["clip"], settings["entropy_weight"], settings["value_weight"]
        total, part, sums = np.zeros_like(packed), aligned(len(packed)), np.zeros(len(SUMS))
        for start in range(0, len(minibatch.chosen), _MOVES_A_SUM):
            columns = Moves(*(moves[name][start : start + _MOVES_A_SUM] for name in _COLUMNS))
            part.fill(0)
            weight_gradients(*network, *columns, *weights, part, sums)
            total += part
        figures = {f"train/{name}": float(value) for name, value in zip(SUMS, sums, strict=True)}
        flat = torch.from_numpy(total[program.gradient_places])
        return Gradient(flat, len(minibatch.chosen), figures)

    def policy(self, state: State, name: str) -> SavedNetwork:
        """One that spans tables is marked as fit for any."""
        weights = {key: state[f"layers.{key}"].numpy() for key in self.design.shapes()}
        rules = {table.rules for table in self.config.tables}
        at_every_table = set.intersection(*(set(each.restrictions().items()) for each in rules))
        own, restrictions = rules.pop() if len(rules) == 1 else None, dict(sorted(at_every_table))
        return SavedNetwork(name, self.design, weights, own, "sampled", restrictions)

    def check_state_is_whole(self) -> None:
        self.module.rules = self.config.rules
        super().check_state_is_whole()

    def _muon_group(self, name: str, rows: int, columns: int) -> Hashable:
        if not name.startswith("layers."):
            return super()._muon_group(name, rows, columns)
        return "layers" if 1 < min(rows, columns) <= self.design.width else None

    def _program(self, rules: BaseRules) -> Program:
        return program_for(self.design, rules, self.design.group, learning=True)


def take_layers(network: RankSharedNetwork, source: Path | str, rules: BaseRules) -> None:
    """Start from a saved network. If that read "tracked", the inputs of "summary" get no weight."""
    saved = saved_network(source, rules)
    for name in "encoding", *SIZES:
        theirs, ours = getattr(saved.design, name), getattr(network.design, name)
        if theirs != ours and (theirs, ours) != ("tracked", "summary"):
            raise ValueError(f"{saved.name} has {name} {theirs}, so it cannot go on with {ours}")
    for name, weights in network.layers.state_dict().items():
        weights.zero_()[..., : saved.weights[name].shape[-1]] = torch.tensor(saved.weights[name])
