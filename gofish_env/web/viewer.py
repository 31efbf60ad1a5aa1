"""One open page at a table."""

import asyncio
from dataclasses import dataclass, field
from time import monotonic

import msgspec

from gofish_env.web.views import Json


@dataclass(eq=False)
class Viewer:
    """Its messages wait in a queue of its own, so a stalled phone delays nobody else."""

    device: str
    backlog: int
    heard_at: float = field(default_factory=monotonic)
    game_id: str = ""
    told: int = 0  # how many events of that game it has been sent
    outbox: asyncio.Queue[str | None] = field(default_factory=asyncio.Queue)  # None hangs up

    def send(self, message: Json) -> None:
        """A page that has fallen too far behind is cut off. It reconnects, and is told it all."""
        if (waiting := self.outbox.qsize()) < self.backlog:
            self.outbox.put_nowait(msgspec.json.encode(message).decode())
        elif waiting == self.backlog:
            self.hang_up()

    def hang_up(self) -> None:
        self.outbox.put_nowait(None)
