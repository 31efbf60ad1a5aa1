"""Compiled helpers for a design's `write_features`."""

from typing import Any

from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array


@compiled
def put(row: Array, at: int, values: tuple[Any, ...]) -> int:
    """Write some features from `at` on, and return where they end."""
    for place in range(len(values)):
        row[at + place] = values[place]
    return at + len(values)


@compiled
def maximum(first: Any, second: Any) -> Any:
    return first if first > second else second
