"""The entry point, which turns a user's mistake into one line and an exit code."""

import io
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, get_args, get_type_hints

import typer

from gofish_env.cli import options
from gofish_env.cli.benchmark import benchmark
from gofish_env.cli.bot import bot
from gofish_env.cli.contest import contest
from gofish_env.cli.crossplay import crossplay
from gofish_env.cli.dataset import dataset
from gofish_env.cli.eval import evaluate
from gofish_env.cli.exploit import exploit
from gofish_env.cli.moves import moves
from gofish_env.cli.paths import with_checked_paths
from gofish_env.cli.play import play
from gofish_env.cli.plot import plot
from gofish_env.cli.report import report
from gofish_env.cli.serve import serve
from gofish_env.cli.stopping import stopping_cleanly
from gofish_env.cli.tournament import tournament
from gofish_env.cli.train import train
from gofish_env.cli.watch import replay, watch
from gofish_env.errors import MissingExtraError
from gofish_env.version import __version__

_VALUES = {bool: "", int: "N", float: "X", Path: "PATH"}


def _describe_values(command: Callable[..., None]) -> None:
    """Name each option's value plainly in the help, and have whole numbers take 1e4 too."""
    for hint in get_type_hints(command, include_extras=True).values():
        match get_args(hint):
            case kind, typer.models.OptionInfo() as option:
                if kind in (int, int | None):
                    option.parser = options.count
                if option.metavar is None:
                    names = (name for base, name in _VALUES.items() if kind in (base, base | None))
                    option.metavar = next(names, "TEXT")


app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
_SCORING = evaluate, benchmark, tournament, crossplay, report, exploit
for command in (train, plot, *_SCORING, contest, bot, dataset, moves, play, watch, replay, serve):
    _describe_values(command)
    name = "eval" if command is evaluate else None
    app.command(name)(stopping_cleanly()(with_checked_paths(command)))


def _print_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def gofish(
    version: Annotated[
        bool,
        typer.Option("--version", metavar="", callback=_print_version, help="Print the version."),
    ] = False,
) -> None:
    """Go Fish and Literature for reinforcement learning: train, benchmark, watch and play."""


def main(arguments: list[str] | None = None) -> None:
    with warnings.catch_warnings():
        warnings.showwarning = _show_warning
        try:
            if [word.partition("=")[0] for word in arguments or sys.argv].count("--rules") > 1:
                raise ValueError("give --rules once, with commas, as in pairs,give=one")
            with _standard_output():
                app(arguments, "gofish")
        except (ValueError, MissingExtraError, OSError) as error:
            _complain("error", "\n".join([str(error), *getattr(error, "__notes__", [])]))
            raise SystemExit(1) from None


@contextmanager
def _standard_output() -> Iterator[None]:
    """Escape what it cannot encode, and meet a full disk now, while that can still be reported."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        yield
    finally:
        try:
            print(end="", flush=True)
        except OSError as error:
            with suppress(OSError):
                sys.stdout.close()  # Python would otherwise try again as it exits.
            raise OSError(error.errno, error.strerror, "standard output") from None


def _show_warning(message: Warning | str, *where: Any, **more: Any) -> None:
    _complain("warning", message)


def _complain(kind: str, message: object) -> None:
    from gofish_env.text.words import printable

    print(f"{kind}:", "\n".join(map(printable, str(message).splitlines())), file=sys.stderr)
