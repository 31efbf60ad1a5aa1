"""SIGTERM as an orderly stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn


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
    except _Terminated:
        raise SystemExit(128 + signal.SIGTERM) from None
    finally:
        signal.signal(signal.SIGTERM, previous)


def _interrupt(*_: object) -> NoReturn:
    raise _Terminated
