"""Muon for a network's hidden matrices, and Adam for the rest, on its flat vector of weights."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from gofish_env.go_fish.network.design import Design

MUON_RATIO, MOMENTUM = 5.0, 0.95
_LONGEST_GRADIENT = 1.0
# Keller Jordan's coefficients, with which five rounds bring each singular value near to 1.
_NEWTON_SCHULZ, _ROUNDS = (3.4445, -4.7750, 2.0315), 5


class Optimizer:
    """torch's own Muon takes one matrix at a time, which for these would be most of an update."""

    def __init__(self, weights: Tensor, design: Design, muon: bool) -> None:
        self.weights = weights
        self.adam = torch.optim.Adam([weights], betas=(0.9, 0.99), eps=1e-5, fused=True)
        # The matrices as one stack, each lying on its long side. Padding points past the weights.
        places = design.unflatten(np.arange(design.size)).values()
        matrices = [
            each for each in places if each.ndim == 2 and 1 < min(each.shape) <= design.width
        ]
        matrices = matrices if muon else []
        shape = len(matrices), design.width, max((max(each.shape) for each in matrices), default=0)
        stack, gains = np.full(shape, design.size), np.ones((len(matrices), 1, 1), np.float32)
        for number, matrix in enumerate(matrices):
            outputs, inputs = matrix.shape
            lying = matrix.T if outputs > inputs else matrix
            stack[number, : len(lying), : lying.shape[1]] = lying
            gains[number] = max(outputs / inputs, 1) ** 0.5
        self._stack, self._gains = (torch.tensor(x, device=weights.device) for x in (stack, gains))
        self.momentum = torch.zeros(shape, device=weights.device)

    @torch.no_grad()
    def step(self, gradient: Tensor, learning_rate: float) -> None:
        gradient = torch.cat([gradient, self.weights.new_zeros(1)])
        gradient /= (gradient.norm() / _LONGEST_GRADIENT).clamp(min=1)
        if len(self._stack):
            stacked = gradient.take(self._stack)
            self.momentum.lerp_(stacked, 1 - MOMENTUM)
            update = _orthogonal(stacked.lerp_(self.momentum, MOMENTUM)) * self._gains
            moves = torch.zeros_like(gradient).put_(self._stack, update)
            self.weights.sub_(moves[:-1], alpha=MUON_RATIO * learning_rate)
            gradient.index_fill_(0, self._stack.flatten(), 0)  # So Adam leaves them alone.
        self.weights.grad, self.adam.param_groups[0]["lr"] = gradient[:-1], learning_rate
        self.adam.step()

    def state(self) -> dict[str, Tensor]:
        held = self.adam.state.get(self.weights, {}) | {"momentum": self.momentum}
        return {name: tensor.to("cpu", copy=True) for name, tensor in held.items()}

    def restore(self, state: dict[str, Any]) -> None:
        adam = {name: state[name] for name in ("step", "exp_avg", "exp_avg_sq") if name in state}
        if any(adam[name].shape != self.weights.shape for name in adam.keys() - {"step"}):
            raise ValueError("its optimizer does not fit its weights")
        self.adam.load_state_dict(self.adam.state_dict() | {"state": {0: adam} if adam else {}})
        if len(self._stack):
            self.momentum.copy_(state["momentum"])


def _orthogonal(matrices: Tensor) -> Tensor:
    a, b, c = _NEWTON_SCHULZ
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(_ROUNDS):
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), matrices, beta=a)
    return matrices
