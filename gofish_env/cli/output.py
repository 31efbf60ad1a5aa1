"""Progress bars, tables of figures, result files, and the folder that a stop leaves."""

import os
import shutil
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from pathlib import Path

import rich.table
from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.text import Text

from gofish_env.arena import workers as arena_workers
from gofish_env.arena.checkpoints import unidentified
from gofish_env.arena.result_files import export
from gofish_env.arena.results import Result
from gofish_env.arena.tables import AnyResult, Role, Table, footnotes, tables_for
from gofish_env.arena.verdicts import verdicts
from gofish_env.arena.workers import LOCAL, ray_cluster
from gofish_env.checks import require_extra, whole_number
from gofish_env.cli import options
from gofish_env.policies.policy import Policy
from gofish_env.storage.files import check_writable, write_text
from gofish_env.storage.work import unfinished_folder, work_key
from gofish_env.text.words import printable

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


@contextmanager
def resumable(
    command: str, checkpoint: Path | None, policies: Sequence[Policy], arguments: object
) -> Iterator[Path | None]:
    """The folder for finished matches. Without `checkpoint`, it lasts until the command ends well.

    Its name then comes from all the `arguments`, so that no other command shares it.
    """
    key = work_key([each.name for each in policies], arguments)
    assert key  # It has no fingerprints. Each pairing in the folder has a key of its own.
    folder = checkpoint or unfinished_folder(command, key)
    try:
        with warnings.catch_warnings():
            if checkpoint is None:
                warnings.filterwarnings("ignore", "pairings with .* are not saved")
            yield folder if checkpoint or os.access(".", os.W_OK) else None
    except (KeyboardInterrupt, OSError, ValueError) as error:
        if any(folder.glob("pairing-*.json")):
            again = (
                f" It plays those of {names} again." if (names := unidentified(policies)) else ""
            )
            error.add_note(f"The same command resumes from the matches in {folder}.{again}")
        elif not isinstance(error, ValueError):
            error.add_note("No match was saved, so the same command starts from the beginning.")
        raise
    if checkpoint is None:
        shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            folder.parent.rmdir()


def show_tables(tables: Sequence[Table], notes: Sequence[str] = ()) -> None:
    """The notes come first, and the answer last. Cells are never markup, and never cut."""
    for note in notes:
        print(printable(note))
    console = Console() if sys.stdout.isatty() or "COLUMNS" in os.environ else Console(width=200)
    plus_minus = "+/-" if console.options.ascii_only else "±"
    for table in sorted(tables, key=lambda table: table.role):
        header, *rows = (
            [Text(printable(cell).replace("±", plus_minus)) for cell in row] for row in table.grid()
        )
        drawn = rich.table.Table(
            box=box.SIMPLE_HEAD, collapse_padding=True, pad_edge=False, show_edge=False
        )
        for place, name in enumerate(header):
            drawn.add_column(name, justify="right" if place else "left", overflow="fold")
        for row in rows:
            drawn.add_row(*row)
        console.print("", Text(printable(table.title), style="bold"), drawn, sep="\n")


def show(results: Sequence[AnyResult], details: bool, beside: Sequence[Result] = ()) -> None:
    tables = [each for each in tables_for(results, beside) if details or each.role > Role.DETAIL]
    show_tables(tables, footnotes(results, with_habits=details))
    show_verdicts(results)


def show_verdicts(results: Sequence[AnyResult]) -> None:
    if lines := list(verdicts(results)):
        print("", *map(printable, lines), sep="\n")


class Reports:
    """The files that a command was asked for. They are checked before any game is played."""

    def __init__(self, force: bool, details: bool = False, **paths: Path | None) -> None:
        self.force, self.details = force, details
        self.paths = {form: path for form, path in paths.items() if path}
        if "html" in self.paths:
            require_extra("report", "--html", "matplotlib", "jinja2")
        check_writable([path for path in self.paths.values() if path != STANDARD_OUTPUT], force)

    def publish(self, results: Sequence[AnyResult], beside: Sequence[Result] = ()) -> None:
        """Write the files, and print the results even if that fails."""
        printed = [form for form, path in self.paths.items() if path == STANDARD_OUTPUT]
        try:
            for form, path in self.paths.items():
                if form not in printed:
                    write_text(path, export(results, form, path.stem, beside), self.force)
                    print(printable(f"Saved {path}."), file=sys.stderr)
        finally:
            for form in printed:
                print(export(results, form, "results", beside), end="")
            if not printed:
                show(results, self.details, beside)
