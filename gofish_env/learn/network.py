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
    """Observations [..., size] in; unmasked logits [..., action] and values [...] out.

    The weights fit any table. `rules` is the one that it reads observations for, unless a call
    names another; with None, every call must, and a saved policy is marked as fit for any table.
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
        rules = rules or self.rules
        if rules is None:
            raise ValueError("this network was made for any table, so each call must give `rules`")
        flat = observation.detach().reshape(-1, observation.shape[-1]).float()
        logits, values = self.forward_features(self._design.features(torch, flat, rules))
        return logits.reshape(*observation.shape[:-1], -1), values.reshape(observation.shape[:-1])

    def as_policy(self, name: str = "network") -> NumpyNetwork:
        """A frozen copy that plays in NumPy."""
        weights = {
            key: value.cpu().numpy().copy() for key, value in self.layers.state_dict().items()
        }
        return NumpyNetwork(name, self._design, weights, self.rules)

    def save(self, path: PathLike) -> None:
        """Write a `policy.npz`."""
        self.as_policy().save(path)

    def forward_features(self, features: Features) -> tuple[Tensor, Tensor]:
        softmax = partial(torch.softmax, dim=-1)
        backend = Backend(torch, lambda name, x: self.layers[name](x), torch.relu, softmax)
        return forward(self._design, backend, features)
