"""Progress bars, grids of figures and result files."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Column, Table
from rich.text import Text

from gofish_env.arena import workers as arena_workers
from gofish_env.arena.cluster import LOCAL, ray_cluster
from gofish_env.arena.formatting import footnotes, grids_for
from gofish_env.arena.grids import Grid
from gofish_env.arena.result_files import export
from gofish_env.arena.results import Finding
from gofish_env.cli import options
from gofish_env.core.checks import require_extra, whole_number
from gofish_env.core.display.words import printable
from gofish_env.core.files import check_writable, write_text

STANDARD_OUTPUT = options.STANDARD_OUTPUT


@contextmanager
def progress_bar(label: str) -> Iterator[arena_workers.Progress]:
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def backend(ray: str | None, workers: int) -> Iterator[None]:
    """Where the games run. What Ray or a policy prints meanwhile is kept out of the results."""
    with redirect_stdout(sys.stderr), ExitStack() as stack:
        if ray is not None:
            whole_number("with --ray, --workers", workers, 2, arena_workers.MAX_WORKERS)
            stack.enter_context(ray_cluster(ray, workers if ray == LOCAL else None))
        yield


def show_grid(grid: Grid) -> None:
    """Cells are plain text, never markup, and are folded but never cut."""
    console = Console() if sys.stdout.isatty() or "COLUMNS" in os.environ else Console(width=200)
    columns = [
        Column(Text(printable(name)), justify="right" if place else "left", overflow="fold")
        for place, name in enumerate(grid.header)
    ]
    drawn = Table(
        *columns, box=box.SIMPLE_HEAD, collapse_padding=True, pad_edge=False, show_edge=False
    )
    plus_minus = "+/-" if console.options.ascii_only else "±"
    for row in grid.rows:
        drawn.add_row(*(Text(printable(cell).replace("±", plus_minus)) for cell in row))
    console.print(Text(grid.title, style="bold"), drawn, "", sep="\n")


def show(findings: Sequence[Finding]) -> None:
    for grid in grids_for(findings):
        show_grid(grid)
    for note in footnotes(findings):
        print(printable(note))


class Reports:
    """The files that a command was asked for. They are checked before any game is played."""

    def __init__(self, force: bool, **paths: Path | None) -> None:
        self.force = force
        self.paths = {form: path for form, path in paths.items() if path}
        if "html" in self.paths:
            require_extra("report", "--html", "matplotlib")
        check_writable([path for path in self.paths.values() if path != STANDARD_OUTPUT], force)

    def publish(self, findings: Sequence[Finding]) -> None:
        """Write the files, and print the results even if that fails."""
        printed = [form for form, path in self.paths.items() if path == STANDARD_OUTPUT]
        try:
            for form, path in self.paths.items():
                if form not in printed:
                    write_text(path, export(findings, form), self.force)
        finally:
            for form in printed:
                print(export(findings, form), end="")
            if not printed:
                show(findings)
