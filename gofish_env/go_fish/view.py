"""All that one seat may know."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gofish_env.go_fish.rules import Rules
from gofish_env.jit.records import Array


@dataclass(frozen=True, eq=False)
class View:
    """One seat's hand, and all that is public. Row 0 is this seat; row k is k seats to its left.

    Attributes:
        rules: The rules in force.
        seat: The seat that looks.
        to_move: How many seats to its left the mover is. None once the game is over.
        hand: [rank] Its own cards.
        in_play: [rank] Cards that are in no book.
        hand_sizes: [row] Cards in each hand.
        books: [row] Books laid down.
        pond_size: Cards left to draw.
        known: [row, rank] Cards that everyone knows to be in that hand.
        possible: [row, rank] How many of that hand's other cards could be of the rank.
    """

    rules: Rules
    seat: int
    to_move: int | None
    hand: Array
    in_play: Array
    hand_sizes: Array
    books: Array
    pond_size: int
    known: Array
    possible: Array

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, View):
            return NotImplemented
        return all(np.array_equal(value, vars(other)[name]) for name, value in vars(self).items())


def view_of(rules: Rules, record: Any, seat: int) -> View:
    public, players, ranks = record["public"], rules.num_players, rules.num_ranks
    rows = (seat + np.arange(players)) % players
    return View(
        rules=rules,
        seat=seat,
        to_move=None if public["over"] else (int(public["current"]) - seat) % players,
        hand=record["hands"][seat, :ranks].astype(int),
        in_play=public["in_play"][:ranks].astype(int),
        hand_sizes=public["hand_sizes"][rows].astype(int),
        books=public["books"][rows].astype(int),
        pond_size=int(public["pond_size"]),
        known=public["known"][rows, :ranks].astype(int),
        possible=public["possible"][rows, :ranks].astype(int),
    )
