"""A seat's view and events as the protocol's `state`, and the way back."""

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from gofish_env.fishlab.deck import CARD_CODES, USUAL_DECK, Deck, card_number
from gofish_env.fishlab.messages import Asked, Declared, Passed, PastEvent, State, TableRules
from gofish_env.literature.events import Event
from gofish_env.literature.view import View

SEATS = 6
Move: TypeAlias = tuple[Any, ...]  # as `choose` gives one


def state_of(view: View, events: Sequence[Event]) -> State:
    """It is in FishLab's own order of cards."""
    history = _history_of(events, view.rules.hand_size)
    winners: list[int | None] = [None] * view.rules.num_sets
    for claim in (each for each in history if isinstance(each, Declared)):
        winners[claim.set] = claim.winner
    return State(
        seat=view.seat,
        turn=(view.seat + (view.to_move or 0)) % SEATS,
        deck_sets=9,
        hand=codes_of(view.hand.tolist()),
        hand_counts=np.roll(view.hand_sizes, view.seat).tolist(),
        score=[winners.count(0), winners.count(1)],
        set_active=[winner is None for winner in winners],
        set_winner=winners,
        n_asks=sum(isinstance(each, Asked) for each in history),
        rules=TableRules(max_asks=view.rules.max_asks),
        history=history,
    )


def codes_of(held: Sequence[bool]) -> list[str]:
    """The names of the cards that are held, given a flag for each of our numbers."""
    return [code for code in USUAL_DECK.codes if held[card_number(code)]]


def _history_of(events: Sequence[Event], hand_size: int) -> list[PastEvent]:
    """The protocol has no hand-over to an opponent: its endgame has no turns."""
    history, counts, turn = list[PastEvent](), [hand_size] * SEATS, 0
    for event in events:
        seat, target, hit = event.seat, event.target or 0, bool(event.hit)
        if event.kind == "claim":
            is_forced = seat == turn and not any(counts[1 - seat % 2 :: 2])
            left = [count - event.holders.count(each) for each, count in enumerate(counts)]
            counts = list(event.hand_sizes or left)
            set_ = USUAL_DECK.hosts_set(event.set or 0)
            owners = USUAL_DECK.hosts_owners(event.set or 0, event.named)
            history.append(Declared(seat, set_, is_forced, hit, event.scorer or 0, owners, counts))
        elif event.kind == "ask":
            counts = counts.copy()
            counts[seat], counts[target] = counts[seat] + hit, counts[target] - hit
            history.append(Asked(seat, target, CARD_CODES[event.card or 0], hit, counts))
            turn = seat if hit else target
        else:
            if (turn := target) % 2 == seat % 2:
                history.append(Passed(seat, target, counts))
    return history


class Translation:
    """A host's state in our terms. Our seat 0 moves first, so the seats are turned to fit."""

    def __init__(self, state: State, deck: Deck) -> None:
        self.deck = deck
        turns = (each.actor for each in state.history if not isinstance(each, Declared))
        self._first_mover = next(turns, state.turn)
        self.seat, self.hand = self.our_seat(state.seat), list(map(card_number, state.hand))
        self.events = list(map(self._event, state.history))
        self._add_last_hand_over(state)

    def our_seat(self, seat: int) -> int:
        return (seat - self._first_mover) % SEATS

    def hosts_seat(self, seat: int) -> int:
        return (seat + self._first_mover) % SEATS

    def _event(self, past: PastEvent) -> Event:
        if isinstance(past, Asked):
            return _ask(self._first_mover, past.actor, past.target, past.card, past.success)
        actor = self.our_seat(past.actor)
        if isinstance(past, Passed):
            return Event("hand_over", actor, self.our_seat(past.target))
        sizes = [past.counts[self.hosts_seat(seat)] for seat in range(SEATS)]
        return Event(
            "claim",
            actor,
            hit=past.success,
            set=self.deck.our_set(past.set),
            named=tuple(map(self.our_seat, self.deck.our_holders(past.set, past.owner))),
            hand_sizes=() if past.success else tuple(sizes),
        )

    def _add_last_hand_over(self, state: State) -> None:
        """A team that is out of cards hands the turn to an opponent, before the forced claims."""
        if all(any(state.hand_counts[team::2]) for team in (0, 1)):
            return
        forced = (n for n, each in enumerate(state.history) if getattr(each, "forced", False))
        before = state.history[: next(forced, None)]
        turn = self._first_mover
        for past in before:
            if isinstance(past, Passed) or (isinstance(past, Asked) and not past.success):
                turn = past.target
        if before and not any(before[-1].counts[turn % 2 :: 2]) and before[-1].counts[state.turn]:
            hand_over = Event("hand_over", self.our_seat(turn), self.our_seat(state.turn))
            self.events.insert(len(before), hand_over)


@cache  # Every request repeats all the asks so far.
def _ask(first_mover: int, actor: int, target: int, card: str, hit: bool) -> Event:
    seats = (actor - first_mover) % SEATS, (target - first_mover) % SEATS
    return Event("ask", *seats, card_number(card), hit)
