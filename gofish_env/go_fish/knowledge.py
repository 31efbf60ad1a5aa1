"""Public knowledge: what every player can deduce about each hand from the asks so far.

For each seat and rank:

- `known` cards are certainly there. The rest of the hand is its unknown cards.
- `possible` bounds how many of the unknown cards could be of this rank.
- `window` says that only the newest so many unknown cards could be. "Go fish" closes the
  window, and each secret draw opens it by one. It is what tells the players which card an
  ask has given away, so that they can rule that card out for other ranks.

Nothing here reads a hand.
"""

import numpy as np

from gofish_env.go_fish.state import RANK_SLOTS, PublicRecord, row_width
from gofish_env.jit.compiling import compiled


@compiled
def hear_holds(public: PublicRecord, seat: int, rank: int, count: int) -> None:
    """The seat has shown that it holds at least `count` cards of the rank."""
    while public.known[seat, rank] < count:
        public.known[seat, rank] += 1
        age = public.window[seat, rank]
        for other in range(row_width(public)):
            window = np.int8(public.window[seat, other] - (public.window[seat, other] >= age))
            public.window[seat, other] = window
            possible = np.int8(public.possible[seat, other] - (np.int8(other) == np.int8(rank)))
            public.possible[seat, other] = possible if possible < window else window
    hear_no_book(public, seat, rank)


@compiled
def hear_no_more(public: PublicRecord, seat: int, rank: int) -> None:
    """None of the seat's unknown cards is of the rank."""
    public.possible[seat, rank] = 0
    public.window[seat, rank] = 0


@compiled
def hear_takes(public: PublicRecord, seat: int, rank: int, count: int) -> None:
    """The seat has taken cards in full view."""
    public.known[seat, rank] += count


@compiled
def hear_secret_draw(public: PublicRecord, seat: int, not_rank: int) -> None:
    """The seat has drawn a card that made no book, and that is not of `not_rank`."""
    one_short = np.int8(public.rules.book_size - 1)
    for rank in range(row_width(public)):
        fits = (public.in_play[rank] > 0) & (public.known[seat, rank] < one_short)
        public.window[seat, rank] += fits
        public.possible[seat, rank] += fits & (np.int8(rank) != np.int8(not_rank))


@compiled
def hear_book(public: PublicRecord, seat: int, rank: int) -> None:
    """The seat has laid down a book, which `in_play` no longer counts."""
    hear_holds(public, seat, rank, public.rules.book_size)
    public.known[seat, rank] = 0
    if not public.in_play[rank]:
        for anyone in range(public.rules.num_players):
            hear_no_more(public, anyone, rank)


@compiled
def hear_deal(public: PublicRecord) -> None:
    for seat in range(public.rules.num_players):
        for rank in range(RANK_SLOTS):
            candidates = public.hand_sizes[seat] if public.in_play[rank] else 0
            public.known[seat, rank] = 0
            public.possible[seat, rank] = candidates
            public.window[seat, rank] = candidates


@compiled
def hear_no_book(public: PublicRecord, seat: int, rank: int) -> None:
    """The seat holds no book of the rank, so if it is known to be one short, it has no more."""
    if public.known[seat, rank] >= public.rules.book_size - 1:
        hear_no_more(public, seat, rank)
