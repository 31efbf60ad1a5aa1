"""The optional log of a game: every event since the deal, in entries of 16 bits. All are public.

    kind       seat         target                 card             hit
    ASK        the asker    who is asked           the card         whether it was there
    CLAIM      the claimer  who scores, as a team  the set's first  whether it is right
    SHOW       the holder   who was named          the card         whether they are the same
    HAND_OVER  the giver    who takes the turn     0                0

Six SHOW entries follow each CLAIM. If a wrong claim is not shown, their `hit` is 0, and their seats
are the holders in rising order. That tells only how many cards each hand lost.
"""

from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array
from gofish_env.literature.rules import SET_SIZE, Rules
from gofish_env.literature.state import PublicRecord

ASK, CLAIM, SHOW, HAND_OVER = range(4)


def most_events(rules: Rules) -> int:
    """Each set brings a claim, its cards, and at most one hand-over."""
    return rules.max_asks + rules.num_sets * (SET_SIZE + 2)


@compiled
def announce(
    public: PublicRecord, log: Array, kind: int, seat: int, target: int, card: int, hit: bool
) -> None:
    if len(log):
        log[public.num_events] = _write_entry(kind, seat, target, card, hit)
    public.num_events += 1


def pack(kind: int, seat: int, target: int, card: int = 0, hit: bool = False) -> int:
    return kind | seat << 2 | target << 5 | card << 8 | hit << 14


def unpack(entry: int) -> tuple[int, int, int, int, int]:
    """One entry's (kind, seat, target, card, hit)."""
    return entry & 3, entry >> 2 & 7, entry >> 5 & 7, entry >> 8 & 63, entry >> 14


_write_entry, read_entry = compiled(pack), compiled(unpack)
