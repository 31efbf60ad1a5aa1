"""A game's built-in network as a plain torch module."""

import os
from collections.abc import Mapping
from typing import Any, Self

import torch
from torch import Tensor, nn

from gofish_env.engine.encoding import read_observation
from gofish_env.engine.rules import BaseRules, RulesLike, game_of, resolve_rules
from gofish_env.errors import PolicyError
from gofish_env.learn.config import SIZES
from gofish_env.learn.loss import MASKED
from gofish_env.nets.design import ALL, Design, design_for
from gofish_env.nets.passes import features_of
from gofish_env.nets.runner import SavedNetwork, saved_network
from gofish_env.policies.bots import is_bot_name
from gofish_env.policies.loading import PolicyLike
from gofish_env.storage.files import PathLike, user_path
from gofish_env.storage.run_folder import RunFolder


class RankSharedNetwork(nn.Module):
    """The built-in network of either game. Its weights are shared, so they fit any table.

    It reads plain counts, so do not normalise its observations. A subclass with the same arguments
    can add a critic or other heads, and be the trainer's `network`.

    Args:
        rules: The rules that it reads observations for. With None, every call must name them,
            and a saved policy is marked as fit for any table.
        observation: The encoding that it reads: "tracked", "recent" or "summary". Literature's
            reads "summary" or "inferred".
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
    def load(cls, policy: PolicyLike, rules: RulesLike | None = None) -> Self:
        """Make a network from a saved one, to train further or to compare with.

        Args:
            policy: A trained bot's name, a `policy.npz`, a run's folder, or a policy from those.
            rules: The rules that it is to read observations for, which also say whose bot a name
                means. None takes those that it was trained on.

        Returns:
            A network with its design and its weights. A subclass also gets those of its heads that
            the run trained, and any others are new.

        Raises:
            PolicyError: If it cannot be loaded, or is no built-in network.
        """
        table = None if rules is None else resolve_rules(rules)
        saved = saved_network(policy, table)
        sizes = {name: getattr(saved.design, name) for name in SIZES}
        with torch.random.fork_rng(devices=[]):  # The weights that are drawn are thrown away.
            network = cls(table or {"game": saved.design.game}, observation=saved.encoding, **sizes)
        network.rules = table or saved.training_rules
        network.layers.load_state_dict({k: torch.tensor(v) for k, v in saved.weights.items()})
        if (heads := _heads_of(policy, saved)) is not None:
            network.load_state_dict(heads, strict=False)
        return network

    @property
    def design(self) -> Design:
        """Its game, its encoding and its sizes."""
        return self._design

    @design.setter
    def design(self, design: Design) -> None:
        self._design = design

    @property
    def plays_as_built_in(self) -> bool:
        """Whether its `layers` alone decide its play: it has no `forward` of its own, or hook."""
        changed = type(self).forward is not RankSharedNetwork.forward or "forward" in vars(self)
        return not changed and not any(map(is_hooked, [self, *self.layers.modules()]))

    def forward(
        self, observation: Tensor, action_mask: Tensor | None = None, rules: BaseRules | None = None
    ) -> tuple[Tensor, Tensor]:
        """Score each action, and the position.

        Args:
            observation: [..., size], as an environment gives them.
            action_mask: [..., action]. If it is given, each illegal action's logit is -1e9.
            rules: The rules that they come from, if not the network's own.

        Returns:
            Logits [..., action] and values [...].

        Raises:
            ValueError: If the observations do not fit the rules.
        """
        return self.with_activations(observation, action_mask, rules)[:2]

    def with_activations(
        self, observation: Tensor, action_mask: Tensor | None = None, rules: BaseRules | None = None
    ) -> tuple[Tensor, Tensor, dict[str, Tensor]]:
        """Do as `forward` does, and also give what each layer read, for a head of your own.

        Args:
            observation: As for `forward`.
            action_mask: As for `forward`.
            rules: As for `forward`.

        Returns:
            The logits, the values, and the input of each of the `layers` by its name. Those have
            the axes [batch, opponent, rank, channel] in Go Fish and [batch, seat, set, card,
            channel] in Literature, with a length of 1 where the layer pools over one.

        Raises:
            ValueError: If the observations do not fit the rules.
        """
        if isinstance(action_mask, BaseRules):
            raise ValueError("the second argument is the action mask; give the rules as rules=")
        if (rules := rules or self.rules) is None:
            raise ValueError("this network was made for any table, so each call must give `rules`")
        read_observation(observation, rules, self._design.encoding)  # It checks the shape.
        rows, batch = (
            observation.detach().reshape(-1, observation.shape[-1]),
            observation.shape[:-1],
        )
        operations = _Operations(self.layers)
        parts, values = self._design.forward(operations, *_features(rows, self._design, rules))
        logits = torch.cat([part.flatten(1) for part in parts], 1).reshape(*batch, -1)
        if action_mask is not None:
            logits = logits.masked_fill(action_mask == 0, MASKED)
        return logits, values.reshape(batch), operations.activations

    def as_policy(self, name: str = "network") -> SavedNetwork:
        """Copy the weights as they are now into a policy, which plays without torch.

        Args:
            name: What results call it.

        Returns:
            The policy.

        Raises:
            PolicyError: If a subclass or a hook has changed what the network computes.
        """
        if not self.plays_as_built_in:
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


def _heads_of(policy: PolicyLike, saved: SavedNetwork) -> Mapping[str, Any] | None:
    """The `state_dict` of the subclass that a policy was trained as, if it was."""
    if saved.module is not None:
        return dict(saved.module.state_dict())
    if isinstance(policy, str | os.PathLike) and not is_bot_name(str(policy)):
        path = user_path(policy)
        folder = RunFolder(path.parent if path.name == RunFolder(path).npz.name else path)
        if folder.weights.is_file():
            return dict(torch.load(folder.weights, "cpu", weights_only=True))
    return None


def initialise(weights: Mapping[str, Tensor], generator: torch.Generator | None = None) -> None:
    """The policy starts off uniform, and the value at zero."""
    for name, tensor in weights.items():
        if name.endswith("bias"):
            nn.init.zeros_(tensor)
        else:
            gain = 0.01 if name.endswith(("query.weight", "value.weight")) else 1.0
            nn.init.orthogonal_(tensor, gain, generator)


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
    """A design's `Operations`, in torch."""

    def __init__(self, layers: nn.ModuleDict) -> None:
        self._layers: Any = layers
        self.activations: dict[str, Tensor] = {}

    def dense(self, layer: str, *inputs: Tensor, outputs: slice = ALL) -> Tensor:
        matrix, bias = self._layers[layer].weight, self._layers[layer].bias
        if outputs != ALL:
            matrix, bias = matrix[outputs], bias[outputs]
        joined = self.activations[layer] = torch.cat(inputs, -1) if len(inputs) > 1 else inputs[0]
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
