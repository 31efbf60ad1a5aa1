"""Playing the learner's games at one table, and keeping its moves to learn from."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gofish_env.engine.critic import full_state, hidden_hands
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
from gofish_env.learn.faults import DIVERGED
from gofish_env.learn.opponents import Opponents
from gofish_env.learn.rewards import OwnReward
from gofish_env.policies.lineup import Lineup, Occupant


class Actor(NamedTuple):
    """The learner as it plays, on arrays."""

    # From observations, masks and memories, to logits, values and the next memories.
    forward: Callable[[Array, Array, Array], tuple[Array, Array, Array]]
    critic: Callable[[Array], Array] | None = None  # from states to values, in place of those


class Shape(NamedTuple):
    """What a table's rollouts hold."""

    horizon: int
    games: int
    memory_size: int = 0
    hidden: bool = False  # whether they keep the hidden hands and the states


class Rollout(NamedTuple):
    """Each array starts with the axes [step, game]. A place is a seat, from the learner's."""

    moves: dict[str, Array]  # by their names in a `Batch`
    usable: Array  # whether it is a move whose outcome is known
    real: Array  # whether it is a move at all
    ended: Array
    places: Array  # the mover's
    memories: Array  # [place, game, size] before each place's first step

    def games(self, columns: Array) -> "Rollout":
        moves = {name: each[:, columns] for name, each in self.moves.items()}
        return Rollout(moves, *(each[:, columns] for each in self[1:]))

    def rows(self, numbers: Array) -> dict[str, Array]:
        """A copy of some moves, which are numbered through all the steps."""
        return {
            name: each.reshape(-1, *each.shape[2:]).take(numbers, 0)
            for name, each in self.moves.items()
        }


def training_driver(config: Config, table: TableConfig, games: int, players: list[Occupant]) -> Any:
    return Driver(
        Lineup(table.rules, games, players),
        seat=None,
        encoding=find_encoding(config.observation, table.rules),
        weights=(config.reward["win"], config.reward[definition(table.rules).points]),
        reward_type=np.float32,
        deal_at_once=True,
        keep_logs=bool(config.reward_function),
        keep_ended=True,
        reuse_buffers=True,
    )


