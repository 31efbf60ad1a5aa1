"""The rank-shared network as a plain torch module."""

from collections.abc import Mapping
from typing import Self

import torch
from torch import Tensor, nn

from gofish_env.core.errors import PolicyError
from gofish_env.core.files import PathLike
from gofish_env.core.policies.loading import PolicyLike, load_policy
from gofish_env.core.rules import resolve_rules
from gofish_env.go_fish.network.architecture import ALL, forward
from gofish_env.go_fish.network.design import Design
from gofish_env.go_fish.rules import Rules
from gofish_env.jit.records import Array
from gofish_env.learn.features import featurize
from gofish_env.nets.runner import SavedNetwork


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
        rules: Rules | str | None = "standard",
        *,
        observation: str = "tracked",
        width: int = 48,
        depth: int = 1,
        attention: bool = False,
        belief: bool = True,
    ) -> None:
        super().__init__()
        self.rules = None if rules is None else resolve_rules(rules)
        self._design = Design(observation, width, depth, attention, belief)
        self.layers = nn.ModuleDict()
        for name, (outputs, inputs) in self._design.layers().items():
            self.layers[name] = layer = nn.Linear(inputs, outputs)
            nn.init.orthogonal_(layer.weight, _gain(name))
            nn.init.zeros_(layer.bias)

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
        saved = load_saved_network(policy)
        design = saved.design
        with torch.random.fork_rng(devices=[]):  # The weights that are drawn are thrown away.
            network = cls(
                saved.training_rules,
                observation=design.encoding,
                width=design.width,
                depth=design.depth,
                attention=design.attention,
                belief=design.belief,
            )
        network.layers.load_state_dict({k: torch.tensor(v) for k, v in saved.weights.items()})
        return network

    def forward(self, observation: Tensor, rules: Rules | None = None) -> tuple[Tensor, Tensor]:
        """Score each ask, and the position.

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
        flat = observation.detach().reshape(-1, observation.shape[-1]).float()
        logits, values = torch_forward(
            self._design, dict(self.layers.named_parameters()), flat, rules
        )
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


def _gain(layer: str) -> float:
    """The policy starts off uniform, and the value at zero."""
    return 0.01 if layer.endswith(("query", "value")) else 1.0


def first_weights(design: Design, seed: int) -> Array:
    """The flat weights of a new network, drawn without touching torch's global generator."""
    vector, generator = torch.zeros(design.size), torch.Generator().manual_seed(seed)
    weights = design.unflatten(vector)
    for layer in design.layers():
        nn.init.orthogonal_(weights[f"{layer}.weight"], _gain(layer), generator)
    return vector.numpy()


def load_saved_network(policy: PolicyLike) -> SavedNetwork:
    loaded = load_policy(policy)
    inner = getattr(getattr(loaded, "module", None), "network", None)  # of a `RankSharedPolicy`
    found = inner.as_policy(loaded.name) if isinstance(inner, RankSharedNetwork) else loaded
    if not isinstance(found, SavedNetwork):
        raise PolicyError(f"{loaded.name} is no rank-shared network; give champion or a policy.npz")
    return found


def torch_forward(
    design: Design, weights: Mapping[str, Tensor], observations: Tensor, rules: Rules
) -> tuple[Tensor, Tensor]:
    """Logits [game, action] and values [game]."""
    logits, values = forward(design, _Operations(weights), featurize(design, observations, rules))
    return logits.flatten(1), values.flatten()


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

    def dot(self, first: Tensor, second: Tensor) -> Tensor:
        return (first * second).sum(-1, keepdim=True)

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        return torch.softmax(queries @ keys.mT / queries.shape[-1] ** 0.5, -1) @ values
