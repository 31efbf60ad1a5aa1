"""A game's compiled functions, as shared kernels call them.

A call to one of these is replaced, as it is compiled, by the static method of the same name from
the game whose record it is given. So one kernel serves every game, and the choice costs no time.
"""

from typing import Any

from gofish_env.engine.definition import AnyDefinition, definition_named
from gofish_env.engine.state import BaseRecord
from gofish_env.engine.streams import below
from gofish_env.jit.compiling import Function, chosen_by_record, compiled
from gofish_env.jit.records import Array
from gofish_env.registry import GAMES


def _per_game(declared: Function) -> Function:
    """A game that has no function of this name gets the one that is declared."""
    default = compiled(declared)

    def find(record: Any) -> Any:
        game = next(game for game in map(definition_named, GAMES) if game.record == record)
        return getattr(game, declared.__name__, default)

    return chosen_by_record(declared, find)


deal = _per_game(AnyDefinition.deal)
is_legal = _per_game(AnyDefinition.is_legal)
play = _per_game(AnyDefinition.play)
score = _per_game(AnyDefinition.score)
hide = _per_game(AnyDefinition.hide)


@_per_game
def write_mask(game: BaseRecord, seat: int, mask: Array) -> None:
    """Write 1 for each action that the seat may play now, and 0 for the others."""
    is_to_move = seat == game.public.current and not game.public.over
    for action in range(game.public.rules.num_actions):
        mask[action] = is_to_move and is_legal(game, action)


@_per_game
def random_action(game: BaseRecord, rng: Array) -> int:
    """The move of the bot `random`. It reads only what the mover knows."""
    while True:
        action = below(rng, 0, game.public.rules.num_actions)
        if is_legal(game, action):
            return action


@_per_game
def nobody_wins(game: BaseRecord) -> bool:
    """Whether the game has stopped in a way that every team loses."""
    return False


@_per_game
def count_move(game: BaseRecord, action: int, habits: Array) -> None:
    """Add to the learner's `habits`, before a legal action of any seat is played."""
