"""Trained networks as policies."""

import copy
from abc import abstractmethod
from collections.abc import Mapping
from typing import Self

import numpy as np

from gofish_env.core.errors import PolicyError
from gofish_env.core.files import PathLike
from gofish_env.core.policies.compiled import CompiledPolicy, Move
from gofish_env.core.policies.policy import Policy
from gofish_env.core.policies.turns import Turns, replaces_illegal
from gofish_env.go_fish.network.design import Design
from gofish_env.go_fish.rules import Rules
from gofish_env.jit.records import Array
from gofish_env.nets.passes import GROUP, SAMPLED, forward_groups, network_move
from gofish_env.nets.policy_file import read_policy, write_policy
from gofish_env.nets.program import Program, program_for


class Network(Policy):
    """A policy that scores every action, and then samples or takes the best."""

    action_selection = "sampled"
    learned_with_mask = True
    tie = 1e-4  # Under argmax, chances this near the best, as a part of it, are equal to it.

    @abstractmethod
    def logits(self, turns: Turns) -> Array:
        """[row, action], before the mask."""

    def with_argmax(self) -> Self:
        changed = copy.copy(self)
        changed.action_selection = "argmax"
        return changed

    def probabilities(self, turns: Turns) -> Array:
        logits = self.logits(turns)
        if self.learned_with_mask or not replaces_illegal(turns):
            logits = np.where(turns.action_mask, logits, -np.inf)
        chances: Array = np.exp(logits - logits.max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        if self.action_selection == "sampled":
            return chances
        # Ranks that look alike tie, and always taking the lowest would give that away.
        best = chances >= chances.max(axis=1, keepdims=True) * (1 - self.tie)
        return np.asarray(best / best.sum(axis=1, keepdims=True))

    def act(self, turns: Turns) -> Array:
        return turns.sample(self.probabilities(turns))


class SavedNetwork(Network, CompiledPolicy):
    """The rank-shared network, without torch. `rules` is None if it was trained for every table."""

    def __init__(
        self, name: str, design: Design, weights: Mapping[str, Array], rules: Rules | None
    ) -> None:
        self.name, self.design, self.weights = name, design, dict(weights)
        self.encoding, self.training_rules = design.encoding, rules

    def fingerprint(self) -> object:
        return self.weights

    def move(self, rules: Rules) -> Move:
        program = program_for(self.design, rules, 1)
        tie = SAMPLED if self.action_selection == "sampled" else self.tie
        return network_move(self.encoding, program, self._packed(program), tie)

    def logits(self, turns: Turns) -> Array:
        observations, count = np.ascontiguousarray(turns.observation, np.float32), len(turns)
        program = program_for(self.design, turns.rules, GROUP if count >= GROUP else 1)
        if observations.shape != (count, program.layout["reading"]["size"][0]):
            raise ValueError(f"{self.name} must be given turns in the {self.encoding} encoding")
        logits = np.empty((count, turns.rules.num_actions), np.float32)
        weights, values = self._packed(program), np.empty(count, np.float32)
        forward_groups(program.layout, program.forward, weights, observations, logits, values)
        return logits

    def save(self, path: PathLike) -> None:
        write_policy(path, self.design, self.weights, self.training_rules)

    def _packed(self, program: Program) -> Array:
        vector = self.design.flatten(self.weights)
        if not np.isfinite(vector).all():
            raise PolicyError(
                f"{self.name} has weights that are not finite; has training diverged?"
            )
        return program.packed(vector)


def load_network(path: PathLike, name: str) -> SavedNetwork:
    return SavedNetwork(name, *read_policy(path))
