"""One game, played ask by ask from Python."""

from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from gofish_env.core.checks import brief, seed_or_entropy, whole_number
from gofish_env.core.episode import MAX_REFUSALS, attempt, start_game, win_share
from gofish_env.core.errors import IllegalAskError
from gofish_env.core.store import GameStore
from gofish_env.go_fish.actions import to_action, to_ask, write_mask
from gofish_env.go_fish.cards import PLURALS
from gofish_env.go_fish.events import Event, events_since
from gofish_env.go_fish.resample import resampled_store
from gofish_env.go_fish.rules import Rules, resolve_rules
from gofish_env.go_fish.state import NOBODY, Games
from gofish_env.go_fish.view import View, view_of
from gofish_env.jit.compiling import kernel
from gofish_env.jit.records import Array


class Game:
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
        self._store = store = GameStore.blank(resolve_rules(rules), 1)
        store.seed(np.array([seed_or_entropy(seed)], np.uint64))
        if deck is not None:
            store.stack(deck)
        _start(store.games, store.logs)

    @property
    def rules(self) -> Rules:
        """The rules in force."""
        return self._store.rules

    @property
    def current(self) -> int:
        """The seat to move."""
        return int(self._public("current"))

    @property
    def over(self) -> bool:
        """Whether play has stopped: at the game's end, by a forfeit, or because it was cut off."""
        return bool(self._public("over"))

    @property
    def truncated(self) -> bool:
        """Whether the game was cut off before its end, by `max_asks` or a limit on steps."""
        return bool(self._public("truncated"))

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats that share the win: none while play goes on, or if it was cut off."""
        if not self.over or self.truncated:
            return ()
        seats = range(self.rules.num_players)
        return tuple(seat for seat in seats if _share(self._store.games, seat))

    @property
    def hands(self) -> Array:
        """[seat, rank]: how many cards of each rank each seat holds."""
        hands = self._store.games["hands"][0]
        return np.array(hands[: self.rules.num_players, : self.rules.num_ranks], int)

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
        return self._store.deck(0)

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
        try:
            target = whole_number("the target seat", target, 0, self.rules.num_players - 1)
            rank = whole_number("the rank", rank, 0, self.rules.num_ranks - 1)
        except ValueError as error:
            raise IllegalAskError(str(error)) from None
        if (target, rank) not in self.legal_asks():
            raise IllegalAskError(objection(self, target, rank))
        return play_action(self, to_action(self.rules, self.current, target, rank))

    def view(self, seat: int) -> View:
        """Show what one seat may know now.

        Args:
            seat: The seat that looks.

        Returns:
            Its hand, and all that is public.

        Raises:
            ValueError: If there is no such seat.
        """
        return view_of(self.rules, self._store.games[0], self._checked_seat(seat))

    def history(self, seat: int | None = None) -> list[Event]:
        """List all that has happened since the deal.

        Args:
            seat: The seat whose own draws are shown with their ranks. None shows nobody's.

        Returns:
            Every event, in order.

        Raises:
            ValueError: If there is no such seat.
        """
        return self._store.history(0, None if seat is None else self._checked_seat(seat))

    def copy(self) -> "Game":
        """Copy the game.

        Returns:
            A game that can be played on without changing this one.
        """
        return as_game(self._store.copy(), type(self))

    __copy__ = copy

    def resample(self, seat: int, seed: int | None = None) -> "Game":
        """Deal the cards that one seat has not seen afresh.

        Args:
            seat: The seat whose knowledge is kept.
            seed: The seed of the new deal. None takes a fresh one.

        Returns:
            A game with the same history and view for that seat. It is computed from those and
            the seed alone, so it owes nothing to the true hidden cards.

        Raises:
            ValueError: If there is no such seat.
        """
        world = resampled(self._store, 0, self._checked_seat(seat), seed)
        return as_game(store_of(world), type(self))

    def __repr__(self) -> str:
        status = "over" if self.over else f"seat {self.current} to move"
        return f"<Game: {status}, books {self.books.tolist()}, pond {self.pond_size}>"

    def _public(self, field: str) -> Array:
        value: Array = self._store.games["public"][field][0]
        return value

    def _checked_seat(self, seat: int) -> int:
        return whole_number("seat", seat, 0, self.rules.num_players - 1)


class LiveGame(Game):
    """An environment's game in play, which only the environment may change."""

    def ask(self, target: int, rank: int) -> NoReturn:
        raise IllegalAskError(
            "this game belongs to an environment: play it with step(), or ask in game.copy()"
        )

    def copy(self) -> Game:
        return as_game(self._store.copy())

    __copy__ = copy

    def resample(self, seat: int, seed: int | None = None) -> Game:
        return as_game(self._store).resample(seat, seed)

    def __reduce__(self) -> tuple[Any, ...]:
        return as_game, (self._store,)


# The package's own way into a Game. These are functions so that the class offers users no more.


def as_game(store: GameStore, kind: type[Game] = Game) -> Game:
    """The one game of a store. It follows that store's play."""
    game = kind.__new__(kind)
    game._store = store
    return game


def store_of(game: object) -> GameStore:
    if not isinstance(game, Game):
        raise ValueError(f"expected a Game, such as env.unwrapped.game, not {brief(game)}")
    return game._store


def legal_actions(game: Game) -> list[int]:
    mask = np.empty(game.rules.num_actions, np.int8)
    _write_movers_mask(game._store.games, mask)
    actions: list[int] = mask.nonzero()[0].tolist()
    return actions


def play_action(game: Game, action: int) -> list[Event]:
    """Play an action that is known to be legal, and return the public events."""
    store, first = game._store, int(game._public("num_events"))
    _play(store.games, store.logs, action)
    return events_since(store.games["public"][0], first)


def resampled(store: GameStore, row: int, seat: int, seed: int | None) -> Game:
    """A game that `seat` cannot tell from this row's. It reads only the cards that it has seen."""
    return as_game(resampled_store(store, row, seat, seed_or_entropy(seed)))


def forfeiter(game: Game) -> int | None:
    seat = int(game._store.games["forfeiter"][0])
    return None if seat == NOBODY else seat


def objection(game: Game, target: int, rank: int) -> str:
    """Why an ask that is not among the legal ones is refused."""
    if game.over:
        return "the game is over"
    if target == game.current:
        return f"seat {target} cannot ask itself"
    if not game.hands[game.current, rank]:
        return f"seat {game.current} holds no {PLURALS[rank]} (rank {rank}) to ask with"
    return f"seat {target} has no cards, so it cannot be asked"


@kernel
def _start(games: Games, logs: Array) -> None:
    start_game(games[0], logs[0])


@kernel
def _play(games: Games, logs: Array, action: int) -> None:
    attempt(games[0], action, MAX_REFUSALS, logs[0])


@kernel
def _write_movers_mask(games: Games, mask: Array) -> None:
    public = games[0].public
    write_mask(public, games[0].hands[public.current], public.current, mask)


@kernel
def _share(games: Games, seat: int) -> float:
    return win_share(games[0], seat)
