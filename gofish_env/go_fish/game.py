"""One game, played ask by ask from Python."""

from collections.abc import Sequence

import numpy as np

from gofish_env.engine.game import BaseGame, legal_actions, part_of_move, play_action
from gofish_env.errors import IllegalAskError
from gofish_env.go_fish.actions import to_action, to_ask
from gofish_env.go_fish.cards import PLURALS
from gofish_env.go_fish.events import Event, events_since
from gofish_env.go_fish.rules import Rules
from gofish_env.go_fish.view import View
from gofish_env.jit.records import Array


class Game(BaseGame[Rules, View, Event]):
    """A game of Go Fish with every card on show. Give a policy `view(seat)`, never the game.

    Args:
        rules: A `Rules`, or the name of a preset for two players.
        seed: The seed of the shuffle. None takes a fresh one.
        deck: Every card's rank, in dealing order, to use in place of a shuffle.

    Raises:
        ValueError: If the rules are unknown, or the deck lacks four cards of each rank.
    """

    def __init__(
        self,
        rules: Rules | str = "standard",
        seed: int | None = None,
        deck: Sequence[int] | Array | None = None,
    ) -> None:
        super().__init__(rules, seed, deck)

    @property
    def hands(self) -> Array:
        """[seat, rank]: how many cards of each rank each seat holds."""
        return np.array(self._store.definition.hands(self._store)[0], int)

    @property
    def books(self) -> Array:
        """[seat]: how many books each seat has laid down."""
        return np.array(self._public("books")[: self.rules.num_players], int)

    @property
    def pond_size(self) -> int:
        """How many cards are left to draw."""
        return int(self._public("pond_size"))

    @property
    def deck(self) -> list[int]:
        """The whole deck as it lay before the deal."""
        return list(self._store.games["deck"][0, : self.rules.deck_size].tolist())

    def legal_asks(self) -> list[tuple[int, int]]:
        """List what the mover may ask.

        Returns:
            Each (target seat, rank), in the order of their actions. Empty once it is over.
        """
        mover = self.current
        return [to_ask(self.rules, mover, action) for action in legal_actions(self)]

    def ask(self, target: int, rank: int) -> list[Event]:
        """Play one ask for the mover, with all that follows from it.

        Args:
            target: The seat to ask.
            rank: The rank to ask for, from 0 (aces) to 12 (kings).

        Returns:
            The events that the whole table heard.

        Raises:
            IllegalAskError: If the rules do not allow the ask. The game is unchanged.
        """
        target = part_of_move("the target seat", target, self.rules.num_players)
        rank = part_of_move("the rank", rank, self.rules.num_ranks)
        if (target, rank) not in self.legal_asks():
            raise IllegalAskError(objection(self, target, rank))
        first = int(self._public("num_events"))
        play_action(self, to_action(self.rules, self.current, target, rank))
        return events_since(self._store.games["public"][0], first)

    def __repr__(self) -> str:
        status = "over" if self.over else f"seat {self.current} to move"
        return f"<Game: {status}, books {self.books.tolist()}, pond {self.pond_size}>"


def objection(game: Game, target: int, rank: int) -> str:
    """Why an ask that is not among the legal ones is refused."""
    if game.over:
        return "the game is over"
    if target == game.current:
        return f"seat {target} cannot ask itself"
    if not game.hands[game.current, rank]:
        return f"seat {game.current} holds no {PLURALS[rank]} (rank {rank}) to ask with"
    return f"seat {target} has no cards, so it cannot be asked"


def actions_of(game: Game) -> list[int]:
    """The asks so far, as actions."""
    return [
        to_action(game.rules, event.seat, event.target, event.rank)
        for event in game.history()
        if event.target is not None and event.rank is not None
    ]
