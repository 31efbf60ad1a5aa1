"""A user's torch module: as the trainer's learner, as a policy, and as `policy.onnx`."""

import copy
import inspect
import io
import logging
import warnings
from collections import defaultdict
from contextlib import redirect_stderr
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor, nn

from gofish_env.checks import brief, one_of
from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.rules import BaseRules
from gofish_env.envs.batch import GameBatch
from gofish_env.jit.records import Array
from gofish_env.learn.config import EXAMPLES, Config
from gofish_env.learn.examples import GRU, MLP, Transformer
from gofish_env.learn.learners import Batch, Learner, Weights
from gofish_env.learn.rollouts import Forward
from gofish_env.learn.settings import Given
from gofish_env.nets import onnx_policy
from gofish_env.nets.runner import SizedNetwork
from gofish_env.policies.loading import import_attribute
from gofish_env.policies.turns import Turns
from gofish_env.storage.files import PathLike, replacing


class Adapter(nn.Module):
    """The module, with its outputs checked, and any recurrent state as one row of floats a game.

    That row's first float is 1 once a seat has moved, so a row of zeros means `initial_state`.
    """

    def __init__(self, module: Any) -> None:
        super().__init__()
        self.module, self._shapes, self._single = module, [], True
        if hasattr(module, "initial_state"):
            self._single = isinstance(state := module.initial_state(7), Tensor)
            parts = [state] if self._single else state
            self._shapes = [tuple(part.shape[1:]) for part in parts]
            for part, shape in zip(parts, self._shapes, strict=True):
                _check("initial_state(7)", part, (7, *shape), "batch, ...")
        self._sizes = [int(np.prod(shape)) for shape in self._shapes]
        self.memory_size = sum(self._sizes) + bool(self._sizes)

    def forward(self, observation: Tensor, action_mask: Tensor, state: Any = None) -> Any:
        batch, given = observation.shape[0], [observation, action_mask.bool()]
        if self.memory_size:
            started, *kept = state.split([1, *self._sizes], 1)
            firsts = self._parts(self.module.initial_state(batch))
            parts = [
                torch.where(started > 0, part, first.flatten(1).to(part)).unflatten(1, shape)
                for part, first, shape in zip(kept, firsts, self._shapes, strict=True)
            ]
            given.append(parts[0] if self._single else tuple(parts))  # type: ignore[arg-type]
        outputs = self.module(*given)
        if not isinstance(outputs, tuple | list) or len(outputs) != len(given):
            wanted = "logits, value, state" if self.memory_size else "logits, value"
            raise ValueError(f"forward must return ({wanted})")
        _check("logits", outputs[0], action_mask.shape, "batch, actions")
        _check("value", outputs[1], (batch,), "batch")
        if not self.memory_size:
            return outputs[0].float(), outputs[1].float()
        parts = self._parts(outputs[2])
        for part, shape in zip(parts, self._shapes, strict=True):
            _check("state", part, (batch, *shape), "batch, ... as in initial_state")
        state = torch.cat([torch.ones_like(started), *(part.flatten(1) for part in parts)], 1)
        return outputs[0].float(), outputs[1].float(), state

    def _parts(self, state: Any) -> list[Tensor]:
        return [state] if self._single else list(state)


def _check(name: str, tensor: object, shape: Any, axes: str) -> None:
    if not isinstance(tensor, Tensor) or tuple(tensor.shape) != tuple(shape):
        found = list(tensor.shape) if isinstance(tensor, Tensor) else brief(tensor)
        raise ValueError(f"{name} must have the shape [{axes}], here {list(shape)}, not {found}")


