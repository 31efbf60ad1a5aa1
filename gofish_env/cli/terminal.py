"""Talking to people at a terminal, or through a pipe."""

import os
import sys
import textwrap
from collections.abc import Iterable

from rich.console import Console

from gofish_env.text.words import printable

_ERASE_SCROLLBACK = "\x1b[3J"


class Quit(Exception):
    """The person has asked to leave, or their input has ended."""


class Terminal:
    def __init__(self) -> None:
        self.console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
        self.interactive = sys.stdin.isatty() and sys.stdout.isatty()

    def say(self, lines: str | Iterable[str] = "", style: str | None = None) -> None:
        width = max(min(self.console.width, 80), 20)
        for line in [lines] if isinstance(lines, str) else lines:
            wrapped = textwrap.fill(printable(line), width, subsequent_indent="      ")
            self.console.print(wrapped, style=style)

    def read(self, prompt: str) -> str:
        """The next line. Raises Quit at the end of input."""
        print(prompt, end="", flush=True)
        raw = sys.stdin.buffer.readline()
        if not raw:
            raise Quit
        line = raw.decode(sys.stdin.encoding or "utf-8", errors="replace").strip()
        if not self.interactive:
            print(printable(line)[: 80 - len(prompt)])
        return line

    def clear(self) -> None:
        """Take what has been shown off the screen, and out of its scrollback."""
        console = self.console
        if not console.is_terminal or console.is_dumb_terminal:
            print("\n" * (console.height if self.interactive else 1))
        elif console.legacy_windows:  # There, Rich can erase a line but not the screen.
            os.system("cls")
        else:
            console.clear()
            print(_ERASE_SCROLLBACK, end="", flush=True)
