"""`search`: the champion's likeliest moves, each tried in deals from the learned belief.

In each deal the champion plays every seat, until the searcher is to act again. Its value there
scores the move. The noise in those scores is larger than most real differences, so each move also
counts its probability under the champion, and the more so the fewer deals there are.
"""

from typing import Any

import numpy as np

from gofish_env.envs.worlds import Worlds
from gofish_env.jit.records import Array
from gofish_env.nets.runner import Network
from gofish_env.policies.policy import Policy
from gofish_env.policies.turns import Turns

DEFAULT_BUDGET, MAX_BUDGET = 200, 100_000
REWARD = {"win": 0.3, "sets": 0.3}  # what the champion's values are in
MOST_CANDIDATES, LEAST_PROBABILITY = 3, 0.03
# A move that is e times as likely has a head start in reward: one part against the errors of the
# values, and one against the noise of a single deal.
HEAD_START, HEAD_START_A_DEAL = 0.005, 0.8


class SearchBot(Policy):
    """`budget` is the number of playouts for one decision."""

    reads_history = True

    def __init__(self, name: str, network: Network, budget: int) -> None:
        self.name, self.network, self.budget = name, network, budget
        self.encoding = network.encoding

    @property
    def restrictions(self) -> Any:
        return self.network.restrictions

    def fingerprint(self) -> object:
        return [self.budget, self.network.fingerprint()]

    def act(self, turns: Turns) -> list[int]:
        priors, seeds = self.network.probabilities(turns), (turns.random() * 2**53).astype(int)
        return [self._best(turns, row, priors[row], int(seeds[row])) for row in range(len(turns))]

    def _best(self, turns: Turns, row: int, prior: Array, seed: int) -> int:
        actions, chances = _candidates(prior, self.network.tie, np.random.default_rng(seed))
        if len(actions) == 1:
            return int(actions[0])
        game, deals = turns.resample(row, seed), max(self.budget // len(actions), 1)
        worlds, seat = Worlds.sample(game, deals, "learned", seed=seed), game.current
        scores = (HEAD_START + HEAD_START_A_DEAL / deals) * np.log(chances)
        for place, action in enumerate(actions):
            # Every move meets the same deals and the same luck, so much of the noise cancels.
            ends = worlds.play(action).play_out(self.network, until=seat, seed=seed)
            scores[place] += np.mean(ends.rewards(seat, REWARD) + ends.values(self.network))
        return int(actions[scores.argmax()])


def _candidates(prior: Array, tie: float, random: np.random.Generator) -> tuple[Array, Array]:
    """The likeliest actions, and their probabilities.

    Actions that tie differ only in the names of cards or seats, so a random one stands for all.
    """
    actions, chances, left = [], [], prior.copy()
    while left.any():
        alike = np.flatnonzero(left >= left.max() * (1 - tie))
        actions.append(random.choice(alike))
        chances.append(left[alike].sum())
        left[alike] = 0
        if left.sum() < LEAST_PROBABILITY:
            break
    order = np.argsort(chances)[::-1][:MOST_CANDIDATES]
    order = order[np.take(chances, order) >= min(LEAST_PROBABILITY, max(chances))]
    return np.take(actions, order), np.take(chances, order)
