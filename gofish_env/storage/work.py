"""Whether saved work is the work that is asked for now, and so may be resumed."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gofish_env.checks import brief
from gofish_env.errors import PolicyError


@dataclass(frozen=True)
class Fingerprint:
    """What identifies an input that is code, such as a policy. None if nothing does."""

    value: object


class _UnidentifiedError(Exception):
    pass


def work_key(*inputs: object, sort_keys: bool = True) -> str | None:
    """A name for the work that these inputs decide: equal inputs give equal keys.

    Saved files are named by their keys, so the way in which a key is made must never change.

    Args:
        inputs: JSON values, NumPy arrays of numbers and `Fingerprint`s, nested in any way.
        sort_keys: False keeps each dict in its own order, as the keys of contests' files do.

    Returns:
        24 hexadecimal digits, or None if a fingerprint is None. Work with no key is not resumed.
    """
    try:
        text = json.dumps(inputs, sort_keys=sort_keys, default=_as_json)
    except _UnidentifiedError:
        return None
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def unfinished_folder(command: str, key: str) -> Path:
    """Where a command keeps its work until it ends well."""
    return Path("runs", f"unfinished-{command}-{key[:12]}")


def find_saved(path: Path) -> Path | None:
    """The file that is named by a key, if it exists. Unfinished commands share their files."""
    if path.exists():
        return path
    if path.parent.match("runs/unfinished-*"):
        return next(path.parents[1].glob(f"unfinished-*/{path.name}"), None)
    return None


def _as_json(value: object) -> object:
    if isinstance(value, Fingerprint):
        if value.value is None:
            raise _UnidentifiedError
        return value.value
    # The bytes of an array of objects are addresses, which stay the same as the objects change.
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        return value.tobytes().hex()
    raise PolicyError(
        f"fingerprint() must return JSON values and NumPy arrays of numbers, not {brief(value)}"
    )
