"""Fixed-size records, which are how compiled code holds its data.

Each is declared as a Protocol, which mypy checks against. `dtype_of` gives Numba its layout.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Protocol, TypeAlias, TypeVar, get_args, get_type_hints

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Int8: TypeAlias = Annotated[int, "i1"]
Int32: TypeAlias = Annotated[int, "i4"]
Row = TypeVar("Row", covariant=True)


class Records(Protocol[Row]):
    """An array of records, as compiled code indexes it."""

    def __len__(self) -> int: ...
    def __getitem__(self, row: int, /) -> Row: ...


def record_dtype(*fields: tuple[Any, ...]) -> np.dtype[np.void]:
    return np.dtype(list(fields), align=True)


def dtype_of(record: type, **sizes: int) -> np.dtype[np.void]:
    """A field is a number, another record, or `Annotated[Array, dtype, *shape]`.

    A shape may have the name of one of the `sizes` in place of a number.
    """
    fields: list[tuple[str, Any, list[int]]] = []
    for name, hint in get_type_hints(record, include_extras=True).items():
        if hint in (bool, int, float):
            fields.append((name, {bool: "?", int: "i8", float: "f8"}[hint], []))
        elif get_args(hint):
            _, dtype, *shape = get_args(hint)
            fields.append((name, dtype, [sizes.get(size, size) for size in shape]))
        else:
            fields.append((name, dtype_of(hint, **sizes), []))
    return record_dtype(*((name, dtype, tuple(shape)) for name, dtype, shape in fields))


def clone(records: Array) -> Array:
    """A copy made as plain bytes, which NumPy does far faster than field by field."""
    return records.view(np.uint8).copy().view(records.dtype)


def concatenated(arrays: Sequence[Array]) -> Array:
    """Arrays of records, joined as plain bytes for the same reason."""
    return np.frombuffer(bytearray().join([each.tobytes() for each in arrays]), arrays[0].dtype)
