"""Splitting a batch's step over threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache

MAX_THREADS = 256
_FEWEST_ROWS_A_THREAD = 256  # Below this, waking a thread costs more than it saves.
_MOST_ROWS_A_SLICE = 1024


def run_in_slices(work: Callable[[int, int], int], rows: int, threads: int) -> list[int]:
    """Call `work(start, stop)` on slices that cover the rows, and return what each did."""
    parts = min(threads, rows // _FEWEST_ROWS_A_THREAD)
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
