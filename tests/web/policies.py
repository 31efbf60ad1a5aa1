"""Policies whose memory is of their own last ask."""

import numpy as np

from gofish_env import Game, Policy, Rules
from gofish_env.play.table import Table


class Restless(Policy):
    """The manual's, which also states its probabilities and notes those of each turn it plays."""

    memory_size = 1

    def __init__(self):
        self.had = []

    def probabilities(self, turns):
        repeat = np.arange(turns.rules.num_actions) == turns.memory
        repeat[turns.first] = False
        weights = turns.action_mask * np.where(repeat, 0.01, 1.0)
        return weights / weights.sum()

    def act(self, turns):
        probabilities = self.probabilities(turns)
        self.had.append(sorted(probabilities[probabilities > 0].tolist()))
        turns.memory[:, 0] = actions = self.draw(turns, probabilities)
        return actions

    def draw(self, turns, probabilities):
        return turns.sample(probabilities)


class SortedRestless(Restless):
    encoding = "sorted"


class RestlessWithOwnDice(Restless):
    def draw(self, turns, probabilities):
        return (probabilities.cumsum(axis=1) <= turns.random()[:, None]).sum(axis=1)


def played_by(policy):
    """A game of the policy against itself, and the probabilities that it had on each turn."""
    table = Table(Game(Rules(num_ranks=8, hand_size=5), seed=2), [policy] * 2, seed=0)
    while not table.game.over:
        table.move()
    return table.game, policy.had
