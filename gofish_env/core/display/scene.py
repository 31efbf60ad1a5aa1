"""What one viewer sees of a game. Text and pictures are made from this, so they cannot leak."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class BaseScene:
    """Each game's `Scene` adds what lies on its table."""

    rules: Any
    viewer: int | None  # None is a spectator
    names: tuple[str, ...]
    hands: tuple[tuple[int, ...] | None, ...]  # sorted; None for a hand that is face down
    hand_sizes: tuple[int, ...]
    mover: int | None
    winners: tuple[int, ...]
    latest: tuple[Any, ...]  # the events of the last move
