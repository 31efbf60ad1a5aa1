"""Making a policy that uses global random numbers, or BLAS, play alike in every process."""

import hashlib
import importlib.util
import pickle
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits


class GlobalGenerators:
    """Those of Python, NumPy and torch. `drawn_on` is whether any has moved while seeded."""

    drawn_on = False

    @contextmanager
    def seeded(self, deal_seed: int) -> Iterator[None]:
        """Seed them for a `with` block, and then put them back as they were."""
        # A policy can read a generator's seed, so that must not lead back to the deck.
        seed = int.from_bytes(hashlib.sha256(f"generators {deal_seed}".encode()).digest()[:8])
        with ExitStack() as stack:

            def borrow(get: Callable[[], Any], put: Any, start: Callable[[int], object]) -> None:
                stack.callback(put, get())
                start(seed)
                stack.callback(self._compare, get, pickle.dumps(get()))

            def borrow_torch(torch: Any) -> None:
                borrow(
                    lambda: torch.get_rng_state().numpy(),
                    lambda state: torch.set_rng_state(torch.from_numpy(state)),
                    torch.default_generator.manual_seed,
                )
                stack.callback(torch.set_num_threads, torch.get_num_threads())
                torch.set_num_threads(1)

            borrow(random.getstate, random.setstate, random.seed)
            borrow(np.random.get_state, np.random.set_state, _seed_numpy)
            if torch := sys.modules.get("torch"):
                borrow_torch(torch)
            else:
                sys.meta_path.insert(0, hook := _AfterImport("torch", borrow_torch))
                stack.callback(sys.meta_path.remove, hook)
            stack.enter_context(threadpool_limits(1, "blas"))
            yield

    def _compare(self, get: Callable[[], Any], before: bytes) -> None:
        self.drawn_on |= pickle.dumps(get()) != before


def _seed_numpy(seed: int) -> None:
    np.random.seed(seed % 2**32)  # noqa: NPY002


class _AfterImport:
    """An import hook, which hands a module to `then` before its importer can use it."""

    def __init__(self, name: str, then: Callable[[ModuleType], None]) -> None:
        self.name, self.then, self.searching = name, then, False

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name != self.name or self.searching:
            return None
        self.searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.searching = False
        if spec and spec.loader:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_then(module: ModuleType) -> None:
                del loader.exec_module
                execute(module)
                self.then(module)

            loader.exec_module = execute_then
        return spec
