"""Errors in a user's network, loss or reward, as messages that say whose they are."""

import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gofish_env.errors import PolicyError

DIVERGED = "if training has diverged, lower the learning rate or the rewards"
_LIBRARIES = (
    Path(__file__).parents[1],
    *(Path(sysconfig.get_path(x)) for x in ("stdlib", "purelib")),
)


@contextmanager
def blaming(prefix: str) -> Iterator[None]:
    """Raise what goes wrong in the block as a ValueError that starts with these words."""
    try:
        yield
    except (PolicyError, ConnectionError):  # An opponent or another process has failed.
        raise
    except Exception as error:
        kind = "" if type(error) is ValueError else f"{type(error).__name__}: "
        raise ValueError(f"{prefix}: {kind}{error}{_users_line(error)}") from error


def _users_line(error: Exception) -> str:
    """A command prints no traceback, so the message shows the last line of the user's own code."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.line and not any(map(Path(frame.filename).is_relative_to, _LIBRARIES)):
            return f"\n  {frame.filename}, line {frame.lineno}: {frame.line}"
    return ""
