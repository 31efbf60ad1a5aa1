"""A user's torch module: with its outputs checked, as a policy, and as `policy.onnx`."""

import io
import logging
import warnings
from contextlib import redirect_stderr
from dataclasses import asdict
from math import prod
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from gofish_env.checks import brief
from gofish_env.engine.rules import BaseRules
from gofish_env.jit.records import Array
from gofish_env.learn.probes import probe_moves
from gofish_env.nets import onnx_policy
from gofish_env.nets.runner import SizedNetwork, left_to_a_critic
from gofish_env.policies.turns import Turns
from gofish_env.storage.files import PathLike, replacing


class CheckedModule(nn.Module):
    """The module, with its outputs checked, and any recurrent state as one row of floats a game.

    That row is the *memory*. Its first float is 1 once a seat has moved, so a row of zeros stands
    for `initial_state`.
    """

    def __init__(self, module: Any) -> None:
        super().__init__()
        self.module, self._state_is_tuple, self._shapes = module, False, []
        self.has_critic = False  # The learner finds out.
        if hasattr(module, "initial_state"):
            state = module.initial_state(7)
            self._state_is_tuple = not isinstance(state, Tensor)
            for part in self._parts(state):
                _check_shape("initial_state(7)", part, (7, *part.shape[1:]), "batch, ...")
                self._shapes.append(tuple(part.shape[1:]))
        self.memory_size = 1 + sum(map(prod, self._shapes)) if self._shapes else 0

    def train(self, mode: bool = True) -> Self:
        """On a GPU, an RNN has a gradient only in `train()` mode. That changes only its dropout."""
        super().train(mode)
        for layer in self.modules():
            if isinstance(layer, nn.RNNBase) and not layer.dropout:
                layer.train()
        return self

    def forward(self, observation: Tensor, action_mask: Tensor, memory: Any = None) -> Any:
        """The logits and the value, and then the next memory if the module is recurrent."""
        batch, inputs = observation.shape[0], [observation, action_mask.bool()]
        if self.memory_size:
            inputs.append(self.state_in(memory))
        outputs = self.module(*inputs)
        if not isinstance(outputs, tuple | list) or len(outputs) != len(inputs):
            wanted = "logits, value, state" if self.memory_size else "logits, value"
            raise ValueError(f"forward must return ({wanted})")
        _check_shape("logits", outputs[0], action_mask.shape, "batch, actions")
        logits, value = outputs[0].float(), _checked_values("value", outputs[1], batch)
        if not self.memory_size:
            return logits, value
        parts = self._parts(outputs[2])
        for part, shape in zip(parts, self._shapes, strict=True):
            _check_shape("state", part, (batch, *shape), "batch, ... as in initial_state")
        started = torch.ones_like(memory[:, :1])
        return logits, value, torch.cat([started, *(x.flatten(1).float() for x in parts)], 1)

    def critic(self, state: Tensor) -> Tensor:
        return _checked_values("critic(state)", self.module.critic(state), state.shape[0])

    def state_in(self, memory: Tensor) -> Any:
        """The recurrent state that a memory holds, as the module takes it."""
        started, *kept = memory.split([1, *map(prod, self._shapes)], 1)
        initial = self._parts(self.module.initial_state(memory.shape[0]))
        parts = [
            torch.where(started > 0, part, first.flatten(1).to(part)).unflatten(1, shape)
            for part, first, shape in zip(kept, initial, self._shapes, strict=True)
        ]
        parts = [part.to(first.dtype) for part, first in zip(parts, initial, strict=True)]
        return tuple(parts) if self._state_is_tuple else parts[0]

    def _parts(self, state: Any) -> list[Tensor]:
        return list(state) if self._state_is_tuple else [state]


def _checked_values(name: str, values: Any, batch: int) -> Tensor:
    # With a batch of one, squeeze() also takes away the batch's axis.
    if not (isinstance(values, Tensor) and values.ndim == 0 and batch == 1):
        _check_shape(name, values, (batch,), "batch")
    checked: Tensor = values.float().reshape(-1)
    return checked


def _check_shape(name: str, tensor: object, shape: Any, axes: str) -> None:
    if not isinstance(tensor, Tensor) or tuple(tensor.shape) != tuple(shape):
        found = list(tensor.shape) if isinstance(tensor, Tensor) else brief(tensor)
        raise ValueError(f"{name} must have the shape [{axes}], here {list(shape)}, not {found}")


class ModulePolicy(SizedNetwork):
    """A trained module as a policy. `module` is the module itself, on the CPU."""

    def __init__(self, name: str, network: CheckedModule, encoding: str, rules: BaseRules) -> None:
        self.name, self.encoding, self.training_rules = name, encoding, rules
        self.module, self.memory_size = network.module, network.memory_size
        self._network = network.eval()

    def logits(self, turns: Turns) -> Array:
        logits, _, *memory = self._run(turns.observation, turns.action_mask, turns.memory)
        if memory:
            turns.memory = memory[0]
        return logits

    def values(self, turns: Turns) -> Array:
        if self._network.has_critic:
            raise left_to_a_critic(self.name)
        return self._run(turns.observation, turns.action_mask, turns.memory)[1]

    def save(self, path: PathLike) -> None:
        """Write it as an ONNX model."""
        with replacing(path) as file:
            file.write(self.exported())

    def exported(self) -> bytes:
        """The ONNX model, once it has matched torch on positions that the exporter did not see."""
        moves = probe_moves(self.encoding, self.training_rules)
        legal = moves["action_mask"] > 0
        inputs = {"observation": moves["observation"], "action_mask": legal}
        if self.memory_size:
            inputs["state"] = np.zeros((len(legal), self.memory_size), np.float32)
        model = self._traced({name: torch.tensor(rows[:5]) for name, rows in inputs.items()})
        played = onnx_policy.OnnxPolicy(model, self.name)
        for _turn in range(2):  # The second reads the memory that the first one left.
            logits, _, *memory = self._run(*inputs.values())
            onnx_logits, *onnx_memory = played.run(inputs)
            pairs = zip((logits[legal], *memory), (onnx_logits[legal], *onnx_memory), strict=True)
            if not all(np.allclose(*pair, rtol=1e-3, atol=1e-3) for pair in pairs):
                raise ValueError("the exported model gives other logits or state than the module")
            if memory:
                inputs["state"] = memory[0]
        return model

    def _traced(self, inputs: dict[str, Tensor]) -> bytes:
        logging.getLogger("torch.onnx").setLevel(logging.ERROR)
        try:
            with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()):
                program: Any = torch.onnx.export(
                    self._network,
                    tuple(inputs.values()),
                    input_names=list(inputs),
                    output_names=["logits", "value", "next_state"][: len(inputs)],
                    dynamic_shapes=[{0: "batch"}] * len(inputs),
                    dynamo=True,
                    verbose=False,
                )
        except Exception as error:
            raise ValueError(str(error.__cause__ or error).strip().partition("\n")[0]) from error
        model = program.model_proto
        for node in model.graph.node:
            node.ClearField("metadata_props")  # They quote the source, and its paths.
        about = {"rules": asdict(self.training_rules), "observation": self.encoding}
        about["action_selection"] = self.action_selection
        model.metadata_props.add(key=onnx_policy.KEY, value=onnx_policy.FORMAT.dumps(about))
        return bytes(model.SerializeToString())

    @torch.no_grad()
    def _run(self, *inputs: Array) -> list[Array]:
        return [each.numpy() for each in self._network(*map(torch.tensor, inputs))]
