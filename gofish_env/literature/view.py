"""All that one seat may know."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gofish_env.engine.state import NOBODY
from gofish_env.jit.compiling import atomic_kernel
from gofish_env.jit.records import Array
from gofish_env.literature.cards import as_flags
from gofish_env.literature.knowledge import recall
from gofish_env.literature.play import claimable_cards
from gofish_env.literature.rules import MAX_PLAYERS, SET_SIZE, Rules
from gofish_env.literature.state import NO_SET, GameRecord


@dataclass(frozen=True, eq=False)
class View:
    """One seat's hand, and all that is public. Row 0 is this seat; row k is k seats to its left.

    So the even rows are its team.

    Attributes:
        rules: The rules in force.
        seat: The seat that looks.
        to_move: How many seats to its left the turn is. None once the game is over.
        hand: [card] Whether it holds each card.
        hand_sizes: [row] Cards in each hand.
        scores: The sets of its own team, and of the other team.
        in_play: [set] Whether each set is unclaimed.
        possible: [row, card] Whether the card is in that hand in some deal that fits all that
            this seat knows. Row 0 is `hand`.
        known: [row, card] Whether it is there in every such deal.
        shown: [card] Whether the card has changed hands or been claimed, for all to see.
        may_hold: [row, card] Whether no event has ruled the card out of that hand. An ask is idle
            if this is false for both players.
        holds_one: [row, set] Whether everyone knows that the hand has a card of the set which has
            not been shown.
        idle_asks: The count that `max_idle_asks` limits. It is kept under no limit too.
        offer: The sets that this seat may claim, while it is offered a claim out of turn. At any
            other time it is None.
        claiming: The set of a claim that this seat has begun, or None.
        named: The row named so far for each card of that set, or None for one that is to come.
    """

    rules: Rules
    seat: int
    to_move: int | None
    hand: Array
    hand_sizes: Array
    scores: tuple[int, int]
    in_play: Array
    possible: Array
    known: Array
    shown: Array
    may_hold: Array
    holds_one: Array
    idle_asks: int
    offer: tuple[int, ...] | None
    claiming: int | None
    named: tuple[int | None, ...]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, View):
            return NotImplemented
        return all(np.array_equal(value, vars(other)[name]) for name, value in vars(self).items())


def view_of(rules: Rules, record: Any, seat: int) -> View:
    public, players = record["public"], rules.num_players
    rows = (seat + np.arange(players)) % players
    claimable = _deduce_for(record, seat, deduced := np.empty(MAX_PLAYERS, np.int64))
    offer = None
    if seat == public["current"] != public["turn"] and not public["over"]:
        offer = tuple(np.flatnonzero(as_flags(claimable, rules)[::SET_SIZE]).tolist())
    possible = as_flags(deduced[rows], rules)
    is_claiming = seat == public["current"] and record["claiming"] != NO_SET
    named = record["named"].tolist() if is_claiming else []
    return View(
        rules=rules,
        seat=seat,
        to_move=None if public["over"] else (int(public["turn"]) - seat) % players,
        hand=possible[0].copy(),
        hand_sizes=public["hand_sizes"][rows].astype(int),
        scores=(int(public["scores"][seat % 2]), int(public["scores"][1 - seat % 2])),
        in_play=as_flags(public["in_play"], rules)[::SET_SIZE],
        possible=possible,
        known=possible & (possible.sum(axis=0) == 1),
        shown=as_flags(public["shown"], rules),
        may_hold=as_flags(public["may_hold"][rows], rules),
        holds_one=as_flags(public["holds_one"][rows], rules)[:, ::SET_SIZE],
        idle_asks=int(public["idle_asks"]),
        offer=offer,
        claiming=int(record["claiming"]) if is_claiming else None,
        named=tuple(None if each == NOBODY else (each - seat) % players for each in named),
    )


@atomic_kernel
def _deduce_for(game: GameRecord, seat: int, out: Array) -> Any:
    """Write the seat's deduction. Returns the cards that the seat to act may claim."""
    recall(game, seat, out)
    return claimable_cards(game)
