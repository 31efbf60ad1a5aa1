"""The scripted bots as policies."""

from typing import Any

import numpy as np

from gofish_env.go_fish.bots.belief import WORKSPACE
from gofish_env.go_fish.bots.style import TIE
from gofish_env.go_fish.bots.styles import STYLES
from gofish_env.go_fish.rules import Rules
from gofish_env.jit.records import Array
from gofish_env.policies.compiled import CompiledPolicy, Move
from gofish_env.policies.turns import Turns, games_seen, streams_of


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

    def probabilities(self, turns: Turns) -> Array:
        remembered = _scores(turns, self.style, 1.0)
        if self.recall == 1:
            return _share_of_best(remembered)
        return _chance_of_best(remembered, _scores(turns, self.style, 0.0), self.recall)


def hit_chances(turns: Turns) -> Array:
    """[row, action]: `belief`'s estimate of the chance that each legal ask succeeds."""
    return _scores(turns, "scout", 1.0)  # That style rates an ask by this chance alone.


def _scores(turns: Turns, style: str, recall: float) -> Array:
    workspaces: Any = np.empty(len(turns), WORKSPACE)
    STYLES[style].score_asks(float(recall), games_seen(turns).games, streams_of(turns), workspaces)
    return np.asarray(workspaces["scores"][:, : turns.rules.num_actions])


def _share_of_best(scores: Array) -> Array:
    best = scores > scores.max(axis=1, keepdims=True) - TIE
    return np.asarray(best / best.sum(axis=1, keepdims=True))


def _chance_of_best(remembered: Array, forgotten: Array, recall: float) -> Array:
    """[row, action]: exact chances, where each ask by itself gets one of two whole-number scores.

    Break ties by a uniform draw for each ask. One with score s and draw t is played if each other
    has a lower score, or s and a lower draw. That chance is a polynomial in t, so Gauss-Legendre
    quadrature integrates it exactly.
    """
    nodes, weights = np.polynomial.legendre.leggauss(remembered.shape[1] // 2 + 1)
    chances, scores = np.zeros(remembered.shape), np.union1d(remembered, forgotten)
    for score in scores[np.isfinite(scores)]:
        equal = recall * (remembered == score) + (1 - recall) * (forgotten == score)
        lower = recall * (remembered < score) + (1 - recall) * (forgotten < score)
        for draw, weight in zip((nodes + 1) / 2, weights / 2, strict=True):
            beaten = lower + equal * draw
            all_beaten = beaten.prod(axis=1, keepdims=True)
            chances += weight * equal * all_beaten / np.where(beaten > 0, beaten, 1)
    return chances
