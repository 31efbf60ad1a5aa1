"""Fixed-size records, which are how compiled code holds its data.

Each is declared twice: as a NumPy dtype, which Numba compiles against, and as a Protocol, which
mypy checks against. A test holds each pair to the same fields.
"""

from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Row = TypeVar("Row", covariant=True)


class Records(Protocol[Row]):
    """An array of records, as compiled code indexes it."""

    def __len__(self) -> int: ...
    def __getitem__(self, row: int, /) -> Row: ...


def record_dtype(*fields: tuple[Any, ...]) -> np.dtype[np.void]:
    return np.dtype(list(fields), align=True)


def clone(records: Array) -> Array:
    """A copy made as plain bytes, which NumPy does far faster than field by field."""
    return records.view(np.uint8).copy().view(records.dtype)
