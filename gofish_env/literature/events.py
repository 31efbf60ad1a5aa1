"""Things that happen at the table. Every player hears all of them."""

from dataclasses import dataclass
from typing import Literal

from gofish_env.engine.store import GameStore
from gofish_env.literature.log import ASK, CLAIM, HAND_OVER, unpack
from gofish_env.literature.rules import SET_SIZE
from gofish_env.literature.state import CANCELLED


@dataclass(frozen=True, slots=True)
class Event:
    """One move, and what came of it. A field that its kind does not have is None, or empty.

    Attributes:
        kind: "ask", "claim" or "hand_over".
        seat: The seat that moved.
        target: The seat that was asked, or that was given the turn.
        card: The card asked for.
        hit: Whether the ask got its card, or the claim was right.
        set: The set claimed.
        named: The seat that the claim named for each of the set's six cards.
        holders: The seat that held each of them.
        scorer: The team that scored the set. None if it was cancelled.
    """

    kind: Literal["ask", "claim", "hand_over"]
    seat: int
    target: int | None = None
    card: int | None = None
    hit: bool | None = None
    set: int | None = None
    named: tuple[int, ...] = ()
    holders: tuple[int, ...] = ()
    scorer: int | None = None


def events_since(store: GameStore, row: int, first: int = 0) -> list[Event]:
    """A game's events, from this entry of its log on."""
    logged = store.logs[row, first : store.games["public"]["num_events"][row]]
    entries, events = map(unpack, logged.tolist()), []
    for kind, seat, target, card, hit in entries:
        if kind == ASK:
            events.append(Event("ask", seat, target, card, bool(hit)))
        elif kind == HAND_OVER:
            events.append(Event("hand_over", seat, target))
        elif kind == CLAIM:
            _, holders, named, *_ = zip(*(next(entries) for _ in range(SET_SIZE)), strict=True)
            set_, scorer = card // SET_SIZE, None if target == CANCELLED else target
            events.append(Event("claim", seat, None, None, bool(hit), set_, named, holders, scorer))
    return events
