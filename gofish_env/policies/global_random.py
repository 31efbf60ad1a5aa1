"""The global generators of Python, NumPy and torch, which a user's code may draw from."""

# ruff: noqa: NPY002

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np


def global_states() -> tuple[Any, Any, Any]:
    """Torch's is that of the CPU, and is None unless torch has been imported."""
    torch = sys.modules.get("torch")
    return random.getstate(), np.random.get_state(), torch and torch.get_rng_state().numpy()


@contextmanager
def global_random(seed: int) -> Iterator[None]:
    """Give the block the numbers of this seed, and then put each generator back as it was."""
    torch = sys.modules.get("torch")
    python_state, numpy_state, torch_state = global_states()
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if torch:
        torch.default_generator.manual_seed(seed)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
        if torch:
            torch.set_rng_state(torch.from_numpy(torch_state))
