"""Showing how a run is going: a bar on a terminal, and plain lines anywhere else."""

import shlex
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import NamedTuple, TypeAlias

from rich.console import Console
from rich.progress import Progress, TextColumn

from gofish_env.arena.scoring import scoring
from gofish_env.engine.rules import describe_rules
from gofish_env.learn.config import SELF, Config
from gofish_env.storage.run_folder import RunFolder
from gofish_env.text.words import printable

LINES = 10  # in a run, where there is no terminal


class Status(NamedTuple):
    steps: int
    total: int
    rate: float  # steps a second, in the last update
    win_share: float  # the curve's latest
    against: str


Watcher: TypeAlias = Callable[[Status], object]


@contextmanager
def watching(label: str, quiet: bool = False, bar: bool = True) -> Iterator[Watcher]:
    console = Console(stderr=True)
    bar = bar and console.is_terminal and not quiet
    columns = *Progress.get_default_columns(), TextColumn("{task.fields[news]}", markup=False)
    lines_printed = 0

    def show(status: Status) -> None:
        nonlocal lines_printed
        steps, total, rate, share, against = status
        news = f"{rate:,.0f} steps/s, wins about {share:.0%} v {printable(against.strip('<>'))}"
        progress.update(task, completed=steps, total=total, news=news)
        if not (bar or quiet) and steps * LINES // total > lines_printed:
            lines_printed = steps * LINES // total
            print(f"{label}: {steps:,} of {total:,} steps, {news}", file=sys.stderr)

    with Progress(*columns, console=console, transient=True, disable=not bar) as progress:
        task = progress.add_task(label, total=None, news="")
        yield show


@contextmanager
def announced(folder: RunFolder, config: Config, quiet: bool = False) -> Iterator[None]:
    """Say where the training is, and if it is stopped, how to go on."""
    where = f"{len(config.tables)} tables" if config.tables[1:] else describe_rules(config.rules)
    beside = f", beside {', '.join(config.partners)}" * (set(config.partners) != {SELF})
    if not quiet:
        against = ", ".join(config.opponents)
        print(f"Training in {folder}: {where}{beside}, against {against}.", file=sys.stderr)
    mixes = [config.opponents, config.partners]
    mixes += (mix or {} for table in config.tables for mix in (table.opponents, table.partners))
    suite = scoring(config.rules).suite
    if met := sorted(set(suite.held_out if suite else ()) & set(chain(*mixes))):
        message = f"the benchmark holds out {', '.join(met)}; do not report a held-out score"
        warnings.warn(f"{message} for this agent", stacklevel=1)
    try:
        yield
    except (KeyboardInterrupt, OSError) as error:
        error.add_note(f"To continue: gofish train --resume --out {shlex.quote(str(folder))}")
        raise
