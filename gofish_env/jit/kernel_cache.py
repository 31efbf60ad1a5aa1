"""Numba's disk cache, keyed on all of the package's compiled code, and safe from damage."""

import hashlib
import pickle
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import numba
from boltons.fileutils import atomic_save
from numba.core import config, sigutils
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

_IMPORTED = re.compile(rb"^from gofish_env\.([\w.]+) import", re.MULTILINE)
_UNCACHED_RECORDS: set[Any] = set()


def never_cache_for(record: Any) -> None:
    """For a game outside the package: an edit to its rules would not change the fingerprint."""
    _UNCACHED_RECORDS.add(numba.from_dtype(record))


class KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _Entries(Path(self._cache_path), self._impl.filename_base)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        arguments, _ = sigutils.normalize_signature(signature)
        if _UNCACHED_RECORDS & {*arguments, *(getattr(each, "dtype", None) for each in arguments)}:
            return
        with suppress(OSError, ValueError):  # A full or read-only disk: run uncached.
            super().save_overload(signature, compiled)

    def _index_key(self, signature: Any, codegen: Any) -> str:
        # Numba would add a pickle of the closure, which differs in each process. A variant's name
        # and the fingerprint cover that.
        code = self._py_func.__code__.co_code
        return repr((numba.__version__, signature, codegen.magic_tuple(), code))


class _Entries:
    """One file for each key. It starts with a checksum of the sources, the key and its own code.

    Numba's own files have no checksum, and their index is written apart from the code. So they can
    give back damaged machine code, or that of older sources.
    """

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder, name
        self._sources = _fingerprint()  # as they are at import, which is what will be compiled

    def load(self, key: str) -> Any:
        with suppress(OSError):
            checksum, _, code = self._path(key).read_bytes().partition(b"\n")
            if checksum == self._checksum(key, code):
                return pickle.loads(code)
        return None

    def save(self, key: str, compiled: Any) -> None:
        code = dumps(compiled)
        with atomic_save(str(self._path(key)), part_file=f"{uuid4().hex}.part") as file:
            file.write(self._checksum(key, code) + b"\n" + code)

    def _path(self, key: str) -> Path:
        return self._folder / f"{self._name}.{_hash(key.encode())[:12]}.nbc"

    def _checksum(self, key: str, code: bytes) -> bytes:
        return _hash(f"{self._sources} {self._name} {key}".encode() + code).encode()


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@cache
def _fingerprint() -> str:
    """A hash of each file that has compiled code in it, and of all that those import.

    Numba's own stamp covers one file, which would leave a cached bot on old rules.
    """
    package = Path(__file__).parents[1]
    sources = {path: path.read_bytes() for path in package.rglob("*.py")}
    used = [
        path
        for path, source in sources.items()
        if b"jit.compiling" in source or path.name == "definition.py"
    ]
    for path in used:
        for module in _IMPORTED.findall(sources[path]):
            imported = package.joinpath(*module.decode().split(".")).with_suffix(".py")
            if imported in sources and imported not in used:
                used.append(imported)
    # Arrays that are read from these files are compiled in.
    constants = [path.read_bytes() for path in sorted(package.rglob("*.constants.npz"))]
    checks_bounds = repr(getattr(config, "BOUNDSCHECK", None)).encode()
    return _hash(b"".join([checks_bounds, *constants, *(sources[path] for path in sorted(used))]))
