"""What the server will take from its clients. docs/serving.md lists the same figures."""

import math
import time
from typing import NamedTuple

from limits import parse, storage, strategies

from gofish_env.text.words import counted

_TOO_OFTEN = {
    "messages": "Too many messages.",
    "requests": "Too many requests.",
    "new_tables": "You have opened many tables.",
    "wrong_codes": "Too many wrong codes.",
    "claims": "Too many tries.",
}


class Refusal(ValueError):
    """A request that changed nothing, with the reason in words for a player."""

    def __init__(self, reason: str, status: int = 400) -> None:
        super().__init__(reason)
        self.status = status


class Limits(NamedTuple):
    message_bytes: int = 2048
    upload_bytes: int = 256 * 1024
    asks: int = 2000  # in a game that is played or reviewed
    tables: int = 10_000
    connections: int = 2000
    spectators: int = 30  # at one table
    tabs: int = 8  # of one device, at one table
    reviews: int = 4  # at a time, with one policy
    programs: int = 60  # seats that packages play at one time, each with a process
    backlog: int = 256  # messages that wait for one connection
    messages: str = "40 per 2 seconds"  # from one device
    requests: str = "1000 per 20 seconds"  # from one address, as are the next two
    new_tables: str = "250 per hour"
    wrong_codes: str = "10 per minute"
    claims: str = "20 per minute"  # at one table
    greeting_seconds: float = 10
    silence_seconds: float = 10  # after which a connection counts as lost
    host_away_seconds: float = 20
    idle_seconds: float = 60
    slow_policy_seconds: float = 30
    review_seconds: float = 120


class Rates:
    """How often each client has done each `kind` of thing, which names its rate in the `Limits`."""

    def __init__(self, limits: Limits) -> None:
        self._rates = {kind: parse(getattr(limits, kind)) for kind in _TOO_OFTEN}
        self._counts = strategies.FixedWindowRateLimiter(storage.MemoryStorage())

    def check(self, kind: str, client: str) -> None:
        if not self._counts.test(self._rates[kind], kind, client):
            window = self._counts.get_window_stats(self._rates[kind], kind, client)
            minutes = max(math.ceil((window.reset_time - time.time()) / 60), 1)
            raise Refusal(f"{_TOO_OFTEN[kind]} Try again in {counted(minutes, 'minute')}.", 429)

    def spend(self, kind: str, client: str) -> None:
        self.check(kind, client)
        self._counts.hit(self._rates[kind], kind, client)
