"""The fields that several encodings start with: what a seat sees without remembering a thing."""

from gofish_env.engine.encoding import Field
from gofish_env.engine.state import left_of
from gofish_env.go_fish.rules import SUITS, Rules
from gofish_env.go_fish.state import RANK_SLOTS, PublicRecord, row_width
from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array


def visible_fields(rules: Rules) -> tuple[Field, ...]:
    seats, ranks = rules.num_players, rules.num_ranks
    return (
        Field("hand", (ranks,), rules.book_size - 1),
        Field("in_play", (ranks,), SUITS),
        Field("hand_sizes", (seats,), rules.deck_size),
        Field("books", (seats,), rules.deck_size // rules.book_size),
        Field("to_move", (seats,), 1),
        Field("pond_size", (), rules.deck_size),
    )


@compiled
def write_visible(public: PublicRecord, hand: Array, seat: int, out: Array) -> int:
    """Write those fields, and return where they end."""
    seats: int = public.rules.num_players
    at = write_ranks(public, out, 0, hand)
    at = write_ranks(public, out, at, public.in_play)
    for places in range(seats):
        other = left_of(public, seat, places)
        out[at + places] = public.hand_sizes[other]
        out[at + seats + places] = public.books[other]
        out[at + 2 * seats + places] = (other == public.current) & (not public.over)
    out[at + 3 * seats] = public.pond_size
    return at + 3 * seats + 1


@compiled
def write_ranks(public: PublicRecord, out: Array, at: int, row: Array) -> int:
    """Write a row of ranks at `at`, and return where it ends."""
    # A whole padded row is one vector instruction, and the next field overwrites the padding.
    if at + RANK_SLOTS <= len(out):
        for index in range(row_width(public)):
            out[at + index] = row[index]
    else:
        for index in range(public.rules.num_ranks):
            out[at + index] = row[index]
    return at + int(public.rules.num_ranks)
