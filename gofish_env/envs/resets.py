"""The arguments of `reset`: seeds and options."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from gofish_env.checks import MAX_SEED, brief, nearest, seed_or_entropy
from gofish_env.engine.rules import rule_names
from gofish_env.envs.config import DEFAULTS
from gofish_env.jit.records import Array

Seeds: TypeAlias = int | Sequence[int | None] | Array | None

_LIKENESS = 0.75  # of a typo to its word. API checkers' made-up keys must not come this near.


def checked_seed(seed: object) -> int:
    """Gymnasium makes up seeds of 128 bits, which may be given back. Their low bits are used."""
    return seed & MAX_SEED if type(seed) is int and 0 <= seed < 2**128 else seed_or_entropy(seed)


def is_one_seed(seed: Any) -> bool:
    return not isinstance(seed, list | tuple) and np.ndim(seed) == 0


def checked_seeds(seed: Any, count: int) -> Array:
    """A seed for each game. One number is the first, and the rest owe nothing to any other seed."""
    if is_one_seed(seed):
        first = checked_seed(seed)
        spread = np.full(count, first, np.uint64)
        if count > 1:
            rest = np.random.SeedSequence(first, spawn_key=[1])
            spread[1:] = rest.generate_state(count - 1, np.uint64)
        return spread
    seeds = [checked_seed(each) for each in seed]
    if len(seeds) != count:
        raise ValueError(f"give one seed, or a list of {count}, not of {len(seeds)}")
    return np.array(seeds, np.uint64)


def first_seed(env: Any) -> int:
    """The seed of a Gymnasium environment's first `reset`, so that `np_random_seed` repeats it."""
    seed: int = env.np_random_seed
    return seed if seed >= 0 else int(env.np_random.integers(2**63))


def read_options(options: object, known: Sequence[str]) -> Mapping[str, Any]:
    """The options, with a warning for each that is ignored but looks as if it were meant."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise ValueError(
            f"options must be a dict such as {{{known[0]!r}: ...}}, not {brief(options)}"
        )
    for key in options:
        if key not in known and (advice := _advice(key, known)):
            warnings.warn(f"reset ignores the option {key!r}{advice}", stacklevel=5)
    return options


def _advice(key: object, known: Sequence[str]) -> str:
    if guess := nearest(key, known, _LIKENESS):
        return guess
    if nearest(key, ["opponents"], _LIKENESS):
        return "; call env.unwrapped.set_opponents(...) to change them"
    if nearest(key, ["seed"], _LIKENESS) and key != "seat":
        return "; call reset(seed=...)"
    if key == "games":
        return "; only a GameBatch starts from given games"
    if key in ("deck", "owners"):
        return f"; this game takes its deal as {known[0]!r}"
    fixed = [*DEFAULTS, *rule_names()]
    return "; give it when you make the environment" if nearest(key, fixed, _LIKENESS) else ""
