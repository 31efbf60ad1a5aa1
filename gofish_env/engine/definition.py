"""What a game provides. Code that serves every game reaches one only through this class."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from gofish_env.engine.rules import BaseRules, game_of
from gofish_env.jit.records import Array
from gofish_env.registry import require_part

if TYPE_CHECKING:
    from gofish_env.engine.encoding import Encoding
    from gofish_env.engine.game import AnyGame
    from gofish_env.engine.state import BaseRecord
    from gofish_env.engine.store import GameStore

Rules = TypeVar("Rules", bound=BaseRules)
Record = TypeVar("Record", bound="BaseRecord")
Game = TypeVar("Game", bound="AnyGame")


class GameDefinition(ABC, Generic[Rules, Record]):
    """All that the environments, the arena and the trainer need of a game.

    The static methods are `@compiled`. `interface.py` has four more that a game may replace.
    """

    title: str  # for people, as in "Go Fish"
    points: str  # what a team scores, as in "books"
    record: np.dtype[Any]  # the `dtype_of` its `Record`
    encodings: Mapping[str, Encoding]  # by name; "tracked" is required, and starts with the hand
    habits: tuple[str, ...] = ("asks", "hits")  # what `count_move` counts; these two at least

    @staticmethod
    @abstractmethod
    def deal(game: Record, log: Array) -> None:
        """Start a game. Shuffle with `game.deal_rng`, unless `game.stacked`."""

    @staticmethod
    @abstractmethod
    def is_legal(game: Record, action: int) -> bool:
        """Whether the mover may play this action, which is in the action space."""

    @staticmethod
    @abstractmethod
    def play(game: Record, action: int, log: Array) -> None:
        """Play a legal action, add 1 to `num_moves`, and keep the rest of `BasePublic` true."""

    @staticmethod
    @abstractmethod
    def score(game: Record, team: int) -> int:
        """The team's points so far. The teams with the most share the win."""

    @staticmethod
    @abstractmethod
    def hide(game: Record, log: Array, copy: Record) -> None:
        """Add what only the mover knows to a policy's copy, which has just the `public` part."""

    @abstractmethod
    def most_points(self, rules: Rules) -> int:
        """The most that a team can score in one game."""

    @abstractmethod
    def hands(self, store: GameStore) -> Array:
        """[game, seat, rank or card] counts."""

    def most_events(self, rules: Rules) -> int:
        """The length of a game's log, whose entries are uint16. A log of length 0 is not kept."""
        return 0


class PlayableDefinition(GameDefinition[Rules, Record], Generic[Rules, Record, Game]):
    """A game that can also be played move by move from Python, saved, shown and searched.

    A move is what a person calls one, as JSON values. It may take several actions.
    """

    game: type[Game]  # made from (rules, seed, deal); the game's folder exports this class
    deal_name: str  # the keyword of `Game`, `reset` and a record that gives the deal
    moves_name: str  # the field of a record that lists the moves

    @abstractmethod
    def stack(self, store: GameStore, deal: object) -> None:
        """Check a deal, and write it into every game."""

    @abstractmethod
    def deal_of(self, game: Game) -> list[int]:
        """The deal, as `stack` takes it."""

    @abstractmethod
    def moves_of(self, game: Game) -> list[Any]:
        """The moves that the players have chosen."""

    @abstractmethod
    def play_move(self, game: Game, move: Any) -> list[Any]:
        """Check a move, play it, and return its events."""

    @abstractmethod
    def next_move(self, game: Game, next_action: Callable[[Game], int]) -> Any:
        """The move that a source of actions makes. The game is left as it is."""

    @abstractmethod
    def actions_of(self, view: Any, move: Any) -> Sequence[int]:
        """The actions that play a move, given the mover's view."""

    @abstractmethod
    def meaning(self, rules: Rules, mover: int, action: int) -> tuple[Any, ...]:
        """An action as the move, or the part of one, that it plays."""

    @abstractmethod
    def objection(self, game: Game, action: int) -> str:
        """Why an action is masked out."""

    def may_move(self, game: Game, seat: int) -> bool:
        """Whether the seat could be the next to act, and so the one to forfeit."""
        return seat == game.current

    def is_mid_move(self, store: GameStore) -> Array:
        """[game] Whether the seat to act has played only some of a move's actions."""
        return np.zeros(len(store), bool)

    # These three read nothing that is hidden from the seat.

    @abstractmethod
    def view(self, rules: Rules, record: Any, seat: int) -> Any:
        """What the seat may know of one game, by name."""

    @abstractmethod
    def history(self, store: GameStore, row: int, seat: int | None, first: int = 0) -> list[Any]:
        """The events of one game, from this entry of its log on."""

    @abstractmethod
    def resample(self, source: GameStore, seat: int, worlds: GameStore, belief: Any) -> None:
        """Fill seeded blanks with games that the seat cannot tell from the source's only one.

        The belief is "uniform", or whatever else the game takes.
        """


AnyDefinition = GameDefinition[Any, Any]
AnyPlayable = PlayableDefinition[Any, Any, Any]


def definition(rules: BaseRules | None) -> AnyDefinition:
    """The game that these rules are for. None is the default game."""
    return definition_named(game_of(rules))


def playable(rules: BaseRules) -> AnyPlayable:
    if not isinstance(found := definition(rules), PlayableDefinition):
        raise ValueError(f"{found.title} has no `Game` class, which this needs")
    return found


@cache
def definition_named(game: str) -> AnyDefinition:
    from gofish_env.jit.kernel_cache import never_cache_for  # Numba is too slow for `--help`.

    found: AnyDefinition = require_part(game, "definition")()
    if not type(found).__module__.startswith("gofish_env."):
        never_cache_for(found.record)
    return found
