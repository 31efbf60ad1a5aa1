"""Things that happen at the table. Every player hears all of them."""

from dataclasses import dataclass, replace
from typing import Literal

from gofish_env.engine.store import GameStore
from gofish_env.literature.log import ASK, CLAIM, HAND_OVER, SHOW, unpack
from gofish_env.literature.rules import SET_SIZE, Rules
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
        holders: The seat that held each of them. It is empty if a wrong claim is not shown.
        scorer: The team that scored the set. None if it was cancelled.
        hand_sizes: After a wrong claim that is not shown, the cards left in each seat's hand.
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
    hand_sizes: tuple[int, ...] = ()


def events_since(store: GameStore, row: int, first: int = 0) -> list[Event]:
    """A game's events, from this entry of its log on."""
    log = store.logs[row, : store.games["public"]["num_events"][row]].tolist()
    entries, events = enumerate(map(unpack, log[first:]), first), []
    for number, (kind, seat, target, card, hit) in entries:
        if kind == ASK:
            events.append(Event("ask", seat, target, card, bool(hit)))
        elif kind == HAND_OVER:
            events.append(Event("hand_over", seat, target))
        elif kind == CLAIM:
            end = number + 1 + SET_SIZE
            _, holders, named, *_ = zip(*map(unpack, log[number + 1 : end]), strict=True)
            set_, scorer = card // SET_SIZE, None if target == CANCELLED else target
            claim = Event("claim", seat, None, None, bool(hit), set_, named, holders, scorer)
            if not hit and not store.rules.show_wrong_claims:
                claim = replace(claim, holders=(), hand_sizes=_hand_sizes(store.rules, log[:end]))
            events.append(claim)
    return events


def _hand_sizes(rules: Rules, log: list[int]) -> tuple[int, ...]:
    sizes = [rules.hand_size] * rules.num_players
    for kind, seat, target, _, hit in map(unpack, log):
        if kind == ASK:
            sizes[seat] += hit
            sizes[target] -= hit
        elif kind == SHOW:
            sizes[seat] -= 1
    return tuple(sizes)
