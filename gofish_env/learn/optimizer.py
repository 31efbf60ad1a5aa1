"""Muon for a network's matrices, and Adam for the rest, on its flat vector of weights."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from gofish_env.jit.records import Array

MUON_RATIO, MOMENTUM = 5.0, 0.95
# Keller Jordan's coefficients, with which five rounds bring each singular value near to 1.
_NEWTON_SCHULZ, _ROUNDS = (3.4445, -4.7750, 2.0315), 5


class Optimizer:
    """torch's own Muon takes one matrix at a time, which for small ones would be most of an update.

    Each of `groups` is moved at one go. It has some matrices, as their places in `weights`.
    """

    def __init__(self, weights: Tensor, groups: Sequence[Sequence[Array]], max_norm: float) -> None:
        self.weights, self._max_norm = weights, max_norm
        self.adam = torch.optim.Adam([weights], betas=(0.9, 0.99), eps=1e-5, fused=True)
        self._stacks = [self._stacked(group) for group in groups if group]
        self._momenta = {
            f"momentum{number or ''}": weights.new_zeros(places.shape)
            for number, (places, _) in enumerate(self._stacks)
        }

    def _stacked(self, matrices: Sequence[Array]) -> tuple[Tensor, Tensor]:
        """Their places, each on its long side, and their gains. Padding is past the weights."""
        lying = [each.T if len(each) > each.shape[1] else each for each in matrices]
        shape = len(lying), *np.max([each.shape for each in lying], axis=0)
        places = np.full(shape, len(self.weights))
        for padded, matrix in zip(places, lying, strict=True):
            padded[: len(matrix), : matrix.shape[1]] = matrix
        gains = [[[max(len(each) / each.shape[1], 1) ** 0.5]] for each in matrices]
        return torch.tensor(places, device=self.weights.device), self.weights.new_tensor(gains)

    @torch.no_grad()
    def step(self, gradient: Tensor, learning_rate: float) -> None:
        gradient = torch.cat([gradient, self.weights.new_zeros(1)])
        gradient /= (gradient.norm() / self._max_norm).clamp(min=1)
        moves = torch.zeros_like(gradient)
        for (places, gains), momentum in zip(self._stacks, self._momenta.values(), strict=True):
            stacked = gradient.take(places)
            momentum.lerp_(stacked, 1 - MOMENTUM)
            moves.put_(places, _orthogonal(stacked.lerp_(momentum, MOMENTUM)) * gains)
            gradient.index_fill_(0, places.flatten(), 0)  # So Adam leaves them alone.
        self.weights.sub_(moves[:-1], alpha=MUON_RATIO * learning_rate)
        self.weights.grad, self.adam.param_groups[0]["lr"] = gradient[:-1], learning_rate
        self.adam.step()

    def state(self) -> dict[str, Array]:
        held = self.adam.state.get(self.weights, {}) | self._momenta
        return {name: tensor.cpu().numpy().copy() for name, tensor in held.items()}

    def restore(self, state: Mapping[str, Array]) -> None:
        names = state.keys() & {"step", "exp_avg", "exp_avg_sq"}
        adam = {name: torch.as_tensor(state[name]).clone() for name in names}
        if any(adam[name].shape != self.weights.shape for name in names - {"step"}):
            raise ValueError("its optimizer does not fit its weights")
        self.adam.load_state_dict(self.adam.state_dict() | {"state": {0: adam} if adam else {}})
        for name, momentum in self._momenta.items():
            momentum.copy_(torch.as_tensor(state[name]))


def _orthogonal(matrices: Tensor) -> Tensor:
    a, b, c = _NEWTON_SCHULZ
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(_ROUNDS):
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), matrices, beta=a)
    return matrices
