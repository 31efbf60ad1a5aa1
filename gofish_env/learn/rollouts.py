"""Playing the learner's games at one table, and keeping its moves to learn from."""

import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from gofish_env.core.driver.driver import Driver
from gofish_env.core.driver.lineup import Player
from gofish_env.core.encoding import find_encoding
from gofish_env.core.errors import IllegalAskWarning
from gofish_env.core.streams import scattered_seeds
from gofish_env.envs.common import ILLEGAL_ASKS_BEFORE_WARNING
from gofish_env.go_fish.rules import Rules
from gofish_env.jit.records import Array
from gofish_env.learn.advantages import estimate_advantages
from gofish_env.learn.config import Config

DIVERGED = "training has diverged; lower the learning rate, or the rewards"

Judge: TypeAlias = Callable[[Array], tuple[Array, Array]]  # from observations to logits and values


class Moves(NamedTuple):
    """A row for each move."""

    observations: Array
    masks: Array
    actions: Array
    log_chances: Array
    advantages: Array
    returns: Array


class Rollouts:
    """Games that go on from one rollout to the next. The learner plays `places` of their seats.

    A seat's last move in a rollout is open: what came of it is not known yet. To drop it would
    favour moves that keep the turn, so it is carried over, as a step before the next rollout's own.
    """

    def __init__(
        self,
        config: Config,
        rules: Rules,
        players: Sequence[Player],
        places: int,
        shape: tuple[int, int],
        seed: int,
        threads: int,
    ) -> None:
        (horizon, count), encoding = shape, find_encoding(config.observation, rules)
        self.rules, self._lambda, self._carried = rules, config.gae_lambda, places
        self.driver = Driver(
            rules,
            count,
            players,
            seat=None,
            encoding=encoding,
            weights=(config.reward["win"], config.reward["books"]),
            reward_type=np.float32,
            deal_at_once=True,
            keep_ended=True,
            threads=threads,
            reuse_buffers=True,
        )
        self._outcome = self.driver.reset(scattered_seeds(seed, 0, count))
        self._random, self._warned = np.random.default_rng(seed), False
        steps = places + horizon, count
        self._observations = np.zeros((*steps, *encoding.shape(rules)), np.float32)
        self._masks = np.zeros((*steps, rules.num_actions), np.int8)
        self._actions, self._places = np.zeros((2, *steps), np.int64)
        self._log_chances, self._values = np.zeros((2, *steps), np.float32)
        self._rewards = np.zeros((*steps, places), np.float32)
        self._ended, self._is_real = np.zeros(steps, bool), np.ones(steps, bool)
        self._places[:places], self._is_real[:places] = np.arange(places)[:, None], False

    def collect(self, judge: Judge) -> Moves:
        for step in range(self._carried, len(self._values)):
            self._play(step, judge)
        advantages, is_open, earned = estimate_advantages(
            self._values, self._places, self._rewards, self._ended, self._lambda
        )
        made = self._observations, self._masks, self._actions, self._log_chances
        done = self._is_real & ~is_open
        columns = *made, advantages, advantages + self._values
        moves = Moves(*(column[done] for column in columns))
        steps, games = np.nonzero(self._is_real & is_open)
        places = self._places[steps, games]
        for column in *made, self._values:
            column[places, games] = column[steps, games]
        self._is_real[: self._carried], self._rewards[: self._carried] = False, 0
        self._is_real[places, games] = True
        self._rewards[places, games, places] = earned[games, places]
        if self.driver.illegal_asks >= ILLEGAL_ASKS_BEFORE_WARNING and not self._warned:
            self._warned = True
            warnings.warn(
                f"an opponent has made {self.driver.illegal_asks} illegal asks so far; it may be "
                "forfeiting its games, which teaches the learner nothing",
                IllegalAskWarning,
                stacklevel=1,
            )
        return moves

    def _play(self, step: int, judge: Judge) -> None:
        outcome, learners = self._outcome, self.driver.store.games["learner"]
        self._observations[step], self._masks[step] = outcome.observations, outcome.masks
        self._places[step] = (outcome.seats - learners) % self.rules.num_players
        logits, self._values[step] = judge(outcome.observations)
        if not np.isfinite(logits).all():
            raise ValueError(DIVERGED)
        self._actions[step], self._log_chances[step] = self._sampled(logits, outcome.masks)
        self._outcome = self.driver.step(self._actions[step])
        terminated, truncated, _ = self._outcome.flags
        self._rewards[step] = self._outcome.rewards[:, : self._carried]
        self._ended[step] = terminated | truncated
        for place in range(self._carried if truncated.any() else 0):
            seen = self.driver.last_observations(np.flatnonzero(truncated), place)
            self._rewards[step, truncated, place] += judge(seen)[1]

    def _sampled(self, logits: Array, masks: Array) -> tuple[Array, Array]:
        """An action for each game, and its log-probability."""
        # With the games along the rows, NumPy vectorises the sums over these few actions.
        scores = np.where(masks, logits, -np.inf).T.copy()
        scores -= scores.max(axis=0)
        totals = np.exp(scores).cumsum(axis=0)
        actions = (totals <= self._random.random(len(logits)) * totals[-1]).sum(axis=0)
        return actions, scores[actions, np.arange(len(actions))] - np.log(totals[-1])
