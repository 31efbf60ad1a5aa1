"""How a batch is run: on how many threads, and into which arrays."""

import os
import weakref
from collections import defaultdict, deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache, partial
from typing import Any

import numpy as np

from gofish_env.checks import true_or_false, whole_number
from gofish_env.game.state import Array

MAX_THREADS = 256
_FEWEST_ROWS_A_THREAD = 256  # Below this, waking a thread costs more than it saves.
_MOST_ROWS_A_SLICE = 1024
_FEWEST_ROWS_TO_RECYCLE = 4096  # The allocator recycles smaller arrays itself.


class Runner:
    def __init__(self, threads: int, reuse_buffers: bool) -> None:
        self.threads = whole_number("threads", threads, 1, MAX_THREADS)
        self.reuse_buffers = true_or_false("reuse_buffers", reuse_buffers)
        self.buffers: dict[str, Array] = {}
        self.spares: dict[str, deque[Array]] = defaultdict(partial(deque, maxlen=1))

    def __reduce__(self) -> tuple[Any, ...]:
        return Runner, (self.threads, self.reuse_buffers)

    def buffer(self, name: str, shape: tuple[int, ...], dtype: Any) -> Array:
        """An array to fill. A name must always come with the same shape and type."""
        if self.reuse_buffers:
            if name not in self.buffers:
                self.buffers[name] = np.empty(shape, dtype)
            return self.buffers[name]
        if shape[0] < _FEWEST_ROWS_TO_RECYCLE:
            return np.empty(shape, dtype)
        # New pages cost a third as much as the step itself, so take back an array's memory once
        # the caller has dropped it. The memoryview makes its views hold on to it, not the memory.
        spare = self.spares[name]
        memory = spare.pop() if spare else np.empty(shape, dtype)
        array = np.asarray(memory.data)
        weakref.finalize(array, spare.append, memory)
        return array

    def run(self, work: Callable[[int, int], int], rows: int) -> list[int]:
        """Call `work(start, stop)` on slices that cover the rows, and return what each did."""
        parts = min(self.threads, rows // _FEWEST_ROWS_A_THREAD)
        if parts < 2:
            return [work(0, rows)]
        # Threads take slices as they come free, so one that wakes late holds nobody up.
        size = min(rows // parts, _MOST_ROWS_A_SLICE)
        starts = iter(range(0, rows, size))

        def take_slices() -> list[int]:
            return [work(start, min(start + size, rows)) for start in starts]

        others = [_helpers(os.getpid()).submit(take_slices) for _ in range(parts - 1)]
        try:
            return [*take_slices(), *(done for other in others for done in other.result())]
        finally:
            wait(others)


@cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """One pool a process, because threads do not survive a fork."""
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix=f"gofish-{process}")
