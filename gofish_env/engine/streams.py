"""Each game's own random streams (SplitMix64), so that no game depends on its neighbours."""

from enum import IntEnum
from typing import Any

import numpy as np

from gofish_env.engine.state import BaseRecord
from gofish_env.jit.bits import count_bits, lowest_bit
from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array

_GAMMA = np.uint64(0x9E3779B97F4A7C15)
SPREAD = np.uint64(0xD1342543DE82EF95)  # Multiplying by it puts neighbouring numbers far apart.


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
def any_one(bits: int, rng: Array) -> int:
    """The place of one of the bits that are set, each as likely as the others."""
    for _ in range(below(rng, 0, count_bits(bits))):
        bits &= bits - 1
    place: int = lowest_bit(bits)
    return place


@compiled
def uniform(streams: Array, index: int) -> float:
    return float(np.int64(next_bits(streams, index) >> np.uint64(11)) / 2.0**53)


class Substream(IntEnum):
    """What a stream that branches off a seat's is for."""

    TIES = 0
    FALLBACK = 1
    ADVICE = 2


_PURPOSES = len(Substream)


@compiled
def start_substream(rng: Array, game: BaseRecord, seat: int, purpose: int) -> None:
    """Start `rng` as a stream for this seat and this position, and leave the seat's own unmoved."""
    position = np.uint64(game.public.num_moves * _PURPOSES + purpose)
    rng[0] = game.policy_rng[seat] ^ (position + np.uint64(1)) * SPREAD
    rng[0] = next_bits(rng, 0)


def scattered_seeds(seed: int, first: int, count: int) -> Array:
    """Games' seeds, far from those of any other `seed`, and from the small ones that people use."""
    base = np.random.SeedSequence(seed).generate_state(1, np.uint64)
    return np.asarray(base + np.arange(first, first + count, dtype=np.uint64))
