"""Playing the learner's games at one table, and keeping its moves to learn from."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gofish_env.engine.definition import definition
from gofish_env.engine.driver import Driver
from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.streams import scattered_seeds
from gofish_env.envs.common import ILLEGAL_ASKS_BEFORE_WARNING
from gofish_env.errors import IllegalAskWarning
from gofish_env.jit.records import Array
from gofish_env.learn.advantages import estimate_advantages
from gofish_env.learn.config import Config, TableConfig
from gofish_env.learn.defaults import learning
from gofish_env.learn.opponents import Opponents
from gofish_env.nets.gradient import Moves
from gofish_env.policies.lineup import Lineup

# From observations, masks and memories, to logits, values and the next memories.
Forward: TypeAlias = Callable[[Array, Array, Array], tuple[Array, Array, Array]]


class Rollout(NamedTuple):
    """Each array starts with the axes [step, game]."""

    moves: Moves
    usable: Array  # whether it is a move whose outcome is known
    real: Array  # whether it is a move at all
    ended: Array
    places: Array  # the mover's
    memories: Array  # [place, game, size] before each place's first step

    def games(self, columns: Array) -> "Rollout":
        moves = Moves(*(each[:, columns] for each in self.moves))
        return Rollout(moves, *(each[:, columns] for each in self[1:]))

    def rows(self, numbers: Array) -> Moves:
        """Some moves, numbered through all the steps."""
        return Moves(*(each.reshape(-1, *each.shape[2:]).take(numbers, 0) for each in self.moves))


class Rollouts:
    """Games that go on from one rollout to the next. The learner plays some of their places.

    A seat's last move in a rollout is open: what came of it is not known yet. To drop it would
    favour moves that keep the turn, so it is carried over, as a step before the next rollout's own.

    A checkpoint holds no game. It holds the seed and the `journal`, which plays them again.
    """

    def __init__(
        self,
        config: Config,
        table: TableConfig,
        opponents: Opponents,
        shape: tuple[int, int, int],
        seed: int,
        snapshots: int,
        threads: int,
    ) -> None:
        (horizon, count, memory_size), self.rules = shape, table.rules
        self._table, self._opponents, self._seed, self._seated = table, opponents, seed, snapshots
        self._lambda, self._carried = config.gae_lambda, opponents.learning_places(table)
        self._encoding = find_encoding(config.observation, self.rules)
        self.journal: list[tuple[int, Array]] = []  # each rollout's snapshots and actions
        self.driver = Driver(
            Lineup(self.rules, count, opponents.players(table, snapshots)),
            seat=None,
            encoding=self._encoding,
            weights=(config.reward["win"], config.reward[definition(self.rules).points]),
            reward_type=np.float32,
            deal_at_once=True,
            keep_ended=True,
            threads=threads,
            reuse_buffers=True,
        )
        self._outcome = self.driver.reset(scattered_seeds(seed, 0, count))
        self._random, self._warned = np.random.default_rng(seed), False
        places, steps = self._carried, (self._carried + horizon, count)
        # A recurrent network also reads the steps that hold no move, so they start as real ones.
        self._observations = np.repeat(self._outcome.observations[None], steps[0], axis=0)
        self._masks = np.repeat(self._outcome.masks[None], steps[0], axis=0)
        self._actions, self._places = np.zeros((2, *steps), np.int64)
        self._log_probs, self._values = np.zeros((2, *steps), np.float32)
        self._rewards = np.zeros((*steps, places), np.float32)
        self._ended, self._real = np.zeros(steps, bool), np.ones(steps, bool)
        self._places[:places], self._real[:places] = np.arange(places)[:, None], False
        # Before and after each place's last move.
        self._before, self._memories = np.zeros((2, places, count, memory_size), np.float32)

    def collect(self, forward: Forward, snapshots: int) -> Rollout:
        self._seat(snapshots)
        carried, memories = self._carried, self._before.copy()
        for step in range(carried, len(self._values)):
            self._play(step, forward)
        self.journal.append((snapshots, self._actions[carried:].astype(np.int16)))
        advantages, is_open, earned = estimate_advantages(
            self._values, self._places, self._rewards, self._ended, self._lambda
        )
        made = self._observations, self._masks, self._actions, self._log_probs
        moves = Moves._make([*map(np.copy, made), advantages, advantages + self._values])
        order = self._real.copy(), self._ended.copy(), self._places.copy()
        rollout = Rollout(moves, self._real & ~is_open, *order, memories)
        steps, games = np.nonzero(self._real & is_open)
        places = self._places[steps, games]
        for column in *made, self._values:
            column[places, games] = column[steps, games]
        self._real[:carried], self._rewards[:carried] = False, 0
        self._real[places, games] = True
        self._rewards[places, games, places] = earned[games, places]
        if self.driver.illegal_asks >= ILLEGAL_ASKS_BEFORE_WARNING and not self._warned:
            self._warned = True
            warnings.warn(
                f"an opponent has made {self.driver.illegal_asks} illegal asks so far; it may be "
                "forfeiting its games, which teaches the learner nothing",
                IllegalAskWarning,
                stacklevel=1,
            )
        return rollout

    def state(self) -> dict[str, Any]:
        carried = [each.copy() for each in self._carried_over()]
        random = self._random.bit_generator.state
        return {
            "seed": self._seed,
            "journal": self.journal[:],
            "carried": carried,
            "random": random,
        }

    def restore(self, state: dict[str, Any]) -> None:
        for snapshots, played in state["journal"]:
            self._seat(snapshots)
            if not 0 <= played.min() <= played.max() < self.rules.num_actions:
                raise ValueError("it has actions that this table does not")
            for actions in played.astype(np.int64).reshape(-1, self.driver.count):
                self._step(actions)
        for array, saved in zip(self._carried_over(), state["carried"], strict=True):
            array[:] = saved
        self.journal, self._random.bit_generator.state = list(state["journal"]), state["random"]
        self.driver.illegal_asks = 0

    def _carried_over(self) -> list[Array]:
        columns = self._observations, self._masks, self._actions, self._log_probs, self._values
        more = self._rewards, self._real, self._before, self._memories
        return [each[: self._carried] for each in (*columns, *more)]

    def _seat(self, snapshots: int) -> None:
        if snapshots != self._seated:
            self.driver.seat(self._opponents.players(self._table, snapshots))
            self._seated = snapshots

    def _step(self, actions: Array) -> None:
        self._outcome = self.driver.step(self._encoding.true_actions(self.driver.store, actions))

    def _play(self, step: int, forward: Forward) -> None:
        outcome, games = self._outcome, self.driver.store.games
        self._observations[step], self._masks[step] = outcome.observations, outcome.masks
        self._places[step] = (outcome.seats - games["learner"]) % self.rules.num_players
        movers = self._places[step], np.arange(len(games))
        self._before[movers] = memories = self._memories[movers]
        logits, self._values[step], self._memories[movers] = forward(
            outcome.observations, outcome.masks, memories
        )
        self._actions[step], self._log_probs[step] = self._sampled(logits, outcome.masks)
        self._step(self._actions[step])
        terminated, truncated, _ = self._outcome.flags
        self._rewards[step] = self._outcome.rewards[:, : self._carried]
        self._ended[step] = ended = terminated | truncated
        if truncated.any() and not learning(self.rules).cut_off_is_final:
            for place in range(self._carried):
                seen = self.driver.last_observations(np.flatnonzero(truncated), place)
                now = seen, np.ones_like(outcome.masks[truncated]), self._memories[place, truncated]
                self._rewards[step, truncated, place] += forward(*now)[1]
        self._before[:, ended] = self._memories[:, ended] = 0

    def _sampled(self, logits: Array, masks: Array) -> tuple[Array, Array]:
        """An action for each game, and its log-probability."""
        # With the games along the rows, NumPy vectorises the sums over these few actions.
        scores = np.where(masks, logits, -np.inf).T.copy()
        scores -= scores.max(axis=0)
        totals = np.exp(scores).cumsum(axis=0)
        actions = (totals <= self._random.random(len(logits)) * totals[-1]).sum(axis=0)
        return actions, scores[actions, np.arange(len(actions))] - np.log(totals[-1])
