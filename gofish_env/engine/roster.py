"""What the driver needs to know of the players. `policies.lineup.Lineup` provides it."""

from collections.abc import Collection, Sequence
from enum import IntEnum
from typing import Annotated, Any, Protocol

from gofish_env.engine.rules import MOST_PLAYERS, BaseRules
from gofish_env.engine.store import GameStore
from gofish_env.jit.records import Array, dtype_of

NO_ANSWER = -1  # from a compiled move that cannot choose, as when a network overflows


class Kind(IntEnum):
    CALLER = 0  # whoever calls `step`
    CALLED = 1  # from Python, once a round, for all the games that wait for it
    COMPILED = 2  # its `Move` runs inside the step
    RANDOM = 3  # the step's own random ask, which is too quick to be worth a call


class Controller(Protocol):
    """One row of the roster: a player that can be given a seat at a deal."""

    kind: int
    offers: int  # its `Offers`
    code: int  # the addresses of its `Move`
    settings: int
    # By place, the chance that it, or one before it, takes that place at a deal.
    seated: Annotated[Array, "f8", MOST_PLAYERS]


CONTROLLER = dtype_of(Controller)


class Seating(Protocol):
    """The players of a batch of games."""

    rules: BaseRules
    num_games: int
    roster: Any  # [controller], of which the first is the caller
    has_caller: bool
    needs_logs: bool

    @property
    def memories(self) -> Collection[Array]:
        """An array for each player that is called from Python. A failed step restores them."""

    def answer(self, store: GameStore) -> tuple[Array, Array]:
        """One round of moves: the rows that wait for a called player, and its actions."""

    def count(self, name: str, store: GameStore, row: int) -> None:
        """Add one to a count of the seat that is to move in this row."""

    def stuck(self) -> Exception:
        """The error to raise when a compiled move gives NO_ANSWER."""

    def reads_logs(self, players: Sequence[Any]) -> bool:
        """Whether any of these players needs each game's events."""

    def seat(self, players: Sequence[Any], in_play: Collection[int] = ()) -> None:
        """Seat these players from each game's next deal. Those `in_play` finish their games."""
