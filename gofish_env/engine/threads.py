"""Splitting compiled work over threads."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

Task = TypeVar("Task")
Done = TypeVar("Done")

MAX_THREADS = 256
_FEWEST_ROWS_A_THREAD = 256  # Below this, waking a thread costs more than it saves.
_MOST_ROWS_A_SLICE = 1024


def run_in_slices(work: Callable[[int, int], int], rows: int, threads: int) -> list[int]:
    """Call `work(start, stop)` on slices that cover the rows, and return what each did."""
    parts = min(threads, rows // _FEWEST_ROWS_A_THREAD)
    if parts < 2:
        return [work(0, rows)]
    size = min(rows // parts, _MOST_ROWS_A_SLICE)
    return run_each(lambda start: work(start, min(start + size, rows)), range(0, rows, size), parts)


def run_each(work: Callable[[Task], Done], tasks: Sequence[Task], threads: int) -> list[Done]:
    """`work(task)` for each task, in their order."""
    # Threads take tasks as they come free, so one that wakes late holds nobody up.
    numbers, done = iter(range(len(tasks))), dict[int, Done]()

    def take_tasks() -> None:
        for number in numbers:
            done[number] = work(tasks[number])

    others = [_helpers(os.getpid()).submit(take_tasks) for _ in range(min(threads, len(tasks)) - 1)]
    try:
        take_tasks()
        for other in others:
            other.result()
    finally:
        wait(others)
    return [done[number] for number in range(len(tasks))]


@cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """One pool a process, because threads do not survive a fork."""
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix=f"gofish-{process}")
