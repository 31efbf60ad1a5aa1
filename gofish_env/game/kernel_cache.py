"""Numba's disk cache, keyed on all of the package's compiled code."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba.core import config
from numba.core.caching import FunctionCache


class KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Numba's own stamp covers one file, which would leave a cached bot on old rules.
        self._cache_file._source_stamp = _fingerprint()

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # Numba would add a pickle of the closure, which differs in each process. A variant's name
        # and the fingerprint cover that.
        code = hashlib.sha256(self._py_func.__code__.co_code).hexdigest()
        return signature, codegen.magic_tuple(), code


@cache
def _fingerprint() -> str:
    """A hash of each folder of the package that has compiled code in it, at any depth."""
    digest = hashlib.sha256(repr(getattr(config, "BOUNDSCHECK", None)).encode())
    for folder in sorted(Path(__file__).parents[1].iterdir()):
        sources = b"".join(path.read_bytes() for path in sorted(folder.rglob("*.py")))
        if b"game.compiling" in sources:
            digest.update(sources)
    return digest.hexdigest()
