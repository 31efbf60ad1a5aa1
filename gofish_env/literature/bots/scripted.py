"""A scripted bot as a policy: the kernels around one compiled way to choose an action."""

from collections.abc import Callable

import numpy as np

from gofish_env.jit.compiling import compiled, kernel
from gofish_env.jit.pointers import array_at
from gofish_env.jit.records import Array
from gofish_env.literature.bots.belief import MANNER, Manner, belief_action
from gofish_env.literature.bots.simple import memory_action, random_action
from gofish_env.literature.rules import Rules
from gofish_env.literature.state import GameRecord, Games
from gofish_env.policies.compiled import CompiledPolicy, Move
from gofish_env.policies.turns import Turns, games_seen, streams_of


class Style:
    def __init__(self, name: str, choose: Callable[[GameRecord, Array, Manner], int]) -> None:
        def move(game: GameRecord, log: Array, settings: int) -> int:
            manner = array_at(settings, 1, MANNER)[0]
            return choose(game, game.policy_rng[game.public.current :], manner)

        def act(games: Games, streams: Array, settings: Array, actions: Array) -> None:
            for row in range(len(games)):
                actions[row] = choose(games[row], streams[row:], settings[0])

        self.move, self.act = kernel(move, f"_{name}"), kernel(act, f"_{name}")


STYLES = {
    "random": Style("random", compiled(lambda game, rng, manner: random_action(game, rng))),
    "memory": Style("memory", compiled(lambda game, rng, manner: memory_action(game, rng))),
    "belief": Style("belief", belief_action),
}


class ScriptedBot(CompiledPolicy):
    def __init__(self, name: str, style: str, manner: Manner) -> None:
        self.name, self.style, self.manner = name, style, np.array([manner], MANNER)

    def fingerprint(self) -> object:
        return ["literature", self.style, self.manner]

    def move(self, rules: Rules) -> Move:
        return Move(None if self.style == "random" else STYLES[self.style].move, self.manner)

    def act(self, turns: Turns) -> Array:
        actions = np.empty(len(turns), np.int64)
        STYLES[self.style].act(games_seen(turns).games, streams_of(turns), self.manner, actions)
        return actions
