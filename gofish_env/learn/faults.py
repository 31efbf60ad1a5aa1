"""Errors in a user's network, loss or reward, as messages that say whose they are."""

from collections.abc import Iterator
from contextlib import contextmanager

from gofish_env.errors import PolicyError

DIVERGED = "if training has diverged, lower the learning rate or the rewards"


@contextmanager
def blaming(prefix: str) -> Iterator[None]:
    """Raise what goes wrong in the block as a ValueError that starts with these words."""
    try:
        yield
    except (PolicyError, ConnectionError):  # An opponent or another process has failed.
        raise
    except Exception as error:
        kind = "" if type(error) is ValueError else f"{type(error).__name__}: "
        raise ValueError(f"{prefix}: {kind}{error}") from error