class Rollouts:
    """Games that go on from one rollout to the next. The learner plays some of their places.

    A seat's last move in a rollout is open: what came of it is not known yet. To drop it would
    favour moves that keep the turn, so it is carried over. So the arrays start with a step for each
    place, which holds that place's open move, and the rollout's own steps come after those.

    A checkpoint holds no game. It holds the seed and the `journal`, which plays them again.
    """

    def __init__(
        self,
        config: Config,
        table: TableConfig,
        opponents: Opponents,
        shape: Shape,
        seed: int,
        snapshots: int,
        reward: OwnReward | None = None,
    ) -> None:
        self.rules, self._config, self._table, self._reward = table.rules, config, table, reward
        self._opponents, self._seed, self._snapshots = opponents, seed, snapshots
        self.journal: list[tuple[int, Array]] = []  # each rollout's snapshots and actions
        self.driver = training_driver(
            config, table, shape.games, opponents.players(table, snapshots)
        )
        self._outcome = self.driver.reset(scattered_seeds(seed, 0, shape.games))
        self._random, self._warned = np.random.default_rng(seed), False
        self._keeps_hidden = shape.hidden
        self._num_places = places = opponents.learning_places(table)
        steps = places + shape.horizon, shape.games

        # A recurrent network also reads the steps that hold no move, so they start as real ones.
        self._moves = {name: np.repeat(now[None], steps[0], 0) for name, now in self._now().items()}
        self._moves |= {"action": np.zeros(steps, np.int64), "log_prob": np.zeros(steps, "f4")}
        self._values = np.zeros(steps, np.float32)
        self._rewards = np.zeros((*steps, places), np.float32)
        self._ended, self._real = np.zeros(steps, bool), np.ones(steps, bool)
        self._places = np.zeros(steps, np.int64)
        self._places[:places], self._real[:places] = np.arange(places)[:, None], False
        # Each place's memory before its last move, and after it.
        self._memories_before = np.zeros((places, shape.games, shape.memory_size), np.float32)
        self._memories = self._memories_before.copy()

    def collect(self, actor: Actor, snapshots: int) -> Rollout:
        """Play one rollout, against this many of the learner's snapshots."""
        self._seat(snapshots)
        own_steps, memories = slice(self._num_places, None), self._memories_before.copy()
        for step in range(self._num_places, len(self._values)):
            self._play(step, actor)
        self.journal.append((snapshots, self._moves["action"][own_steps].astype(np.int16)))
        if actor.critic:
            self._values[own_steps] = self._judge(actor.critic, self._moves["state"][own_steps])
        advantages, is_open, earned = estimate_advantages(
            *(self._values, self._places, self._rewards, self._ended),
            self._config.gae_lambda,
            self._config.discount,
        )
        moves = {name: column.copy() for name, column in self._moves.items()}
        moves |= {"advantage": advantages, "returns": advantages + self._values}
        order = self._real.copy(), self._ended.copy(), self._places.copy()
        rollout = Rollout(moves, self._real & ~is_open, *order, memories)
        self._carry_over(self._real & is_open, earned)
        self._warn_of_illegal_asks()
        return rollout

    def state(self) -> dict[str, Any]:
        return {
            "seed": self._seed,
            "journal": self.journal[:],
            "carried": [each.copy() for each in self._carried_arrays()],
            "random": self._random.bit_generator.state,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.journal = [(snapshots, np.asarray(played)) for snapshots, played in state["journal"]]
        for snapshots, played in self.journal:
            self._seat(snapshots)
            if not 0 <= played.min() <= played.max() < self.rules.num_actions:
                raise ValueError("it has actions that this table does not")
            for actions in played.astype(np.int64).reshape(-1, self.driver.count):
                self._step(actions)
        for array, saved in zip(self._carried_arrays(), state["carried"], strict=True):
            array[:] = saved
        self._random.bit_generator.state = state["random"]
        self.driver.illegal_asks = 0

    def _now(self) -> dict[str, Array]:
        """What each game's mover sees, and what is hidden from it."""
        outcome, store = self._outcome, self.driver.store
        now = {"observation": outcome.observations, "action_mask": outcome.masks}
        if self._keeps_hidden:
            hands = hidden_hands(store, outcome.seats, self.driver.encoding).astype(np.int8)
            now |= {"hidden_hands": hands, "state": full_state(store, outcome.seats)}
        return now

    def _play(self, step: int, actor: Actor) -> None:
        outcome, games = self._outcome, self.driver.store.games
        for name, now in self._now().items():
            self._moves[name][step] = now
        self._places[step] = (outcome.seats - games["learner"]) % self.rules.num_players
        movers = self._places[step], np.arange(len(games))
        self._memories_before[movers] = memories = self._memories[movers]
        logits, values, memories = actor.forward(outcome.observations, outcome.masks, memories)
        self._values[step] = _finite("value", values)
        self._memories[movers] = _finite("state", memories)
        actions, self._moves["log_prob"][step] = self._sample(logits, outcome.masks)
        self._moves["action"][step] = actions

        if self._reward:
            self._outcome = self._reward.step(self.driver, outcome, actions)
        else:
            self._step(actions)
        terminated, truncated, _ = self._outcome.flags
        self._rewards[step] = self._outcome.rewards[:, : self._num_places]
        self._ended[step] = ended = terminated | truncated
        if truncated.any() and not learning(self.rules).cut_off_is_final:
            rows = np.flatnonzero(truncated)
            for place in range(self._num_places):
                left_to_play = self._last_values(actor, rows, place)
                self._rewards[step, rows, place] += self._config.discount * left_to_play
        self._memories_before[:, ended] = self._memories[:, ended] = 0

    def _judge(self, critic: Callable[[Array], Array], states: Array) -> Array:
        """[step, game] values. A minibatch at a time is quicker than a step, or than all."""
        rows = states.reshape(-1, states.shape[2])
        parts = np.array_split(rows, min(self._config.minibatches, len(rows)))
        values = np.concatenate(list(map(critic, parts)))
        return _finite("critic's value", values).reshape(states.shape[:2])

    def _last_values(self, actor: Actor, rows: Array, place: int) -> Array:
        """A place's values at the end of the games that were just cut off in these rows."""
        if actor.critic:
            ended = self.driver.ended.take(rows)
            seats = (ended.games["learner"] + place) % self.rules.num_players
            return actor.critic(full_state(ended, seats))
        masks = np.ones((len(rows), self.rules.num_actions), np.int8)
        observations = self.driver.last_observations(rows, place)
        return actor.forward(observations, masks, self._memories[place, rows])[1]

    def _sample(self, logits: Array, masks: Array) -> tuple[Array, Array]:
        """An action for each game, and its log-probability."""
        # With the games along the rows, NumPy vectorises the sums over these few actions.
        scores = np.where(masks, logits, -np.inf).T.copy()
        scores -= _finite("logits", scores.max(axis=0))
        totals = np.exp(scores).cumsum(axis=0)
        actions = (totals <= self._random.random(len(logits)) * totals[-1]).sum(axis=0)
        return actions, scores[actions, np.arange(len(actions))] - np.log(totals[-1])

    def _carry_over(self, is_open: Array, earned: Array) -> None:
        steps, games = np.nonzero(is_open)
        places = self._places[steps, games]
        for column in *self._moves.values(), self._values:
            column[places, games] = column[steps, games]
        self._real[: self._num_places], self._rewards[: self._num_places] = False, 0
        self._real[places, games] = True
        self._rewards[places, games, places] = earned[games, places]

    def _carried_arrays(self) -> list[Array]:
        """In the order that checkpoints have them."""
        arrays = [
            self._moves[name] for name in ("observation", "action_mask", "action", "log_prob")
        ]
        arrays += self._values, self._rewards, self._real, self._memories_before, self._memories
        if self._keeps_hidden:
            arrays += self._moves["hidden_hands"], self._moves["state"]
        return [each[: self._num_places] for each in arrays]

    def _seat(self, snapshots: int) -> None:
        if snapshots != self._snapshots:
            self.driver.seat(self._opponents.players(self._table, snapshots))
            self._snapshots = snapshots

    def _step(self, actions: Array) -> None:
        driver = self.driver
        self._outcome = driver.step(driver.encoding.true_actions(driver.store, actions))

    def _warn_of_illegal_asks(self) -> None:
        if self.driver.illegal_asks >= ILLEGAL_ASKS_BEFORE_WARNING and not self._warned:
            self._warned = True
            warnings.warn(
                f"an opponent has made {self.driver.illegal_asks} illegal asks so far; it may be "
                "forfeiting its games, which teaches the learner nothing",
                IllegalAskWarning,
                stacklevel=1,
            )


def _finite(name: str, array: Array) -> Array:
    if not np.isfinite(array).all():
        raise ValueError(f"there is a NaN or an infinity in the network's {name}; {DIVERGED}")
    return array
