"""Each game's own random streams (SplitMix64), so that no game depends on its neighbours."""

from typing import Any

import numpy as np

from gofish_env.game.compiling import compiled
from gofish_env.game.state import Array

_GAMMA = np.uint64(0x9E3779B97F4A7C15)


@compiled
def next_bits(streams: Array, index: int) -> Any:
    streams[index] += _GAMMA
    bits = streams[index]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@compiled
def offspring(streams: Array, index: int) -> Any:
    """The state of a new stream. One output could be run backwards to its parent; two cannot."""
    return next_bits(streams, index) ^ next_bits(streams, index)


@compiled
def below(streams: Array, index: int, limit: int) -> int:
    """A whole number from 0 to `limit` - 1. The bias is under `limit` parts in 2**48."""
    bits: Any = np.int64(next_bits(streams, index) >> np.uint64(16))
    number: int = bits * limit >> 48
    return number


@compiled
def uniform(streams: Array, index: int) -> float:
    return float(np.int64(next_bits(streams, index) >> np.uint64(11)) / 2.0**53)
