"""The table's list: what anyone who listens knows about each hand.

For each seat and rank:

- `known` cards are certainly there. The rest of the hand is its unknown cards.
- `possible` bounds how many of the unknown cards could be of this rank.
- `window` says that only the newest so many unknown cards could be. "Go fish" closes the
  window, and each secret draw opens it by one. It is what lets the table tell which card an
  ask has given away, and so rule that card out for other ranks.

Nothing here reads a hand.
"""

import numpy as np

from gofish_env.game.compiling import compiled
from gofish_env.game.state import RANK_SLOTS, TableRecord, row_width


@compiled
def hear_holds(table: TableRecord, seat: int, rank: int, count: int) -> None:
    """The seat has shown that it holds at least `count` cards of the rank."""
    while table.known[seat, rank] < count:
        table.known[seat, rank] += 1
        age = table.window[seat, rank]
        for other in range(row_width(table)):
            window = np.int8(table.window[seat, other] - (table.window[seat, other] >= age))
            table.window[seat, other] = window
            possible = np.int8(table.possible[seat, other] - (np.int8(other) == np.int8(rank)))
            table.possible[seat, other] = min(possible, window)
    hear_no_book(table, seat, rank)


@compiled
def hear_no_more(table: TableRecord, seat: int, rank: int) -> None:
    """None of the seat's unknown cards is of the rank."""
    table.possible[seat, rank] = 0
    table.window[seat, rank] = 0


@compiled
def hear_takes(table: TableRecord, seat: int, rank: int, count: int) -> None:
    """The seat has taken cards in full view."""
    table.known[seat, rank] += count


@compiled
def hear_secret_draw(table: TableRecord, seat: int, not_rank: int) -> None:
    """The seat has drawn a card that made no book, and that is not of `not_rank`."""
    one_short = np.int8(table.rules.book_size - 1)
    for rank in range(row_width(table)):
        fits = (table.in_play[rank] > 0) & (table.known[seat, rank] < one_short)
        table.window[seat, rank] += fits
        table.possible[seat, rank] += fits & (np.int8(rank) != np.int8(not_rank))


@compiled
def hear_book(table: TableRecord, seat: int, rank: int) -> None:
    """The seat has laid down a book, which `in_play` no longer counts."""
    hear_holds(table, seat, rank, table.rules.book_size)
    table.known[seat, rank] = 0
    if not table.in_play[rank]:
        for anyone in range(table.rules.num_players):
            hear_no_more(table, anyone, rank)


@compiled
def hear_deal(table: TableRecord) -> None:
    for seat in range(table.rules.num_players):
        for rank in range(RANK_SLOTS):
            candidates = table.hand_sizes[seat] if table.in_play[rank] else 0
            table.known[seat, rank] = 0
            table.possible[seat, rank] = candidates
            table.window[seat, rank] = candidates


@compiled
def hear_no_book(table: TableRecord, seat: int, rank: int) -> None:
    """The seat holds no book of the rank, so if it is known to be one short, it has no more."""
    if table.known[seat, rank] >= table.rules.book_size - 1:
        hear_no_more(table, seat, rank)
