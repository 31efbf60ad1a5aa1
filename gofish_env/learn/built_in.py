"""Training a game's built-in network, or a subclass that only adds heads to it.

On a CPU it plays on the compiled path. With PPO's own loss it also learns there, and only a critic
that a subclass adds learns in torch.
"""

from collections.abc import Hashable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gofish_env.engine.rules import BaseRules
from gofish_env.jit.records import Array
from gofish_env.learn.config import SIZES, Config
from gofish_env.learn.learner import Gradient, Learner, State
from gofish_env.learn.loss import Batch
from gofish_env.learn.network import RankSharedNetwork
from gofish_env.learn.objective import Minibatch
from gofish_env.learn.rollouts import Actor
from gofish_env.nets.gradient import SUMS, Moves, weight_gradients
from gofish_env.nets.passes import forward_groups
from gofish_env.nets.program import Program, aligned, program_for
from gofish_env.nets.runner import SavedNetwork, saved_network

_COLUMNS = "observation", "action_mask", "action", "log_prob", "advantage", "returns"
_MOVES_A_SUM = 516  # Gradients are added up in parts of this size, which keeps rounding small.
_RICHER_ENCODINGS = ("tracked", "summary"), ("summary", "inferred")


class BuiltInLearner(Learner):
    module: RankSharedNetwork

    def __init__(self, module: RankSharedNetwork, config: Config, loss: Any, device: str) -> None:
        self.design, module.rules = module.design, config.rules
        self._plays_compiled = device == "cpu" and not self.design.attention
        super().__init__(module, config, loss, device)
        layers = [f"layers.{name}" for name in self.design.shapes()]
        # Then the first of `weights` are the design's own vector, and none of them is frozen.
        layers_lead = list(self.parameters)[: len(layers)] == layers
        self._learns_compiled = self._plays_compiled and layers_lead and not config.loss
        if self._learns_compiled and self.has_critic:
            self._objective = self._objective._replace(loss=_critic_loss)

    def actor(self, rules: BaseRules) -> Actor:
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
        if not self._learns_compiled:
            return super().gradient(minibatch)
        flat, figures = self._compiled_gradient(minibatch)
        flat = torch.nn.functional.pad(flat, (0, len(self.weights) - len(flat)))
        if self.has_critic:
            critics = super().gradient(minibatch)
            flat, figures = flat + critics.flat, figures | critics.figures
        return Gradient(flat, len(minibatch.chosen), figures)

    def policy(self, state: State, name: str) -> SavedNetwork:
        """One that spans tables is marked as fit for any."""
        weights = {key: state[f"layers.{key}"].numpy() for key in self.design.shapes()}
        if self.has_critic:  # Its own values were not trained, and zeros tell `values` so.
            weights["value.weight"] = np.zeros_like(weights["value.weight"])
        rules = {table.rules for table in self.config.tables}
        at_every_table = set.intersection(*(set(each.restrictions().items()) for each in rules))
        own, restrictions = rules.pop() if len(rules) == 1 else None, dict(sorted(at_every_table))
        policy = SavedNetwork(name, self.design, weights, own, "sampled", restrictions)
        if self.config.network:
            policy.module = self._rebuilt(state).module
        return policy

    def _compiled_gradient(self, minibatch: Minibatch) -> tuple[Tensor, dict[str, float]]:
        settings = minibatch.settings
        program, moves = self._program(settings["rules"]), minibatch.rollout.rows(minibatch.chosen)
        packed = program.packed(self.weights[: self.design.size].numpy())
        network = program.layout, program.forward, program.backward, packed
        value_weight = 0.0 if self.has_critic else settings["value_weight"]
        weights = settings["clip"], settings["entropy_weight"], value_weight
        total, part, sums = np.zeros_like(packed), aligned(len(packed)), np.zeros(len(SUMS))
        for start in range(0, len(minibatch.chosen), _MOVES_A_SUM):
            columns = Moves(*(moves[name][start : start + _MOVES_A_SUM] for name in _COLUMNS))
            part.fill(0)
            weight_gradients(*network, *columns, *weights, part, sums)
            total += part
        figures = {f"train/{name}": float(value) for name, value in zip(SUMS, sums, strict=True)}
        return torch.from_numpy(total[program.gradient_places]), figures

    def _muon_group(self, name: str, rows: int, columns: int) -> Hashable:
        if not name.startswith("layers."):
            return super()._muon_group(name, rows, columns)
        return "layers" if 1 < min(rows, columns) <= self.design.width else None

    def _program(self, rules: BaseRules) -> Program:
        return program_for(self.design, rules, self.design.group, learning=True)


def _critic_loss(network: Any, batch: Batch) -> Tensor:
    """The part of `ppo_loss` that the compiled path leaves to torch."""
    assert batch.critic is not None
    batch.log["value_loss"] = value_loss = (
        (batch.critic(batch.state) - batch.returns).square().mean()
    )
    return batch.value_weight * value_loss


def take_layers(network: RankSharedNetwork, source: Path | str, rules: BaseRules) -> None:
    """Start from a saved network. It may have read less, and then any new inputs get no weight."""
    saved = saved_network(source, rules)
    for name in "encoding", *SIZES:
        theirs, ours = getattr(saved.design, name), getattr(network.design, name)
        if theirs != ours and (theirs, ours) not in _RICHER_ENCODINGS:
            raise ValueError(f"{saved.name} has {name} {theirs}, so it cannot go on with {ours}")
    for name, weights in network.layers.state_dict().items():
        weights.zero_()[..., : saved.weights[name].shape[-1]] = torch.tensor(saved.weights[name])
