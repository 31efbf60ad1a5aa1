"""The global generators of torch, NumPy and Python, which a user's code may draw from."""

# ruff: noqa: NPY002

import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch


@contextmanager
def global_random(seed: int) -> Iterator[None]:
    """Give the block the numbers of this seed, and then put each generator back as it was."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            random.seed(seed)
            np.random.seed(seed % 2**32)
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
