"""What the server will take from its clients. docs/serving.md lists the same figures."""

from collections.abc import Hashable
from time import monotonic
from typing import NamedTuple


class Refusal(Exception):
    """A request that changed nothing, with the reason in words for a player."""

    def __init__(self, reason: str, status: int = 400) -> None:
        super().__init__(reason)
        self.status = status


class Rate(NamedTuple):
    at_once: int
    per_second: float


class Limits(NamedTuple):
    message_bytes: int = 2048
    upload_bytes: int = 256 * 1024
    review_asks: int = 2000
    tables: int = 1000
    connections: int = 2000
    spectators: int = 30  # at one table
    tabs: int = 8  # of one device, at one table
    backlog: int = 256  # messages that wait for one connection
    messages: Rate = Rate(40, 20)  # on one connection
    requests: Rate = Rate(1000, 50)  # from one address, as are the next two
    new_tables: Rate = Rate(250, 1 / 60)
    wrong_codes: Rate = Rate(10, 1 / 6)
    greeting_seconds: float = 10
    host_away_seconds: float = 20
    idle_seconds: float = 60
    slow_policy_seconds: float = 30
    review_seconds: float = 120
    table_days: float = 30


class Allowance:
    """A token bucket for each client."""

    _CLIENTS_KEPT = 10_000

    def __init__(self, rate: Rate, reason: str) -> None:
        self._rate, self._reason = rate, reason
        self._spent: dict[Hashable, tuple[float, float]] = {}  # how much, and when

    def check(self, client: Hashable = None) -> None:
        if self._owed(client) + 1 > self._rate.at_once:
            raise Refusal(self._reason, 429)

    def spend(self, client: Hashable = None) -> None:
        self.check(client)
        owed = self._owed(client) + 1
        self._spent.pop(client, None)  # The longest unseen stay first, and are forgotten first.
        self._spent[client] = owed, monotonic()
        if len(self._spent) > self._CLIENTS_KEPT:
            del self._spent[next(iter(self._spent))]

    def _owed(self, client: Hashable) -> float:
        owed, when = self._spent.get(client, (0.0, 0.0))
        return max(0.0, owed - (monotonic() - when) * self._rate.per_second)
