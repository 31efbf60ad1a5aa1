"""Trained networks as policies."""

import copy
from abc import abstractmethod
from collections.abc import Mapping
from typing import Self

import numpy as np

from gofish_env.files import PathLike
from gofish_env.game.rules import Rules
from gofish_env.game.state import Array
from gofish_env.nets.architecture import Design, forward, numpy_backend, numpy_softmax
from gofish_env.nets.policy_file import read_policy, write_policy
from gofish_env.policies.policy import Policy
from gofish_env.policies.turns import Turns, replaces_illegal

_TOKENS_AT_ONCE = 4096  # Larger slices fall out of the processor's cache, and run slower.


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
        chances: Array = numpy_softmax(logits)
        if self.action_selection == "sampled":
            return chances
        # Ranks that look alike tie, and always taking the lowest would give that away.
        best = chances >= chances.max(axis=1, keepdims=True) * (1 - self.tie)
        return np.asarray(best / best.sum(axis=1, keepdims=True))

    def act(self, turns: Turns) -> Array:
        return turns.sample(self.probabilities(turns))


class NumpyNetwork(Network):
    """The rank-shared network, without torch. `rules` is None if it was trained for every table."""

    def __init__(
        self, name: str, design: Design, weights: Mapping[str, Array], rules: Rules | None
    ) -> None:
        self.name, self.design, self.weights = name, design, dict(weights)
        self.encoding, self.training_rules = design.encoding, rules

    def fingerprint(self) -> object:
        return self.weights

    def logits(self, turns: Turns) -> Array:
        backend, step = numpy_backend(self.weights), _TOKENS_AT_ONCE // turns.rules.num_actions
        parts = []
        for start in range(0, len(turns), step):
            features = self.design.features(np, turns.observation[start:][:step], turns.rules)
            parts.append(forward(self.design, backend, features)[0])
        return np.concatenate(parts)

    def save(self, path: PathLike) -> None:
        write_policy(path, self.design, self.weights, self.training_rules)


def load_network(path: PathLike, name: str) -> NumpyNetwork:
    return NumpyNetwork(name, *read_policy(path))
