"""Trained networks as policies."""

import copy
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from gofish_env.engine.definition import definition_named
from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.rules import BaseRules, describe_rules, game_of, resolve_rules
from gofish_env.errors import PolicyError
from gofish_env.jit.records import Array
from gofish_env.nets.design import Design
from gofish_env.nets.passes import SAMPLED, forward_groups, network_move
from gofish_env.nets.policy_file import SavedPolicy, read_policy, write_policy
from gofish_env.nets.program import Program, program_for
from gofish_env.policies.compiled import CompiledPolicy, Move
from gofish_env.policies.fitting import rules_for
from gofish_env.policies.loading import PolicyLike, load_policy
from gofish_env.policies.policy import Policy
from gofish_env.policies.turns import Turns, observations_in, replaces_illegal
from gofish_env.storage.files import PathLike


class Network(Policy):
    """A policy that scores every action, and then samples or takes the best."""

    action_selection: str = "sampled"
    learned_with_mask = True
    tie = 1e-4  # Under argmax, probabilities this near the best, as a part of it, equal it.

    @abstractmethod
    def logits(self, turns: Turns) -> Array:
        """[row, action], before the mask."""

    def values(self, turns: Turns) -> Array:
        """[row] The reward that each mover can expect from here on."""
        raise PolicyError(
            f"{self.name} gives no values; a built-in network does, as does a module from train()"
        )

    def with_argmax(self) -> Self:
        changed = copy.copy(self)
        changed.action_selection = "argmax"
        return changed

    def probabilities(self, turns: Turns) -> Array:
        logits = self.logits(turns)
        if self.learned_with_mask or not replaces_illegal(turns):
            logits = np.where(turns.action_mask, logits, -np.inf)
        if not np.isfinite(top := logits.max(axis=1, keepdims=True)).all():
            raise ValueError("there is a NaN or an infinity in its logits")
        probabilities: Array = np.exp(logits - top)
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        if self.action_selection == "sampled":
            return probabilities
        # Actions that look alike tie, and always taking the lowest would give that away.
        best = probabilities >= probabilities.max(axis=1, keepdims=True) * (1 - self.tie)
        return np.asarray(best / best.sum(axis=1, keepdims=True))

    def act(self, turns: Turns) -> Array:
        return turns.sample(self.probabilities(turns))


def left_to_a_critic(name: str) -> PolicyError:
    return PolicyError(f"{name} has learned no values; train it without a centralised critic")


class SizedNetwork(Network):
    """A network with fixed sizes of input and output, which are those of its `training_rules`."""

    tie = 0.0
    answers_at_once = 256  # Each call has a cost, so the arena gives it many games at a time.

    def check_rules(self, rules: BaseRules) -> None:
        own = self.training_rules
        if spaces_of(self.encoding, rules) != spaces_of(self.encoding, own):
            raise PolicyError(
                f"{self.name} was made for {describe_rules(own)}, and cannot play "
                f"{describe_rules(rules)}, which has other observations or actions"
            )


def spaces_of(encoding: str, rules: BaseRules) -> tuple[tuple[int, ...], int]:
    """The shape of an observation, and the number of actions."""
    return find_encoding(encoding, rules).shape(rules), rules.num_actions


class SavedNetwork(Network, CompiledPolicy):
    """A game's own network, without torch. `rules` is None if it was trained for every table.

    Unless it is given `restrictions`, it has those of its rules, or of the game's usual ones.
    """

    module: Any = None  # from the trainer, the user's subclass with its heads; it does not play

    def __init__(
        self,
        name: str,
        design: Design,
        weights: Mapping[str, Array],
        rules: BaseRules | None,
        action_selection: str = "sampled",
        restrictions: Mapping[str, Any] | None = None,
    ) -> None:
        if restrictions is None:
            restrictions = (rules or resolve_rules({"game": design.game})).restrictions()
        self._restrictions = dict(restrictions)
        self.name, self.design, self._vector = name, design, design.flatten(weights)
        self._vector.flags.writeable = False
        self._packed_weights: dict[tuple[BaseRules, int, bool], Array] = {}  # by program
        self.encoding, self.training_rules = design.encoding, rules
        self.action_selection, self.only_game = action_selection, design.game

    def __getstate__(self) -> dict[str, Any]:
        """A copy of the packed weights would not start on a cache line, and a copy only plays."""
        return vars(self) | {"_packed_weights": {}, "module": None}

    @property
    def weights(self) -> dict[str, Array]:
        """By layer. They cannot be changed."""
        return self.design.unflatten(self._vector)

    @property
    def restrictions(self) -> Mapping[str, Any]:
        return self._restrictions

    def fingerprint(self) -> object:
        return self.design.fingerprint(self.weights)

    def check_rules(self, rules: BaseRules) -> None:
        if game_of(rules) != self.design.game:
            title = definition_named(self.design.game).title
            raise PolicyError(
                f"{self.name} plays {title}, and not {describe_rules(rules)}; give its game's rules"
            )

    def move(self, rules: BaseRules) -> Move:
        rules = rules.restricted(self.restrictions)
        tie = SAMPLED if self.action_selection == "sampled" else self.tie
        encoding = find_encoding(self.encoding, rules)
        return network_move(encoding, rules, *self._program(rules, 1, False), tie)

    def logits(self, turns: Turns) -> Array:
        return self._forward(turns, with_values=False)[0]

    def values(self, turns: Turns) -> Array:
        if not self.weights["value.weight"].any():
            raise left_to_a_critic(self.name)
        return self._forward(turns, with_values=True)[1]

    def save(self, path: PathLike) -> None:
        own = self.training_rules, self.action_selection, self._restrictions
        write_policy(path, SavedPolicy(self.design, self.weights, *own))

    def _forward(self, turns: Turns, with_values: bool) -> tuple[Array, Array]:
        if (seen := observations_in(turns, self.encoding)) is None:
            raise ValueError(f"{self.name} must be given turns in the {self.encoding} encoding")
        observations, count = np.ascontiguousarray(seen, np.float32), len(turns)
        group = self.design.group if count >= self.design.group else 1
        program, weights = self._program(turns.rules, group, with_values)
        logits = np.empty((count, turns.rules.num_actions), np.float32)
        values = np.empty(count, np.float32)
        forward_groups(program.layout, program.forward, weights, observations, logits, values)
        return logits, values

    def _program(self, rules: BaseRules, group: int, with_values: bool) -> tuple[Program, Array]:
        """The program, and the weights as it reads them."""
        program = program_for(self.design, *(key := (rules, group, with_values)))
        if key not in self._packed_weights:
            if not np.isfinite(self._vector).all():
                raise PolicyError(
                    f"{self.name} has weights that are not finite; has training diverged?"
                )
            self._packed_weights[key] = program.packed(self._vector)
        return program, self._packed_weights[key]


def load_network(path: PathLike, name: str) -> SavedNetwork:
    return SavedNetwork(name, *read_policy(path))


def saved_network(policy: PolicyLike, rules: BaseRules | None = None) -> SavedNetwork:
    """With `rules`, it must be for that game, and a bot's name stands for that game's bot."""
    loaded = load_policy(policy)
    loaded = loaded.for_rules(rules or rules_for([loaded], None, None))
    inner = getattr(getattr(loaded, "module", None), "network", None)  # of a `RankSharedPolicy`
    found = inner.as_policy(loaded.name) if hasattr(inner, "as_policy") else loaded  # type: ignore[union-attr]
    if not isinstance(found, SavedNetwork):
        raise PolicyError(f"{loaded.name} is no rank-shared network; give champion or a policy.npz")
    if rules:
        found.check_rules(rules)
    return found
