"""`policy.npz`: a network's design, rules and weights, with no pickle in it."""

import json
import zipfile
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from tokenize import TokenError
from typing import Any, Literal, NamedTuple

import numpy as np

from gofish_env.checks import one_of
from gofish_env.engine.rules import first_version, resolve_rules, rules_from_json
from gofish_env.jit.records import Array
from gofish_env.nets.design import Design, design_for
from gofish_env.registry import DEFAULT_GAME, GAMES
from gofish_env.storage.files import PathLike, replacing
from gofish_env.storage.formats import Format, reading

_MAX_BYTES = 2**29


@dataclass
class _About:
    version: int
    rules: dict[str, Any] | None
    encoding: str
    width: int
    depth: int
    attention: bool
    belief: bool
    game: str = DEFAULT_GAME
    action_selection: Literal["sampled", "argmax"] = "sampled"
    idle_penalty: bool = False
    restrictions: dict[str, Any] | None = None


FORMAT = Format("policy", 3, _About)


class SavedPolicy(NamedTuple):
    design: Design
    weights: dict[str, Array]
    rules: Any
    action_selection: str
    restrictions: dict[str, Any] | None


def write_policy(path: PathLike, policy: SavedPolicy) -> None:
    design, weights, rules, action_selection, restrictions = policy
    about = {"game": design.game, "rules": rules and asdict(rules), **asdict(design)}
    about |= {"action_selection": action_selection, "restrictions": restrictions}
    text = json.dumps(FORMAT.stamped(about))
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, about=np.array(text), **weights)


def read_policy(path: PathLike) -> SavedPolicy:
    with reading(path, "policy"):
        arrays = _read_arrays(Path(path))
        about = FORMAT.loads(str(arrays["about"]))
        size = about.encoding, about.width, about.depth, about.attention, about.belief
        penalty = about.idle_penalty if about.version >= 3 else about.game == "literature"
        design = design_for(one_of("game", about.game, GAMES), *size, idle_penalty=penalty)
        weights = {}
        for key, shape in design.shapes().items():
            array = arrays[key]
            if array.shape != shape or array.dtype.kind != "f" or not np.isfinite(array).all():
                raise ValueError(f"{key!r} must be finite floats, in shape {shape}")
            weights[key] = array.astype(np.float32)
        rules, restrictions = about.rules and rules_from_json(about.rules), about.restrictions
        if about.version < 3:
            restrictions = first_version({"game": about.game}).restrictions()
        resolve_rules({"game": about.game} | (restrictions or {}))  # It checks their values.
        return SavedPolicy(design, weights, rules, about.action_selection, restrictions)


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
