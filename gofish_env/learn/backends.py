"""Two ways to run a network and to take the gradient of PPO's loss, which give the same result.

The compiled one is several times faster on a CPU. Torch serves other devices, and attention.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from gofish_env.core.driver.threads import run_each
from gofish_env.go_fish.network.design import Design
from gofish_env.go_fish.rules import Rules
from gofish_env.jit.records import Array
from gofish_env.learn.network import torch_forward
from gofish_env.learn.rollouts import Judge, Moves
from gofish_env.nets.gradient import ppo_gradient
from gofish_env.nets.passes import GROUP, forward_groups
from gofish_env.nets.program import aligned, program_for

# Gradients are summed over slices of this size, so they do not depend on the number of threads.
_ROWS_A_SLICE = 43 * GROUP
_MASKED = -1e9


class InTorch:
    """`weights` is the flat vector."""

    def __init__(self, design: Design, weights: Tensor) -> None:
        self._design, self._weights = design, weights

    def judge(self, rules: Rules) -> Judge:
        @torch.no_grad()
        def judged(observations: Array) -> tuple[Array, Array]:
            logits, values = self._forward(self._tensor(observations), rules)
            return logits.cpu().numpy(), values.cpu().numpy()

        return judged

    def gradient(self, moves: Moves, rules: Rules, clip: float, bonus: float) -> tuple[Tensor, Any]:
        """That of the loss, summed over the moves; and the sums of its gain, error and entropy."""
        observations, masks, actions, before, advantages, returns = map(self._tensor, moves)
        logits, values = self._forward(observations, rules)
        log_chances = logits.masked_fill(masks == 0, _MASKED).log_softmax(1)
        ratio = (log_chances.gather(1, actions[:, None])[:, 0] - before).exp()
        gain = torch.min(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages).sum()
        error = (values - returns).square().sum()
        entropy = -(log_chances.exp() * log_chances).sum()
        (gradient,) = torch.autograd.grad(error - gain - bonus * entropy, self._weights)
        return gradient, torch.stack([gain, error, entropy]).detach().cpu().numpy()

    def _tensor(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=self._weights.device)

    def _forward(self, observations: Tensor, rules: Rules) -> tuple[Tensor, Tensor]:
        weights = self._design.unflatten(self._weights)
        return torch_forward(self._design, weights, observations, rules)


class Compiled:
    def __init__(self, design: Design, weights: Tensor, threads: int) -> None:
        self._design, self._weights, self._threads = design, weights.detach().numpy(), threads

    def judge(self, rules: Rules) -> Judge:
        """It keeps the weights as they are now."""
        program = program_for(self._design, rules, GROUP, learning=True)
        network = program.layout, program.forward, program.packed(self._weights)

        def judged(seen: Array) -> tuple[Array, Array]:
            logits = np.empty((len(seen), rules.num_actions), np.float32)
            values = np.empty(len(seen), np.float32)

            def work(rows: slice) -> None:
                forward_groups(*network, seen[rows], logits[rows], values[rows])

            run_each(work, _slices(len(seen), -(-len(seen) // self._threads)), self._threads)
            return logits, values

        return judged

    def gradient(self, moves: Moves, rules: Rules, clip: float, bonus: float) -> tuple[Tensor, Any]:
        program = program_for(self._design, rules, GROUP, learning=True)
        packed = program.packed(self._weights)
        network = program.layout, program.forward, program.backward, packed

        def work(rows: slice) -> tuple[Array, Array]:
            gradients, sums = aligned(len(packed)), np.zeros(3)
            gradients.fill(0)
            given: Any = *network, *(column[rows] for column in moves), clip, bonus, gradients, sums
            ppo_gradient(*given)
            return gradients, sums

        parts = run_each(work, _slices(len(moves.actions), _ROWS_A_SLICE), self._threads)
        gradients, sums = (np.add.reduce(each) for each in zip(*parts, strict=True))
        return torch.from_numpy(gradients[program.gradient_places]), sums


def _slices(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]
