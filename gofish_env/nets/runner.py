"""Trained networks as policies, and the `policy.npz` file that holds one."""

import json
import zipfile
import zlib
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from tokenize import TokenError

import numpy as np

from gofish_env.files import PathLike, parse_json, reading, replacing, stamped
from gofish_env.game.rules import Rules, rules_from_json
from gofish_env.game.state import Array
from gofish_env.nets.architecture import Design, forward, numpy_backend, numpy_softmax
from gofish_env.policies.policy import Policy, Turns

FORMAT_VERSION = 1
_MAX_BYTES = 2**29
_TOKENS_AT_ONCE = 4096  # Larger slices fall out of the processor's cache, and run slower.


class Network(Policy):
    """A policy that scores every action, and then samples or takes the best."""

    _mode = "sampled"

    @abstractmethod
    def logits(self, turns: Turns) -> Array:
        """[row, action], before the mask."""

    def probabilities(self, turns: Turns) -> Array:
        logits = np.where(turns.action_mask, self.logits(turns), -np.inf)
        chances: Array = numpy_softmax(logits)
        if self._mode == "sampled":
            return chances
        # Ranks that look alike tie, and always taking the lowest would give that away.
        best = chances >= chances.max(axis=1, keepdims=True) * (1 - 1e-4)
        return np.asarray(best / best.sum(axis=1, keepdims=True))

    def act(self, turns: Turns) -> Array:
        return turns.sample(self.probabilities(turns))


class NumpyNetwork(Network):
    """The rank-shared network, without torch. `rules` is None if it was trained for every table."""

    def __init__(
        self, name: str, design: Design, weights: Mapping[str, Array], rules: Rules | None
    ) -> None:
        self.name, self.design, self.weights = name, design, dict(weights)
        self.encoding, self._trained_on = design.encoding, rules

    def _contents(self) -> object:
        return self.weights

    def logits(self, turns: Turns) -> Array:
        backend, step = numpy_backend(self.weights), _TOKENS_AT_ONCE // turns.rules.num_actions
        parts = []
        for start in range(0, len(turns), step):
            features = self.design.features(np, turns.observation[start:][:step], turns.rules)
            parts.append(forward(self.design, backend, features)[0])
        return np.concatenate(parts)

    def save(self, path: PathLike) -> None:
        rules = self._trained_on and asdict(self._trained_on)
        about = stamped("policy", FORMAT_VERSION, {"rules": rules, **asdict(self.design)})
        with replacing(path) as file:
            np.savez(file, allow_pickle=False, about=np.array(json.dumps(about)), **self.weights)


def load_network(path: PathLike, name: str) -> NumpyNetwork:
    with reading(path, "policy"):
        arrays = _read_arrays(Path(path))
        about = parse_json(str(arrays["about"]), "policy", FORMAT_VERSION)
        design = Design(**{option: about[option] for option in asdict(Design())})
        weights = {}
        for layer, (outputs, inputs) in design.layers().items():
            for key, shape in (f"{layer}.weight", (outputs, inputs)), (f"{layer}.bias", (outputs,)):
                array = arrays[key]
                if array.shape != shape or array.dtype.kind != "f" or not np.isfinite(array).all():
                    raise ValueError(f"{key!r} must be finite floats, in shape {shape}")
                weights[key] = array.astype(np.float32)
        rules = None if about["rules"] is None else rules_from_json(about["rules"])
        return NumpyNetwork(name, design, weights, rules)


def _read_arrays(path: Path) -> dict[str, Array]:
    damage = (zipfile.BadZipFile, zlib.error, TokenError, EOFError, RuntimeError, OSError)
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MAX_BYTES:
                raise ValueError(f"it unpacks to more than {_MAX_BYTES:,} bytes")
        with np.load(path, allow_pickle=False) as arrays:
            return {key: np.asarray(array) for key, array in arrays.items()}
    except (*damage, MemoryError) as error:
        raise ValueError(f"it is not a readable .npz file ({error})") from None
