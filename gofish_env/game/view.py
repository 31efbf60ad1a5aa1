"""All that one seat may know."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gofish_env.game.rules import Rules
from gofish_env.game.state import Array, PublicRecord


@dataclass(frozen=True, eq=False)
class View:
    """One seat's hand and public knowledge. Row 0 is this seat; row k is k seats to its left."""

    rules: Rules
    seat: int
    to_move: int | None  # seats to the left of this one; None once the game is over
    hand: Array  # [rank]
    in_play: Array  # [rank] cards in no book
    hand_sizes: Array  # [row]
    books: Array  # [row]
    pond_size: int
    known: Array  # [row, rank] cards that everyone knows to be there
    possible: Array  # [row, rank] how many of the row's other cards could be of this rank

    @classmethod
    def of(cls, rules: Rules, public: PublicRecord, hand: Array, seat: int) -> Self:
        rows, ranks = (seat + np.arange(rules.num_players)) % rules.num_players, rules.num_ranks
        return cls(
            rules=rules,
            seat=seat,
            to_move=None if public["over"] else (int(public["current"]) - seat) % rules.num_players,
            hand=hand[:ranks].astype(int),
            in_play=public["in_play"][:ranks].astype(int),
            hand_sizes=public["hand_sizes"][rows].astype(int),
            books=public["books"][rows].astype(int),
            pond_size=int(public["pond_size"]),
            known=public["known"][rows, :ranks].astype(int),
            possible=public["possible"][rows, :ranks].astype(int),
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, View):
            return NotImplemented
        return all(np.array_equal(value, vars(other)[name]) for name, value in vars(self).items())
