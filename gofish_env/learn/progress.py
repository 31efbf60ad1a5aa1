"""Showing how a run is going: a bar on a terminal, and plain lines anywhere else."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

from rich.console import Console
from rich.progress import Progress, TextColumn

from gofish_env.core.display.words import printable

LINES = 10  # in a run, where there is no terminal


class Status(NamedTuple):
    steps: int
    total: int
    win_share: float  # the curve's latest
    against: str


Watcher: TypeAlias = Callable[[Status], object]


@contextmanager
def watching(label: str, quiet: bool = False, bar: bool = True) -> Iterator[Watcher]:
    console = Console(stderr=True)
    bar = bar and console.is_terminal and not quiet
    columns = *Progress.get_default_columns(), TextColumn("{task.fields[news]}", markup=False)
    first: list[tuple[int, float]] = []
    lines_printed = 0

    def show(status: Status) -> None:
        nonlocal lines_printed
        # The first update may compile, so the clock starts after it.
        if len(first) < 2:
            first.append((status.steps, time.monotonic()))
        steps, seconds = status.steps - first[-1][0], time.monotonic() - first[-1][1]
        news = f"{status.win_share:.1%} v {printable(status.against.strip('<>'))}"
        news = f"{steps / seconds:,.0f} steps/s, {news}" if steps and seconds else news
        progress.update(task, completed=status.steps, total=status.total, news=news)
        if not bar and not quiet and status.steps * LINES // status.total > lines_printed:
            lines_printed = status.steps * LINES // status.total
            print(f"{label}: {status.steps:,} of {status.total:,} steps, {news}", file=sys.stderr)

    with Progress(*columns, console=console, transient=True, disable=not bar) as progress:
        task = progress.add_task(label, total=None, news="")
        yield show
