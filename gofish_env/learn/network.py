"""A game's own network as a plain torch module."""

from collections.abc import Mapping
from dataclasses import astuple
from typing import Any, Self

import torch
from torch import Tensor, nn

from gofish_env.engine.encoding import read_observation
from gofish_env.engine.rules import BaseRules, RulesLike, game_of, resolve_rules
from gofish_env.errors import PolicyError
from gofish_env.nets.design import ALL, Design, design_for
from gofish_env.nets.passes import features_of
from gofish_env.nets.runner import SavedNetwork, saved_network
from gofish_env.policies.loading import PolicyLike
from gofish_env.storage.files import PathLike


class RankSharedNetwork(nn.Module):
    """A torch network whose weights are shared across ranks and opponents, so they fit any table.

    It reads plain counts, so do not normalise its observations.

    Args:
        rules: The rules that it reads observations for. With None, every call must name them,
            and a saved policy is marked as fit for any table.
        observation: The encoding that it reads: "tracked", "recent" or "summary".
        width: The size of each rank's embedding, 2 to 1,024.
        depth: How many blocks mix the ranks with the rest of the table, 1 to 16.
        attention: Whether each block also attends across ranks.
        belief: Whether its inputs include an estimate of where the unseen cards are.

    Raises:
        ValueError: If an argument is out of range.
    """

    def __init__(
        self,
        rules: RulesLike | None = "standard",
        *,
        observation: str = "tracked",
        width: int = 48,
        depth: int = 1,
        attention: bool = False,
        belief: bool = True,
    ) -> None:
        super().__init__()
        self.rules = None if rules is None else resolve_rules(rules)
        self._design = design_for(game_of(self.rules), observation, width, depth, attention, belief)
        sizes = self._design.layers().items()
        self.layers = nn.ModuleDict({name: nn.Linear(*size[::-1]) for name, size in sizes})
        initialise(dict(self.layers.named_parameters()))

    @classmethod
    def load(cls, policy: PolicyLike) -> Self:
        """Make a network from a saved one, to train further.

        Args:
            policy: A champion's name, a `policy.npz`, a run's folder, or a policy from those.

        Returns:
            A network with its design, its rules and its weights.

        Raises:
            PolicyError: If it cannot be loaded, or is no rank-shared network.
        """
        saved = saved_network(policy)
        names = "observation", "width", "depth", "attention", "belief"
        options = dict(zip(names, astuple(saved.design), strict=False))
        with torch.random.fork_rng(devices=[]):  # The weights that are drawn are thrown away.
            network = cls({"game": saved.design.game}, **options)
        network.rules = saved.training_rules
        network.layers.load_state_dict({k: torch.tensor(v) for k, v in saved.weights.items()})
        return network

    def forward(self, observation: Tensor, rules: BaseRules | None = None) -> tuple[Tensor, Tensor]:
        """Score each action, and the position.

        Args:
            observation: [..., size], as an environment gives them.
            rules: The rules that they come from, if not the network's own.

        Returns:
            Logits [..., action], to which no mask has been applied, and values [...].

        Raises:
            ValueError: If the observations do not fit the rules.
        """
        rules = rules or self.rules
        if rules is None:
            raise ValueError("this network was made for any table, so each call must give `rules`")
        read_observation(observation, rules, self._design.encoding)  # It checks the shape.
        weights = dict(self.layers.named_parameters())
        flat = observation.reshape(-1, observation.shape[-1])
        logits, values = torch_forward(self._design, weights, flat, rules)
        return logits.reshape(*observation.shape[:-1], -1), values.reshape(observation.shape[:-1])

    def as_policy(self, name: str = "network") -> SavedNetwork:
        """Copy the weights as they are now into a policy, which plays without torch.

        Args:
            name: What results call it.

        Returns:
            The policy.

        Raises:
            PolicyError: If a subclass or a hook has changed what the network computes.
        """
        changed = type(self).forward is not RankSharedNetwork.forward or "forward" in vars(self)
        if changed or any(map(is_hooked, self.modules())):
            raise PolicyError(
                "this network has its own forward() or a hook, which its weights alone do not "
                "hold; score it as a function or a Policy that calls it"
            )
        weights = {
            key: value.cpu().numpy().copy() for key, value in self.layers.state_dict().items()
        }
        return SavedNetwork(name, self._design, weights, self.rules)

    def save(self, path: PathLike) -> None:
        """Save the network for `load_policy`, which needs no torch to read it.

        Args:
            path: The `.npz` file to write. One that is already there is replaced.

        Raises:
            ValueError: If the file cannot be written.
        """
        self.as_policy().save(path)


