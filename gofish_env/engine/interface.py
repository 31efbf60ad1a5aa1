"""The compiled functions that a game provides, in its own `engine.py`.

A call to one of these is replaced, as it is compiled, by the function of the same name from the
game whose record it is given. So one kernel serves every game, and the choice costs no time.
"""

from typing import Any

from gofish_env.engine.definition import definition_named
from gofish_env.engine.rules import GAMES
from gofish_env.engine.state import BaseRecord
from gofish_env.jit.compiling import Function, chosen_by_record
from gofish_env.jit.records import Array


def _provided(declared: Function) -> Function:
    def find(record: Any) -> Any:
        games = map(definition_named, GAMES)
        return getattr(next(g for g in games if g.record == record).engine, declared.__name__)

    return chosen_by_record(declared, find)


@_provided
def deal(game: BaseRecord, log: Array) -> None:
    """Start a game. Shuffle from `deal_rng`, unless it is `stacked`. A log may have no length."""


@_provided
def is_legal(game: BaseRecord, action: int) -> bool:
    """Whether the mover may play this action, which is in the action space."""
    raise NotImplementedError


@_provided
def play(game: BaseRecord, action: int, log: Array) -> None:
    """Play a legal action, add 1 to `num_moves`, and keep the rest of `BasePublic` true."""


@_provided
def write_mask(game: BaseRecord, seat: int, mask: Array) -> None:
    """Write 1 for each action that the seat may play now, and 0 for the others."""


@_provided
def random_action(game: BaseRecord, rng: Array) -> int:
    """The move of the bot `random`. It reads only what the mover knows."""
    raise NotImplementedError


@_provided
def score(game: BaseRecord, team: int) -> int:
    """The team's points so far. The teams with the most share the win."""
    raise NotImplementedError


@_provided
def nobody_wins(game: BaseRecord) -> bool:
    """Whether the game has stopped in a way that every team loses."""
    raise NotImplementedError


@_provided
def hide(game: BaseRecord, log: Array, copy: BaseRecord) -> None:
    """Add what only the mover knows to a copy that is blank but for its `public` part."""


@_provided
def count_move(game: BaseRecord, action: int, habits: Array) -> None:
    """Add to the learner's habits, before a legal action of any seat is played."""
