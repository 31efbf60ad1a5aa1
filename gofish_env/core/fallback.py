"""`on_illegal="random"`: a random legal move in place of an illegal one."""

import numpy as np

from gofish_env.core.engine import random_action
from gofish_env.core.episode import may_play
from gofish_env.core.state import AnyGames
from gofish_env.core.store import GameStore
from gofish_env.core.streams import Substream, start_substream
from gofish_env.jit.compiling import kernel
from gofish_env.jit.records import Array


def made_legal(store: GameStore, actions: Array) -> tuple[Array, Array]:
    """The actions to play, and which of them are replacements. The games are unchanged."""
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
