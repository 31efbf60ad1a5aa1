"""The rank-shared network as a plain torch module."""

from functools import partial

import torch
from torch import Tensor, nn

from gofish_env.files import PathLike
from gofish_env.game.rules import Rules, resolve_rules
from gofish_env.nets.architecture import Backend, Design, forward
from gofish_env.nets.features import Features
from gofish_env.nets.runner import NumpyNetwork


class RankSharedNetwork(nn.Module):
    """A torch network whose weights are shared across ranks and opponents, so they fit any table.

    It reads plain counts, so do not normalise its observations.

    Args:
        rules: The rules that it reads observations for. With None, every call must name them,
            and a saved policy is marked as fit for any table.
        observation: The encoding that it reads: "tracked" or "recent".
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
            # The policy starts off uniform, and the value at zero.
            nn.init.orthogonal_(
                layer.weight, gain=0.01 if name.endswith(("query", "value")) else 1.0
            )
            nn.init.zeros_(layer.bias)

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
        logits, values = self._forward_features(self._design.features(torch, flat, rules))
        return logits.reshape(*observation.shape[:-1], -1), values.reshape(observation.shape[:-1])

    def as_policy(self, name: str = "network") -> NumpyNetwork:
        """Copy the weights as they are now into a policy, which plays without torch.

        Args:
            name: What results call it.

        Returns:
            The policy.
        """
        weights = {
            key: value.cpu().numpy().copy() for key, value in self.layers.state_dict().items()
        }
        return NumpyNetwork(name, self._design, weights, self.rules)

    def save(self, path: PathLike) -> None:
        """Save the network for `load_policy`, which needs no torch to read it.

        Args:
            path: The `.npz` file to write. One that is already there is replaced.

        Raises:
            ValueError: If the file cannot be written.
        """
        self.as_policy().save(path)

    def _forward_features(self, features: Features) -> tuple[Tensor, Tensor]:
        softmax = partial(torch.softmax, dim=-1)
        backend = Backend(torch, lambda name, x: self.layers[name](x), torch.relu, softmax)
        return forward(self._design, backend, features)
