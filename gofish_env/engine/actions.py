"""Checking the actions that a caller or a policy hands in, and replacing illegal ones."""

import numpy as np

from gofish_env.checks import brief, whole_number
from gofish_env.engine.episode import may_play
from gofish_env.engine.interface import random_action
from gofish_env.engine.state import AnyGames
from gofish_env.engine.store import GameStore
from gofish_env.engine.streams import Substream, start_substream
from gofish_env.jit.compiling import kernel
from gofish_env.jit.records import Array


def checked_action(action: object, num_actions: int) -> int:
    if type(action) is int and 0 <= action < num_actions:
        return action
    return whole_number("an action", action, 0, num_actions - 1)


def checked_actions(actions: object, count: int, num_actions: int) -> Array:
    """`count` actions as int64, or a ValueError that names the first bad row."""
    try:
        array = np.asarray(actions)
    except ValueError:
        array = np.array(actions, dtype=object)
    if array.shape != (count,):
        found = f"shape {array.shape}" if array.ndim else brief(actions)
        raise ValueError(f"expected {count} actions, in shape ({count},), not {found}")
    if array.dtype.kind in "iu":
        unsigned = array.astype(np.uint64)  # so that one test catches negative actions too
        if unsigned.item(unsigned.argmax()) < num_actions:
            return unsigned.view(np.int64)
    for row, action in enumerate(actions if isinstance(actions, list | tuple) else array):
        whole_number(f"the action in row {row}", action, 0, num_actions - 1)
    return array.astype(np.int64)


def made_legal(store: GameStore, actions: Array) -> tuple[Array, Array]:
    """The actions with a random legal one for each that is not, and which those are."""
    actions, replaced = actions.copy(), np.zeros(len(store), bool)
    _replace(store.games, actions, replaced, np.empty(1, np.uint64))
    return actions, replaced


@kernel
def _replace(games: AnyGames, actions: Array, replaced: Array, rng: Array) -> None:
    for row in range(len(games)):
        game, mover = games[row], games[row].public.current
        if not game.public.over and not may_play(game, actions[row]):
            start_substream(rng, game, mover, Substream.FALLBACK)
            actions[row] = random_action(game, rng)
            replaced[row] = True
