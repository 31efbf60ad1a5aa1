"""Things that happen at the table, as the players hear them."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal, get_args

from gofish_env.engine.state import NOBODY
from gofish_env.engine.store import GameStore
from gofish_env.go_fish.log import unpack
from gofish_env.go_fish.state import NO_RANK, RECENT_EVENTS

Kind = Literal["ask", "catch", "draw", "refill", "book", "pass"]
_KINDS: tuple[Kind, ...] = get_args(Kind)  # in the order of EventKind
FROM_THE_POND = ("catch", "draw", "refill")


@dataclass(frozen=True, slots=True)
class Event:
    """One thing that a player did.

    Attributes:
        kind: "ask", "catch" (drew the rank asked for), "draw", "refill" (an empty hand drew a
            card), "book" or "pass".
        seat: The seat that did it.
        rank: The rank asked for, drawn or laid down. For a "draw" or a "refill" it is None,
            except in the history of the seat that drew.
        target: The seat that was asked. None unless this is an "ask".
        count: The cards handed over, drawn or laid down. An "ask" with 0 got "go fish".
    """

    kind: Kind
    seat: int
    rank: int | None = None
    target: int | None = None
    count: int = 0


def history_of(store: GameStore, row: int, seat: int | None, first: int = 0) -> list[Event]:
    """A game's events from number `first` on, with the ranks of `seat`'s own draws filled in."""
    entries = store.logs[row, : store.games["public"]["num_events"][row]].tolist()
    if seat is None:
        return list(map(logged_event, entries[first:]))
    events, pond = [], iter(store.games["deck"][row, store.rules.cards_dealt :].tolist())
    for event in map(logged_event, entries):
        if event.kind in FROM_THE_POND:
            rank = next(pond)
            event = as_drawn(event, rank) if event.seat == seat else event
        events.append(event)
    return events[first:]


def events_since(public: Any, first: int) -> list[Event]:
    """A public record's events from number `first` on. One ask never overflows its ring."""
    ring, numbers = public["events"], range(first, public["num_events"])
    return [logged_event(ring.item(number % RECENT_EVENTS)) for number in numbers]


@cache
def logged_event(entry: int) -> Event:
    kind, seat, rank, target, count = unpack(entry)
    shown = None if rank == NO_RANK else rank
    return Event(_KINDS[kind], seat, shown, None if target == NOBODY else target, count)


@cache
def as_drawn(event: Event, rank: int) -> Event:
    """A draw, as the seat that made it knows it."""
    return replace(event, rank=rank)
