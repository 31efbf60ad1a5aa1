"""Talking to people at a terminal, or through a pipe."""

import sys
import textwrap
from collections.abc import Iterable

from rich.console import Console

from gofish_env.display.text import printable

_ERASE_SCREEN_AND_SCROLLBACK = "\x1b[H\x1b[2J\x1b[3J"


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
        """The next line. Raises EOFError at the end of input."""
        print(prompt, end="", flush=True)
        raw = sys.stdin.buffer.readline()
        if not raw:
            raise EOFError
        line = raw.decode(sys.stdin.encoding or "utf-8", errors="replace").strip()
        if not self.interactive:
            print(printable(line)[: 80 - len(prompt)])
        return line

    def clear(self) -> None:
        if self.console.is_terminal and not self.console.is_dumb_terminal:
            print(_ERASE_SCREEN_AND_SCROLLBACK, end="", flush=True)
        else:
            print("\n" * (self.console.height if self.interactive else 1))
