"""The scripted bots as policies."""

from itertools import product
from typing import Any

import numpy as np

from gofish_env.go_fish.bots.belief import WORKSPACE, estimate_hits
from gofish_env.go_fish.bots.style import TIE
from gofish_env.go_fish.bots.styles import STYLES
from gofish_env.go_fish.rules import Rules
from gofish_env.jit.records import Array
from gofish_env.policies.compiled import CompiledPolicy, Move
from gofish_env.policies.turns import Turns, games_seen, streams_of

_MOST_FACTS_TO_ENUMERATE = 10


class ScriptedBot(CompiledPolicy):
    def __init__(self, name: str, style: str, recall: float = 1.0) -> None:
        self.name, self.style, self.recall = name, style, recall

    def fingerprint(self) -> object:
        return [self.style.upper(), self.recall]

    def move(self, rules: Rules) -> Move:
        kernel = None if self.style == "random" else STYLES[self.style].move
        return Move(kernel, np.array([self.recall], np.float64))

    def act(self, turns: Turns) -> Array:
        return turns.sample(_share_of_best(_scores(turns, self.style, self.recall)))

    def probabilities(self, turns: Turns) -> Array | None:
        remembering = _scores(turns, self.style, 1.0)
        if self.recall == 1:
            return _share_of_best(remembering)
        forgetting = _scores(turns, self.style, 0.0)
        facts = np.flatnonzero((remembering != forgetting).any(axis=0))
        if len(facts) > _MOST_FACTS_TO_ENUMERATE:
            return None
        chances = np.zeros_like(remembering)
        for recalled in product((False, True), repeat=len(facts)):
            scores = forgetting.copy()
            scores[:, facts] = np.where(recalled, remembering[:, facts], forgetting[:, facts])
            weight = np.where(recalled, self.recall, 1 - self.recall).prod()
            chances += weight * _share_of_best(scores)
        return chances


def hit_chances(turns: Turns) -> Array:
    """[row, action]: `belief`'s estimate of the chance that each legal ask succeeds."""
    workspaces: Any = np.empty(len(turns), WORKSPACE)
    estimate_hits(games_seen(turns).games, workspaces)
    return np.asarray(workspaces["scores"][:, : turns.rules.num_actions])


def _scores(turns: Turns, style: str, recall: float) -> Array:
    workspaces: Any = np.empty(len(turns), WORKSPACE)
    STYLES[style].score_asks(float(recall), games_seen(turns).games, streams_of(turns), workspaces)
    return np.asarray(workspaces["scores"][:, : turns.rules.num_actions])


def _share_of_best(scores: Array) -> Array:
    best = scores > scores.max(axis=1, keepdims=True) - TIE
    return np.asarray(best / best.sum(axis=1, keepdims=True))
