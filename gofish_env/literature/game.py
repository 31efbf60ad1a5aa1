"""One game, played move by move from Python."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gofish_env.checks import brief
from gofish_env.engine.game import (
    BaseGame,
    check_not_live,
    legal_actions,
    part_of_move,
    play_action,
)
from gofish_env.engine.state import NOBODY
from gofish_env.errors import IllegalAskError
from gofish_env.jit.compiling import kernel
from gofish_env.jit.records import Array
from gofish_env.literature.actions import meaning, to_action
from gofish_env.literature.cards import CARD_NAMES, SET_NAMES, as_flags
from gofish_env.literature.events import Event, events_since
from gofish_env.literature.knowledge import deduce
from gofish_env.literature.play import claim, settle
from gofish_env.literature.rules import SET_SIZE, Rules
from gofish_env.literature.state import Games
from gofish_env.literature.view import View


class Game(BaseGame[Rules, View, Event]):
    """A game of Literature with every card on show. Give a policy `view(seat)`, never the game.

    Args:
        rules: A `literature.Rules`, or the name of a preset.
        seed: The seed of the shuffle. None takes a fresh one.
        owners: The seat that each card is dealt to, to use in place of a shuffle.

    Raises:
        ValueError: If the rules are unknown, or `owners` does not deal all the cards evenly.
    """

    def __init__(
        self,
        rules: Rules | str = "literature",
        seed: int | None = None,
        owners: Sequence[int] | Array | None = None,
    ) -> None:
        super().__init__(rules, seed, owners)

    @property
    def turn(self) -> int:
        """The seat whose turn it is. It is `current`, except while another is offered a claim."""
        return int(self._public("turn"))

    @property
    def owners(self) -> list[int]:
        """The seat that holds each card now, or -1 for a card that has been claimed."""
        hands = self.hands
        return list(np.where(hands.any(axis=0), hands.argmax(axis=0), NOBODY).tolist())

    @property
    def hands(self) -> Array:
        """[seat, card]: whether the seat holds the card."""
        return as_flags(self._store.games["hands"][0, : self.rules.num_players], self.rules)

    @property
    def deal(self) -> list[int]:
        """The seat that each card was dealt to."""
        return list(self._store.games["dealt_to"][0, : self.rules.num_cards].tolist())

    @property
    def scores(self) -> list[int]:
        """The sets of team 0, and of team 1."""
        return list(self._public("scores")[:2].tolist())

    def legal_asks(self) -> list[tuple[int, int]]:
        """List what the mover may ask.

        Returns:
            Each (seat, card), in the order of their actions. With none, it must claim or hand over.
        """
        return self._legal("ask")

    def legal_claims(self) -> list[int]:
        """List what the mover may claim.

        Returns:
            The unclaimed sets. Under "own_turn", there are none if the mover must hand over. For
            a seat that is offered a claim, they are the sets offered.
        """
        begun = None if self.over else self.view(self.current).claiming
        return [set_ for (set_,) in self._legal("claim")] if begun is None else [begun]

    def legal_hand_overs(self) -> list[int]:
        """List who may be given the turn.

        Returns:
            The seats. There are some only when the mover must hand over.
        """
        return [seat for (seat,) in self._legal("hand_over")] if self.current == self.turn else []

    def ask(self, seat: int, card: int) -> list[Event]:
        """Ask an opponent for a card.

        Args:
            seat: The seat to ask.
            card: A card that the mover lacks, of a set in which it holds another.

        Returns:
            The ask, and any automatic claims that follow it.

        Raises:
            IllegalAskError: If the rules do not allow it. The game is unchanged.
        """
        seat = self._seat("the seat to ask", seat)
        return self._play("ask", seat, part_of_move("the card", card, self.rules.num_cards))

    def claim(
        self, set_: int, holders: Sequence[int] | Array, seat: int | None = None
    ) -> list[Event]:
        """Claim a set, by naming who holds each of its cards.

        Args:
            set_: An unclaimed set.
            holders: A seat of the claimer's team for each of the six cards, in order.
            seat: The claimer. None is `current`. Any other needs `claim_when="any_time"`.

        Returns:
            The claim, and any automatic claims that follow it.

        Raises:
            IllegalAskError: If the rules do not allow it. The game is unchanged.
        """
        set_ = part_of_move("the set", set_, self.rules.num_sets)
        claimer = self.current if seat is None else self._seat("the claimer", seat)
        if claimer != self.current:
            self._check_may_interrupt(claimer)
        view = self.view(claimer)
        is_free = self.rules.claim_when == "any_time" and view.claiming is None and not self.over
        if not (view.in_play[set_] if is_free else set_ in self.legal_claims()):
            raise IllegalAskError(objection(self, "claim", set_))
        given = holders.tolist() if isinstance(holders, np.ndarray) else holders
        if not isinstance(given, Sequence) or len(given) != SET_SIZE:
            raise IllegalAskError(f"a claim names a seat for each of six cards, not {brief(given)}")
        named = [self._seat("a holder", holder) for holder in given]
        for holder in named:
            if holder % 2 != claimer % 2:
                raise IllegalAskError(f"seat {claimer} cannot name seat {holder}, an opponent")
        check_not_live(self)
        first = int(self._public("num_events"))
        self._store.games["named"] = named
        _claim(self._store.games, self._store.logs, claimer, set_)
        return events_since(self._store, 0, first)

    def offer(self, seat: int) -> None:
        """Offer a claim to a seat out of turn, so that `choose` gives that seat's answer.

        It becomes `current`, until it claims or declines.

        Args:
            seat: Any seat but the one whose turn it is.

        Raises:
            IllegalAskError: If the rules do not allow it. The game is unchanged.
        """
        seat = self._seat("the seat to offer a claim", seat)
        if seat == self.turn:
            raise IllegalAskError(f"it is seat {seat}'s turn, so it needs no offer to claim")
        self._check_may_interrupt(seat)
        check_not_live(self)
        _offer(self._store.games, seat)

    def decline(self) -> list[Event]:
        """Turn down the claim that the `current` seat is offered.

        Returns:
            No events, since the other seats cannot tell.

        Raises:
            IllegalAskError: If no seat is offered a claim. The game is unchanged.
        """
        if self.current == self.turn or (self.turn,) not in self._legal("hand_over"):
            raise IllegalAskError(objection(self, "decline", self.turn))
        play_action(self, to_action(self.rules, self.current, "hand_over", self.turn))
        return []

    def hand_over(self, seat: int) -> list[Event]:
        """Give the turn away, after a claim that left the mover no cards.

        Args:
            seat: A teammate who has cards; if none has, an opponent who has.

        Returns:
            The hand-over, and any automatic claims that follow it.

        Raises:
            IllegalAskError: If the rules do not allow it. The game is unchanged.
        """
        seat = self._seat("the seat to take the turn", seat)
        if seat not in self.legal_hand_overs():
            raise IllegalAskError(objection(self, "hand_over", seat))
        return self._play("hand_over", seat)

    def __repr__(self) -> str:
        status = "over" if self.over else f"seat {self.turn} to move"
        return f"<literature.Game: {status}, sets {self.scores}>"

    def _check_may_interrupt(self, seat: int) -> None:
        if self.over or self.view(self.current).claiming is not None:
            raise IllegalAskError(objection(self, "claim", 0))
        if self.rules.claim_when == "own_turn":
            raise IllegalAskError(
                f"it is seat {self.turn}'s turn, so seat {seat} cannot claim; that needs the rule "
                'claim_when="any_time"'
            )

    def _legal(self, kind: str) -> list[Any]:
        rules, mover = self.rules, self.current
        moves = (meaning(rules, mover, action) for action in legal_actions(self))
        return [move[1:] for move in moves if move[0] == kind]

    def _play(self, kind: str, *numbers: int) -> list[Event]:
        action = to_action(self.rules, self.current, kind, *numbers)
        # Some moves that are never legal, such as an ask of a partner, have no action of their own.
        has_action = meaning(self.rules, self.current, action) == (kind, *numbers)
        if not has_action or action not in legal_actions(self):
            raise IllegalAskError(objection(self, kind, *numbers))
        first = int(self._public("num_events"))
        play_action(self, action)
        return events_since(self._store, 0, first)

    def _seat(self, name: str, seat: object) -> int:
        return part_of_move(name, seat, self.rules.num_players)


def objection(game: Game, kind: str, number: int, card: int = 0) -> str:
    """Why an action that is not legal is refused. It is given as its `meaning`."""
    mover, view = game.current, game.view(game.current)
    if game.over:
        return "the game is over"
    if view.claiming is not None:
        return f"seat {mover} must finish its claim of set {view.claiming}, by naming holders"
    if kind == "claim" and not view.in_play[number]:
        return f"set {number} ({SET_NAMES[number]}) has been claimed already"
    if kind == "decline":
        return "a seat can decline only a claim that it is offered out of turn"
    if view.offer is not None:
        return (
            f"it is seat {game.turn}'s turn, and seat {mover} is offered a claim: it may claim one "
            f"of the sets {list(view.offer)}, or decline"
        )
    if seats := game.legal_hand_overs():
        return f"seat {mover} has no cards, and must hand over to one of the seats {sorted(seats)}"
    if kind == "hand_over":
        return "the turn is handed over only after a claim that leaves the mover no cards"
    if kind == "name":
        return "a holder is named only in a claim; choose the set first"
    if number % 2 == mover % 2:
        return f"seat {mover} can ask only an opponent, and seat {number} is on its own team"
    if not view.hand_sizes[number - mover]:
        return f"seat {number} has no cards, so it cannot be asked"
    if view.hand[card]:
        return f"seat {mover} holds card {card} ({CARD_NAMES[card]}) itself"
    if not view.hand.reshape(-1, SET_SIZE)[card // SET_SIZE].any():
        return f"seat {mover} holds no {SET_NAMES[card // SET_SIZE]} to ask for card {card} with"
    is_idle = not view.may_hold[[0, number - mover], card].any()
    if is_idle and view.idle_asks == game.rules.max_idle_asks:
        return (
            f"the ask is idle, as everyone knows that seats {mover} and {number} both lack card "
            f"{card} ({CARD_NAMES[card]}), and the count of idle asks is at max_idle_asks="
            f"{game.rules.max_idle_asks}; make another ask, or claim a set"
        )
    return "the rules do not allow that ask now"


@kernel
def _claim(games: Games, logs: Array, seat: int, set_: int) -> None:
    games[0].public.current = seat
    games[0].public.num_moves += 1
    claim(games[0], set_, logs[0])
    settle(games[0], logs[0])


@kernel
def _offer(games: Games, seat: int) -> None:
    game = games[0]
    game.public.current, game.offer = seat, game.public.in_play
    deduce(game, seat, game.deduced)
