"""The bots that have names. A name's play never changes: a new way to play gets a new version."""

from collections.abc import Callable

import numpy as np

from gofish_env.core.policies.compiled import CompiledPolicy, Move
from gofish_env.core.policies.policy import Policy
from gofish_env.core.policies.turns import Turns, games_seen, streams_of
from gofish_env.jit.compiling import kernel
from gofish_env.jit.records import Array
from gofish_env.literature.bots.belief import belief_action
from gofish_env.literature.bots.simple import memory_action, random_action
from gofish_env.literature.rules import Rules
from gofish_env.literature.state import GameRecord, Games


class Style:
    """The kernels around one compiled way to choose an action."""

    def __init__(self, name: str, choose: Callable[[GameRecord, Array], int]) -> None:
        def move(game: GameRecord, log: Array, settings: int) -> int:
            return choose(game, game.policy_rng[game.public.current :])

        def act(games: Games, streams: Array, actions: Array) -> None:
            for row in range(len(games)):
                actions[row] = choose(games[row], streams[row:])

        self.move, self.act = kernel(move, f"_{name}"), kernel(act, f"_{name}")


STYLES = {
    "random": Style("random", random_action),
    "memory": Style("memory", memory_action),
    "belief": Style("belief", belief_action),
}
BOTS = tuple(STYLES)


class ScriptedBot(CompiledPolicy):
    def __init__(self, name: str, style: str) -> None:
        self.name, self.style = name, style

    def fingerprint(self) -> object:
        return ["literature", self.style]

    def move(self, rules: Rules) -> Move:
        return Move(None if self.style == "random" else STYLES[self.style].move, np.zeros(1))

    def act(self, turns: Turns) -> Array:
        actions = np.empty(len(turns), np.int64)
        STYLES[self.style].act(games_seen(turns).games, streams_of(turns), actions)
        return actions


def named_bot(name: str) -> Policy | None:
    """The bot that `memory` or `memory-v0` stands for; None for other text."""
    style = name.removesuffix("-v0")
    return ScriptedBot(name, style) if style in STYLES else None
