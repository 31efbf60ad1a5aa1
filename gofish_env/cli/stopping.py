"""How every command stops early, and what it says then."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from gofish_env.text.words import printable


class _Terminated(KeyboardInterrupt):
    pass


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    """Treat SIGTERM like Ctrl-C, which stops the workers, and then exit with SIGTERM's code."""
    may_handle_signals = threading.current_thread() is threading.main_thread()
    previous = signal.signal(signal.SIGTERM, _interrupt) if may_handle_signals else None
    try:
        yield
    except EOFError as error:  # Typer would take it for the end of input, and say only "Aborted".
        raise ValueError(f"a file ended too soon: {error}") from error
    except KeyboardInterrupt as stop:
        if notes := getattr(stop, "__notes__", []):
            print("Stopped.", *map(printable, notes), file=sys.stderr)
        if isinstance(stop, _Terminated):
            raise SystemExit(128 + signal.SIGTERM) from None
        raise
    finally:
        if previous is not None:
            signal.signal(signal.SIGTERM, previous)


def _interrupt(*_: object) -> NoReturn:
    raise _Terminated
