"""What the trainer needs of a network, and a game's own network in that form."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor

from gofish_env.engine.rules import BaseRules
from gofish_env.engine.threads import run_each
from gofish_env.jit.records import Array
from gofish_env.learn.config import SIZES, Config, design_of
from gofish_env.learn.network import initialise, torch_forward
from gofish_env.learn.rollouts import Forward, Rollout
from gofish_env.nets.gradient import SUMS, Moves, output_gradients, weight_gradients
from gofish_env.nets.passes import forward_groups
from gofish_env.nets.program import aligned, program_for
from gofish_env.nets.runner import SavedNetwork, saved_network

# Gradients are summed over slices of this size, so they do not depend on the number of threads.
_ROWS_A_SLICE = 516  # whole groups
DIVERGED = "if training has diverged, lower the learning rate or the rewards"

Weights: TypeAlias = dict[str, Array]
Batch: TypeAlias = Moves | Rollout  # A recurrent network learns from all the steps of some games.


class Learner(ABC):
    """It runs in torch. The optimizer moves its flat `weights`, which `parameters` are cut from."""

    weights: Tensor
    parameters: dict[str, Tensor]
    matrices: list[list[Array]]  # for Muon, as `Optimizer` takes them
    memory_size = 0

    @abstractmethod
    def outputs(self, rules: BaseRules, *inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """As a `Forward`, on tensors."""

    @abstractmethod
    def state(self) -> Weights:
        """A copy."""

    @abstractmethod
    def restore(self, state: Weights) -> None: ...

    @abstractmethod
    def policy(self, state: Weights, name: str) -> Any:
        """A `Network` with these weights, which has `save`."""

    def forward(self, rules: BaseRules) -> Forward:
        """It serves until the weights next move."""

        @torch.no_grad()
        def forward(*inputs: Array) -> Any:
            return [each.cpu().numpy() for each in self.outputs(rules, *map(self._tensor, inputs))]

        return forward

    def gradient(
        self, batch: Batch, rules: BaseRules, clip: float, bonus: float
    ) -> tuple[Any, Any]:
        """That of the loss, summed over the moves; and the `SUMS`."""
        if isinstance(batch, Rollout):
            usable = np.flatnonzero(batch.usable)
            moves, outputs = batch.rows(usable), [x[usable] for x in self._unrolled(batch, rules)]
        else:
            moves, inputs = batch, (*batch[:2], np.empty(0))
            outputs = list(self.outputs(rules, *map(self._tensor, inputs))[:2])
        logits, values = (each.detach().cpu().numpy().copy() for each in outputs)
        if not np.isfinite(logits[moves[1] > 0]).all() or not np.isfinite(values).all():
            raise ValueError(f"there is a NaN or an infinity in its train() outputs; {DIVERGED}")
        if not any(each.requires_grad for each in outputs):
            raise ValueError("its outputs have no gradient; look for detach() or no_grad()")
        output_gradients(*moves, clip, bonus, logits, values, sums := np.zeros(len(SUMS)))
        pairs = zip(outputs, map(self._tensor, (logits, values)), strict=True)
        ends, slopes = zip(*(pair for pair in pairs if pair[0].requires_grad), strict=True)
        parts = torch.autograd.grad(
            ends, [*self.parameters.values()], slopes, materialize_grads=True
        )
        return torch.cat([part.flatten() for part in parts]), sums

    def _unrolled(self, rollout: Rollout, rules: BaseRules) -> list[Tensor]:
        """The logits and values of every step in turn. Each place has a memory of its own."""
        held, outputs = self._tensor(rollout.memories), []
        games = torch.arange(held.shape[1], device=held.device)
        columns = *rollout.moves[:2], rollout.places, rollout.real, rollout.ended
        for seen, masks, places, real, ended in zip(*map(self._tensor, columns), strict=True):
            *output, memory = self.outputs(rules, seen, masks, held[places, games])
            held = held.index_put((places, games), memory * real[:, None]) * ~ended[:, None]
            outputs.append(output)
        return list(map(torch.cat, zip(*outputs, strict=True)))

    def _tensor(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=self.weights.device)


class DesignLearner(Learner):
    """A game's own network in torch, which serves other devices, and attention."""

    def __init__(self, config: Config, seed: int, device: str) -> None:
        self.design = design = design_of(config)
        vector = torch.zeros(design.size)
        initialise(design.unflatten(vector), torch.Generator().manual_seed(seed))
        self.weights = vector.to(device).requires_grad_()
        self.parameters = {"weights": self.weights}
        places = design.unflatten(np.arange(design.size)).values()
        self.matrices = [[x for x in places if x.ndim == 2 and 1 < min(x.shape) <= design.width]]
        rules = {table.rules for table in config.tables}
        at_every_table = set.intersection(*(set(each.restrictions().items()) for each in rules))
        self._restrictions = dict(sorted(at_every_table))
        self._first_rules, self._rules = config.rules, rules.pop() if len(rules) == 1 else None

    def start_from(self, source: Path | str) -> None:
        """A network of "tracked" may go on to read "summary". The new inputs get no weight."""
        saved = saved_network(source, self._first_rules)
        for name in "encoding", *SIZES:
            theirs, ours = getattr(saved.design, name), getattr(self.design, name)
            if theirs != ours and (theirs, ours) != ("tracked", "summary"):
                raise ValueError(
                    f"{saved.name} has {name} {theirs}, so it cannot go on with {ours}"
                )
        vector = np.zeros(self.design.size, np.float32)
        for name, weights in self.design.unflatten(vector).items():
            weights[..., : saved.weights[name].shape[-1]] = saved.weights[name]
        self.restore({"flat": vector})

    def outputs(self, rules: BaseRules, *inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        weights = self.design.unflatten(self.weights)
        return *torch_forward(self.design, weights, inputs[0], rules), inputs[2]

    def state(self) -> Weights:
        return {"flat": self.weights.detach().cpu().numpy().copy()}

    def restore(self, state: Weights) -> None:
        self.weights.detach().copy_(torch.tensor(state["flat"].reshape(self.design.size)))

    def policy(self, state: Weights, name: str) -> SavedNetwork:
        """One that spans tables is marked as fit for any."""
        weights = self.design.unflatten(state["flat"])
        return SavedNetwork(name, self.design, weights, self._rules, "sampled", self._restrictions)


class CompiledLearner(DesignLearner):
    """The same on the compiled path, which is several times faster on a CPU."""

    def __init__(self, config: Config, seed: int, threads: int) -> None:
        super().__init__(config, seed, "cpu")
        self._threads = threads

    def forward(self, rules: BaseRules) -> Forward:
        program = program_for(self.design, rules, self.design.group, learning=True)
        packed = program.packed(self.weights.detach().numpy())

        def forward(seen: Array, masks: Array, memories: Array) -> tuple[Array, Array, Array]:
            logits, values = np.empty(masks.shape, np.float32), np.empty(len(seen), np.float32)

            def work(rows: slice) -> None:
                outputs = logits[rows], values[rows]
                forward_groups(program.layout, program.forward, packed, seen[rows], *outputs)

            run_each(work, _slices(len(seen), -(-len(seen) // self._threads)), self._threads)
            return logits, values, memories

        return forward

    def gradient(self, batch: Any, rules: BaseRules, clip: float, bonus: float) -> tuple[Any, Any]:
        program = program_for(self.design, rules, self.design.group, learning=True)
        packed = program.packed(self.weights.detach().numpy())
        network = program.layout, program.forward, program.backward, packed

        def work(rows: slice) -> tuple[Array, Array]:
            gradients, sums = aligned(len(packed)), np.zeros(len(SUMS))
            gradients.fill(0)
            moves = Moves(*(column[rows] for column in batch))
            weight_gradients(*network, *moves, clip, bonus, gradients, sums)
            return gradients, sums

        parts = run_each(work, _slices(len(batch.actions), _ROWS_A_SLICE), self._threads)
        gradients, sums = (np.add.reduce(each) for each in zip(*parts, strict=True))
        return torch.from_numpy(gradients[program.gradient_places]), sums


def _slices(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]
