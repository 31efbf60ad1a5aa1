"""Things that happen at the table, as the players hear them."""

from dataclasses import dataclass
from typing import Literal

from gofish_env.game.state import NO_RANK, NOBODY, RECENT_EVENTS, PublicRecord

Kind = Literal["ask", "catch", "draw", "refill", "book", "pass"]
_KINDS: tuple[Kind, ...] = ("ask", "catch", "draw", "refill", "book", "pass")  # as in EventKind
FROM_THE_POND = ("catch", "draw", "refill")


@dataclass(frozen=True, slots=True)
class Event:
    """One thing that `seat` did.

    An "ask" names a `target`, and `count` is how many cards it got: 0 is "go fish".
    The `rank` of a "draw" or a "refill" is None, except to the seat that drew.
    """

    kind: Kind
    seat: int
    rank: int | None = None
    target: int | None = None
    count: int = 0


def events_since(public: PublicRecord, first: int) -> list[Event]:
    """The events from number `first` on. One ask or deal never overflows the ring."""
    ring = public["events"]
    rows = (ring[number % RECENT_EVENTS].tolist() for number in range(first, public["num_events"]))
    return [
        Event(
            _KINDS[kind],
            seat,
            None if rank == NO_RANK else rank,
            None if target == NOBODY else target,
            count,
        )
        for kind, seat, rank, target, count in rows
    ]