def is_hooked(module: nn.Module) -> bool:
    return bool(vars(module)["_forward_hooks"] or vars(module)["_forward_pre_hooks"])


def initialise(weights: Mapping[str, Tensor], generator: torch.Generator | None = None) -> None:
    """The policy starts off uniform, and the value at zero."""
    for name, tensor in weights.items():
        if name.endswith("bias"):
            nn.init.zeros_(tensor)
        else:
            gain = 0.01 if name.endswith(("query.weight", "value.weight")) else 1.0
            nn.init.orthogonal_(tensor, gain, generator)


def torch_forward(
    design: Design, weights: Mapping[str, Tensor], observations: Tensor, rules: BaseRules
) -> tuple[Tensor, Tensor]:
    """Logits [game, action] and values [game]."""
    inputs = _features(observations.detach(), design, rules)
    parts, values = design.forward(_Operations(weights), *inputs)
    return torch.cat([part.flatten(1) for part in parts], 1), values.flatten()


class _Features(torch.autograd.Function):
    """The compiled features. As a `Function` they also work under `vmap`, which TorchRL uses."""

    @staticmethod
    def forward(observations: Tensor, design: Design, rules: BaseRules) -> tuple[Tensor, ...]:
        found = features_of(design, rules, observations.float().cpu().contiguous().numpy())
        return tuple(torch.as_tensor(each, device=observations.device) for each in found)

    @staticmethod
    def setup_context(*_: Any) -> None:
        """No gradient flows back to an observation."""

    @staticmethod
    def vmap(_: Any, axes: Any, observations: Tensor, *more: Any) -> tuple[Any, int]:
        batch = observations.movedim(axes[0], 0)
        found = _features(batch.flatten(0, 1), *more)
        return tuple(each.unflatten(0, batch.shape[:2]) for each in found), 0


_features: Any = _Features.apply


class _Operations:
    def __init__(self, weights: Mapping[str, Tensor]) -> None:
        self._weights = weights

    def dense(self, layer: str, *inputs: Tensor, outputs: slice = ALL) -> Tensor:
        matrix, bias = (self._weights[f"{layer}.{part}"] for part in ("weight", "bias"))
        if outputs != ALL:
            matrix, bias = matrix[outputs], bias[outputs]
        joined = torch.cat(inputs, -1) if len(inputs) > 1 else inputs[0]
        flat = nn.functional.linear(joined.flatten(0, -2), matrix, bias)
        return flat.reshape(*joined.shape[:-1], -1)

    def relu(self, tensor: Tensor) -> Tensor:
        return tensor.relu()

    def pool(self, tensor: Tensor, axis: int, scale: float | None = None) -> Tensor:
        count = tensor.shape[axis]
        if count == 1 and scale is None:
            return tensor
        # Unlike mean(), this does not make torch divide every element again on the way back.
        return tensor.sum(axis, keepdim=True) * (scale or 1 / count)

    def total(self, tensor: Tensor) -> Tensor:
        return tensor.sum(-1, keepdim=True)

    def dot(self, first: Tensor, second: Tensor) -> Tensor:
        return self.total(first * second)

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        return torch.softmax(queries @ keys.mT / queries.shape[-1] ** 0.5, -1) @ values
