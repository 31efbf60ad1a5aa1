"""`policy.onnx`: any network as a policy, with no torch, no source and no pickle."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np

from gofish_env.checks import one_of, require_extra
from gofish_env.engine.rules import first_version, resolve_rules
from gofish_env.jit.records import Array
from gofish_env.nets.runner import SizedNetwork, spaces_of
from gofish_env.policies.turns import Turns
from gofish_env.storage.formats import Format, reading

KEY = "gofish_env"  # of the model's metadata
_TYPES = {"float": "f4", "double": "f8", "bool": "?", "int8": "i1", "int32": "i4", "int64": "i8"}


@dataclass
class _About:
    version: int
    rules: str | dict[str, Any]
    observation: str
    action_selection: Literal["sampled", "argmax"] = "sampled"


FORMAT = Format("onnx", 2, _About)


class OnnxPolicy(SizedNetwork):
    def __init__(self, model: bytes, name: str) -> None:
        self.name, self._model = name, model
        metadata = self._session.get_modelmeta().custom_metadata_map
        if KEY not in metadata:
            raise ValueError(f"its metadata has no {KEY!r}, to declare its rules and observation")
        about = FORMAT.loads(metadata[KEY])
        for key in json.loads(metadata[KEY]):
            one_of("metadata key", key, FORMAT.stamped(asdict(about)))
        read_rules = first_version if about.version == 1 else resolve_rules
        self.training_rules, self.encoding = read_rules(about.rules), about.observation
        self.action_selection = about.action_selection
        inputs = {each.name: each for each in self._session.get_inputs()}
        if "state" in inputs:
            self.memory_size = inputs["state"].shape[-1]
        shape, actions = spaces_of(self.encoding, self.training_rules)
        shapes = {"observation": shape, "action_mask": (actions,), "state": (self.memory_size,)}
        if not inputs.keys() <= shapes.keys() or not isinstance(self.memory_size, int):
            raise ValueError(
                f"its inputs are {', '.join(inputs)}, but may be only observation, action_mask, "
                "and a state of fixed size"
            )
        # A type is named as in "tensor(float)".
        self._types = {name: _TYPES.get(each.type[7:-1], "f4") for name, each in inputs.items()}
        self._outputs: dict[str, tuple[int, ...]] = {"logits": (actions,)}
        if self.memory_size:
            self._outputs["next_state"] = shapes["state"]
        for batch in 1, 3:
            try:
                found = self.run({name: np.zeros((batch, *shapes[name])) for name in shapes})
            except Exception as error:
                raise ValueError(f"it does not run on a batch of {batch}: {error}") from None
            for (output, size), array in zip(self._outputs.items(), found, strict=True):
                if array.shape != (batch, *size):
                    raise ValueError(f"its {output} has shape {array.shape}, not {(batch, *size)}")

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4  # Errors are raised.
        # A model can name other files as its weights. In a folder of its own, it finds none.
        with TemporaryDirectory() as folder:
            (path := Path(folder, "policy.onnx")).write_bytes(self._model)
            try:
                return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
            except Exception as error:
                raise ValueError(f"onnxruntime cannot load it: {error}") from None

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_session"}

    def fingerprint(self) -> object:
        return sha256(self._model).hexdigest()

    def logits(self, turns: Turns) -> Array:
        given = {"observation": turns.observation, "action_mask": turns.action_mask}
        logits, *state = self.run(given | {"state": turns.memory})
        if state:
            turns.memory = state[0]
        return logits

    def run(self, given: dict[str, Array]) -> list[Array]:
        feed = {name: given[name].astype(kind, copy=False) for name, kind in self._types.items()}
        return list(self._session.run([*self._outputs], feed))


def load_onnx(path: Path, name: str) -> OnnxPolicy:
    require_extra("onnx", "an ONNX policy", "onnxruntime")
    with reading(path, "policy"):
        return OnnxPolicy(path.read_bytes(), name)
