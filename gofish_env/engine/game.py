"""One game, played move by move from Python: the part that every game shares."""

from typing import Any, Generic, Self, TypeVar

import numpy as np

from gofish_env.checks import brief, seed_or_entropy, whole_number
from gofish_env.engine.definition import playable
from gofish_env.engine.episode import (
    MAX_REFUSALS,
    attempt,
    lone_win_share,
    start_episode,
    start_game,
)
from gofish_env.engine.interface import write_mask
from gofish_env.engine.rules import (
    BaseRules,
    RulesLike,
    describe_rules,
    game_of,
    resolve_rules,
)
from gofish_env.engine.state import NOBODY, AnyGames
from gofish_env.engine.store import GameStore
from gofish_env.errors import IllegalAskError
from gofish_env.jit.compiling import kernel
from gofish_env.jit.records import Array
from gofish_env.registry import DEFAULT_GAME

Rules = TypeVar("Rules", bound=BaseRules)
View = TypeVar("View")
Event = TypeVar("Event")


class BaseGame(Generic[Rules, View, Event]):
    _is_live = False  # whether an environment is playing it
    _known_seat: int | None = None  # if the other hands are made up, the seat whose hand is real

    def __init__(self, rules: RulesLike, seed: int | None, deal: object) -> None:
        self._store = store = GameStore.blank(resolve_rules(rules), 1)
        if not isinstance(self, playable(store.rules).game):
            game = game_of(store.rules)
            right = "Game" if game == DEFAULT_GAME else f"{game}.Game"
            raise ValueError(
                f"the rules {describe_rules(store.rules)!r} are for {store.definition.title}; "
                f"use gofish_env.{right}"
            )
        store.seed(np.array([seed_or_entropy(seed)], np.uint64))
        if deal is not None:
            store.stack(deal)
        _start(store.games, store.logs)

    @property
    def rules(self) -> Rules:
        """The rules in force."""
        rules: Rules = self._store.rules
        return rules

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
        """Whether the game was cut off before its end, by its rules or its own environment."""
        return bool(self._public("truncated"))

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats that share the win: none while play goes on, or if it was cut off."""
        if not self.over or self.truncated:
            return ()
        seats = range(self.rules.num_players)
        return tuple(seat for seat in seats if lone_win_share(self._store.games, seat))

    def view(self, seat: int) -> View:
        """Show what one seat may know now.

        Args:
            seat: The seat that looks.

        Returns:
            Its hand, and all that is public.

        Raises:
            ValueError: If there is no such seat.
        """
        store = self._store
        view: View = playable(store.rules).view(
            store.rules, store.games[0], self._checked_seat(seat)
        )
        return view

    def history(self, seat: int | None = None) -> list[Event]:
        """List all that has happened since the deal.

        Args:
            seat: The seat whose own draws from a pond are shown. None shows nobody's.

        Returns:
            Every event, in order.

        Raises:
            ValueError: If there is no such seat.
        """
        return self._store.history(0, None if seat is None else self._checked_seat(seat))

    def copy(self) -> Self:
        """Copy the game.

        Returns:
            A game that can be played on without changing this one.
        """
        return self._of(self._store.copy())

    __copy__ = copy

    def resample(self, seat: int, seed: int | None = None) -> Self:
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
        return self._of(self._store.resampled(0, self._checked_seat(seat), seed_or_entropy(seed)))

    def actions_of(self, move: Any) -> list[int]:
        """Turn a move into the actions that play it, in an environment or in `Worlds`.

        Args:
            move: A move of the seat to act, as `choose` gives it. The game is left as it is.

        Returns:
            The actions that are still to be played. Only a claim in Literature has several.

        Raises:
            IllegalAskError: If the rules do not allow the move, or no actions can play it.
            ValueError: If this is no move.
        """
        definition, by_move, by_actions = playable(self.rules), self.copy(), self.copy()
        definition.play_move(by_move, list(move) if isinstance(move, tuple) else move)
        actions = [int(each) for each in definition.actions_of(self.view(self.current), move)]
        are_legal = all(play_action(by_actions, action) for action in actions)
        if not are_legal or by_actions.history() != by_move.history():
            raise IllegalAskError(
                f"no actions of seat {self.current} play {brief(move)}; an action cannot claim "
                "for another seat, change a name, or name another holder for the claimer's own card"
            )
        return actions

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_is_live": False}

    @classmethod
    def _of(cls, store: GameStore) -> Self:
        game = cls.__new__(cls)
        game._store = store
        return game

    def _public(self, field: str) -> Array:
        value: Array = self._store.games["public"][field][0]
        return value

    def _checked_seat(self, seat: int) -> int:
        return whole_number("seat", seat, 0, self.rules.num_players - 1)


AnyGame = BaseGame[Any, Any, Any]

# The package's own way into a game. These are functions so that the class offers users no more.


def as_game(store: GameStore, live: bool = False) -> Any:
    """The one game of a store. It follows that store's play. If `live`, it refuses moves."""
    game = playable(store.rules).game._of(store)
    game._is_live = live
    return game


def store_of(game: object) -> GameStore:
    if not isinstance(game, BaseGame):
        raise ValueError(f"expected a Game, such as env.unwrapped.game, not {brief(game)}")
    return game._store


def legal_actions(game: AnyGame) -> list[int]:
    mask = np.empty(game.rules.num_actions, np.int8)
    _write_movers_mask(game._store.games, mask)
    actions: list[int] = mask.nonzero()[0].tolist()
    return actions


def part_of_move(name: str, value: object, count: int) -> int:
    """A seat, rank, card or set that a user gave, of which there are `count`."""
    try:
        return whole_number(name, value, 0, count - 1)
    except ValueError as error:
        raise IllegalAskError(str(error)) from None


def know_only(game: AnyGame, seat: int) -> None:
    """Note that every other seat's hand is made up. A copy of the game is just a game again."""
    game._known_seat = seat


def check_mover_is_known(game: AnyGame) -> None:
    if not game.over and game._known_seat not in (None, game.current):
        raise IllegalAskError(
            f"seat {game.current} is to move, but only seat {game._known_seat}'s hand is known; "
            "add any events that are missing, or for a claim out of turn call offer(seat) first"
        )


def check_not_live(game: AnyGame) -> None:
    if game._is_live:
        raise IllegalAskError(
            "this game belongs to an environment: play it with step(), or ask in game.copy()"
        )


def play_action(game: AnyGame, action: int) -> bool:
    """Play an action if it is legal, and say whether it was. Too many that are not forfeit."""
    check_not_live(game)
    return _play(game._store.games, game._store.logs, action)


def forfeiter(game: AnyGame) -> int | None:
    seat = int(game._store.games["forfeiter"][0])
    return None if seat == NOBODY else seat


@kernel
def _start(games: AnyGames, logs: Array) -> None:
    start_episode(games[0])
    start_game(games[0], logs[0])


@kernel
def _play(games: AnyGames, logs: Array, action: int) -> bool:
    return attempt(games[0], action, MAX_REFUSALS, logs[0])


@kernel
def _write_movers_mask(games: AnyGames, mask: Array) -> None:
    write_mask(games[0], games[0].public.current, mask)
