"""The optional log of a game: every public event since the deal, packed into 16 bits each.

A game with no log has one of length 0. Secret draws are logged without their rank, as the table
hears them, so a log may be shown to anyone.
"""

from gofish_env.go_fish.rules import FULL_DECK, Rules
from gofish_env.go_fish.state import RECENT_EVENTS, EventKind, PublicRecord
from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array


def most_events(rules: Rules) -> int:
    # Once the pond is dry, all but two seats may pass after each ask. Draws, books and the passes
    # before that each number no more than the cards.
    return rules.max_asks * (rules.num_players - 1) + 3 * FULL_DECK


@compiled
def announce(
    public: PublicRecord, kind: int, seat: int, rank: int, target: int, count: int
) -> None:
    entry = kind | seat << 3 | (rank + 1) << 6 | (target + 1) << 10 | count << 13
    public.events[ring_slot(public.num_events)] = entry
    public.num_events += 1


@compiled
def ring_slot(number: int) -> int:
    """An event's place in `events`. The mask is a remainder that needs no test of the sign."""
    return number & (RECENT_EVENTS - 1)


@compiled
def write_events(log: Array, public: PublicRecord, first: int) -> None:
    """Add the events from number `first` on, which are still in the public record's ring."""
    for number in range(first, public.num_events if len(log) else 0):
        log[number] = public.events[ring_slot(number)]


def unpack(entry: int) -> tuple[int, int, int, int, int]:
    """One entry's (kind, seat, rank, target, count)."""
    return entry & 7, entry >> 3 & 7, (entry >> 6 & 15) - 1, (entry >> 10 & 7) - 1, entry >> 13


read_entry = compiled(unpack)


@compiled
def is_from_the_pond(kind: int) -> bool:
    return (kind == EventKind.CATCH) | (kind == EventKind.DRAW) | (kind == EventKind.REFILL)
