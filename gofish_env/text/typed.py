"""What every game needs to read a move as people type it."""

import re
from typing import Any

from gofish_env.text.names import folded, is_mark


class UnclearMoveError(ValueError):
    """The line is no legal move. If a player's name would complete it, `so_far` has the rest."""

    def __init__(self, question: str, so_far: Any = None) -> None:
        super().__init__(question)
        self.so_far = so_far


def plain(text: str) -> str:
    return re.sub("['\N{RIGHT SINGLE QUOTATION MARK}]", "", folded(text))


def name_pattern(name: str) -> str:
    """It matches the name in `plain` text, whatever is typed between its words."""
    spaced = "".join(char if char.isalnum() or is_mark(char) else " " for char in plain(name))
    return r"[^\w,]*".join(spaced.split())
