"""SIGTERM as an orderly stop, and what a stop has to say."""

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
def unwinding_on_sigterm() -> Iterator[None]:
    """Treat SIGTERM like Ctrl-C, which stops the workers, and then exit with SIGTERM's code."""
    if threading.current_thread() is not threading.main_thread():  # No other may handle signals.
        yield
        return
    previous = signal.signal(signal.SIGTERM, _interrupt)
    try:
        yield
    except KeyboardInterrupt as stop:
        if notes := getattr(stop, "__notes__", []):
            print("Stopped.", *map(printable, notes), file=sys.stderr)
        if isinstance(stop, _Terminated):
            raise SystemExit(128 + signal.SIGTERM) from None
        raise
    finally:
        signal.signal(signal.SIGTERM, previous)


def _interrupt(*_: object) -> NoReturn:
    raise _Terminated
