"""`policy.npz`: a network's design, rules and weights, with no pickle in it."""

import json
import zipfile
import zlib
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from tokenize import TokenError

import numpy as np

from gofish_env.core.files import PathLike, replacing
from gofish_env.core.formats import Format, reading
from gofish_env.go_fish.network.design import Design
from gofish_env.go_fish.rules import Rules
from gofish_env.jit.records import Array

_MAX_BYTES = 2**29


@dataclass(frozen=True, kw_only=True)
class _About(Design):
    rules: Rules | None


FORMAT = Format("policy", 1, _About)


def write_policy(
    path: PathLike, design: Design, weights: dict[str, Array], rules: Rules | None
) -> None:
    about = FORMAT.stamped({"rules": rules and asdict(rules), **asdict(design)})
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, about=np.array(json.dumps(about)), **weights)


def read_policy(path: PathLike) -> tuple[Design, dict[str, Array], Rules | None]:
    with reading(path, "policy"):
        arrays = _read_arrays(Path(path))
        about = FORMAT.loads(str(arrays["about"]))
        design = Design(*(getattr(about, field.name) for field in fields(Design)))
        weights = {}
        for key, shape in design.shapes().items():
            array = arrays[key]
            if array.shape != shape or array.dtype.kind != "f" or not np.isfinite(array).all():
                raise ValueError(f"{key!r} must be finite floats, in shape {shape}")
            weights[key] = array.astype(np.float32)
        return design, weights, about.rules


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