class ModulePolicy(SizedNetwork):
    """A trained module as a policy. `module` is the module itself, on the CPU."""

    def __init__(self, name: str, adapter: Adapter, encoding: str, rules: BaseRules) -> None:
        self.name, self.encoding, self.training_rules = name, encoding, rules
        self.module, self.memory_size = adapter.module, adapter.memory_size
        self._adapter = adapter.eval()

    def logits(self, turns: Turns) -> Array:
        logits, _, *state = self._run(turns.observation, turns.action_mask, turns.memory)
        if state:
            turns.memory = state[0]
        return logits

    def save(self, path: PathLike) -> None:
        """Write it as an ONNX model."""
        with replacing(path) as file:
            file.write(self.exported())

    def exported(self) -> bytes:
        """The ONNX model, once it has matched torch on positions that the exporter did not see."""
        seen, masks = some_positions(self.encoding, self.training_rules)
        memory = np.zeros((len(seen), self.memory_size), np.float32)
        inputs = {"observation": seen, "action_mask": masks > 0, "state": memory}
        names = list(inputs)[: 2 + bool(self.memory_size)]
        logging.getLogger("torch.onnx").setLevel(logging.ERROR)
        try:
            with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()):
                program: Any = torch.onnx.export(
                    self._adapter,
                    tuple(torch.tensor(inputs[name][:5]) for name in names),
                    input_names=names,
                    output_names=["logits", "value", "next_state"][: len(names)],
                    dynamic_shapes=[{0: "batch"}] * len(names),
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
        exported: bytes = model.SerializeToString()
        played = onnx_policy.OnnxPolicy(exported, self.name)
        for _ in range(2):  # The second turn reads the state that the first one left.
            (ours, _, *state), (theirs, *kept) = self._run(*inputs.values()), played.run(inputs)
            pairs = zip((ours[masks > 0], *state), (theirs[masks > 0], *kept), strict=True)
            if not all(np.allclose(*pair, rtol=1e-3, atol=1e-3) for pair in pairs):
                raise ValueError("the exported model gives other logits or state than the module")
            inputs["state"] = state[0] if state else memory
        return exported

    def probe(self) -> Array:
        """Its legal logits and values on fixed positions, which show an edit to `forward`."""
        seen, masks = some_positions(self.encoding, self.training_rules)
        state, found = [np.zeros((len(seen), self.memory_size), np.float32)], list[Array]()
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            for _ in range(2):
                logits, values, *state = self._run(seen, masks, *state)
                found += logits[masks > 0], values
        return np.concatenate(found)

    @torch.no_grad()
    def _run(self, *inputs: Array) -> list[Array]:
        return [each.numpy() for each in self._adapter(*map(torch.tensor, inputs))]


def some_positions(encoding: str, rules: BaseRules) -> tuple[Array, Array]:
    """The observations and masks of a few games, some way in."""
    batch = GameBatch(rules, 23, seed=0, observation=encoding)
    step = batch.reset()
    for _ in range(16):
        step = batch.step(step.action_mask.argmax(axis=1))
    return step.observation, step.action_mask


class ModuleLearner(Learner):
    def __init__(self, config: Config, given: Given, device: str) -> None:
        self._encoding, self._rules = config.observation, config.rules
        positions = some_positions(self._encoding, self._rules)
        make = _network_class(str(config.network), given)
        bounds = find_encoding(self._encoding, self._rules).upper_bounds(self._rules)
        both = spaces.Box(np.zeros_like(bounds), bounds), spaces.Discrete(self._rules.num_actions)
        try:
            wants_rules = "rules" in inspect.signature(make).parameters
            module = make(*both, **{"rules": self._rules} if wants_rules else {})
            if not isinstance(module, nn.Module):
                raise ValueError(f"it makes {brief(module)}, which is no torch.nn.Module")
            self._adapter = Adapter(module)
            self.memory_size = self._adapter.memory_size
            memory = torch.zeros(len(positions[0]), self.memory_size)
            with torch.no_grad():  # A lazy layer gets its weights now.
                self._adapter.eval()(*map(torch.tensor, positions), memory)
            self._pattern = copy.deepcopy(self._adapter)
            self._adapter.to(device)
            self.parameters = {k: v for k, v in module.named_parameters() if v.requires_grad}
            self.weights = nn.utils.parameters_to_vector(self.parameters.values()).detach()
        except Exception as error:
            raise ValueError(f"the network {config.network} fails: {described(error)}") from error
        for table in config.tables:
            self.policy(self.state(), str(config.network)).check_rules(table.rules)
        tables = {id(each.weight) for each in module.modules() if isinstance(each, nn.Embedding)}
        by_shape, start = defaultdict(list), 0
        for each in self.parameters.values():
            if each.ndim == 2 and min(each.shape) > 1 and id(each) not in tables:
                places = start + np.arange(each.numel()).reshape(each.shape)
                by_shape[min(each.shape), max(each.shape)].append(places)
            start += each.numel()
        self.matrices = list(by_shape.values())

    def start_from(self, source: Path | str) -> None:
        try:
            self.restore(torch.load(source, "cpu", weights_only=True))
        except Exception as error:
            reason = " ".join(str(error).split())[:300]
            raise ValueError(f"{source} has no weights for this network: {reason}") from None

    def forward(self, rules: BaseRules) -> Forward:
        self._prepare(training=False)
        return super().forward(rules)

    def gradient(
        self, batch: Batch, rules: BaseRules, clip: float, bonus: float
    ) -> tuple[Any, Any]:
        self._prepare(training=True)
        return super().gradient(batch, rules, clip, bonus)

    def outputs(self, rules: BaseRules, *inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        # The module may change its observation in place, and the rollout still needs it.
        logits, values, *memory = self._adapter(inputs[0].clone(), *inputs[1:])
        return logits, values, memory[0] if memory else inputs[2]

    def state(self) -> Weights:
        self._prepare(training=False)
        return {k: v.cpu().numpy().copy() for k, v in self._adapter.module.state_dict().items()}

    def restore(self, state: Weights) -> None:
        self._adapter.module.load_state_dict({k: torch.as_tensor(v) for k, v in state.items()})
        self.weights.copy_(nn.utils.parameters_to_vector(self.parameters.values()).detach())

    def policy(self, state: Weights, name: str) -> ModulePolicy:
        adapter = copy.deepcopy(self._pattern)
        adapter.module.load_state_dict({k: torch.as_tensor(v) for k, v in state.items()})
        return ModulePolicy(name, adapter, self._encoding, self._rules)

    @torch.no_grad()
    def _prepare(self, training: bool) -> None:
        """Hand the optimizer's weights to the module."""
        self._adapter.train(training)
        parts = self.weights.split([each.numel() for each in self.parameters.values()])
        for parameter, part in zip(self.parameters.values(), parts, strict=True):
            parameter.copy_(part.view_as(parameter))


def described(error: Exception) -> str:
    return str(error) if type(error) is ValueError else f"{type(error).__name__}: {error}"


def _network_class(name: str, given: Given) -> Any:
    if name in given:
        return given[name]
    if name.startswith("<"):
        raise ValueError(f"this run's network {name} cannot be imported: give its class again")
    if ":" in name:
        return import_attribute(name)
    examples = dict(zip(EXAMPLES, (MLP, GRU, Transformer), strict=True))
    return examples[one_of("network", name, [*examples, "module:Class"])]
