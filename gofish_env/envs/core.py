"""What every environment does around the driver: check its options, seeds and actions."""

import math
import warnings
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from gofish_env.checks import brief, one_of, seed_or_entropy, true_or_false, whole_number
from gofish_env.display.renderer import Renderer
from gofish_env.envs.config import DEFAULTS, Reward
from gofish_env.envs.driver import Driver, Outcome
from gofish_env.envs.threads import MAX_THREADS
from gofish_env.errors import IllegalAskError, IllegalAskWarning
from gofish_env.game.actions import to_ask
from gofish_env.game.compiling import kernel
from gofish_env.game.episode import MAX_REFUSALS, is_legal
from gofish_env.game.game import Game, as_game, objection
from gofish_env.game.rules import resolve_rules
from gofish_env.game.state import Array, Games
from gofish_env.game.store import GameStore
from gofish_env.observations.critic import full_state
from gofish_env.observations.registry import find_encoding
from gofish_env.policies.loading import load_opponents
from gofish_env.policies.policy import Policy

Seeds: TypeAlias = int | Sequence[int | None] | Array | None

MAX_GAMES = 1_000_000
# API checkers make a few unmasked moves on purpose. Only a learner gets this far.
ILLEGAL_ASKS_BEFORE_WARNING = 128


class EnvCore:
    """`count` games with an environment's options. In `self_play`, the caller plays every seat.

    `keep_logs` and `keep_ended` are what the environment itself needs. `how` goes to the driver.
    """

    def __init__(
        self,
        count: int,
        options: Mapping[str, Any],
        *,
        self_play: bool,
        keep_logs: bool = False,
        keep_ended: bool = False,
        **how: Any,
    ) -> None:
        given = DEFAULTS | dict(options)
        self.rules = rules = resolve_rules(given["rules"], given["num_players"])
        self.count, self.num_actions = count, rules.num_actions
        self.encoding = find_encoding(given["observation"])
        self.on_illegal = one_of("on_illegal", given["on_illegal"], ("refuse", "forfeit", "raise"))
        self.keep_games = true_or_false("keep_games", given["keep_games"])
        self.renderer = Renderer(rules, given["render_mode"], given["viewer"])
        seat = 0 if self_play else given["seat"]
        players: list[Policy | None] = [None] * rules.num_players
        if not self_play:
            players[1:] = load_opponents(
                given["opponents"], rules, observation=given["observation"]
            )
        self.driver = Driver(
            rules,
            count,
            players,
            seat=None if seat is None else whole_number("seat", seat, 0, rules.num_players - 1),
            encoding=self.encoding,
            weights=_weights(given["reward"]),
            patience=1 if self.on_illegal == "forfeit" else MAX_REFUSALS,
            keep_logs=keep_logs or self.keep_games,
            keep_ended=keep_ended or self.keep_games,
            threads=whole_number("threads", given["threads"], 1, MAX_THREADS),
            reuse_buffers=true_or_false("reuse_buffers", given["reuse_buffers"]),
            **how,
        )
        self.warned = False

    @property
    def store(self) -> GameStore:
        self.require_reset()
        return self.driver.store

    def observation_space(self) -> spaces.Box:
        high = self.encoding.upper_bounds(self.rules)
        return spaces.Box(np.zeros_like(high), high, dtype=np.float32)

    def require_reset(self) -> None:
        if not len(self.driver.records.games):
            raise ResetNeeded("call reset() first")

    def reset(self, seed: Seeds, options: Mapping[str, Any] | None) -> Outcome:
        outcome = self.driver.reset(*self.seeds_and_deck(seed, options))
        self.warn_of_illegal_asks()
        return outcome

    def step(self, actions: Array) -> Outcome:
        """`actions` must be in range. If an opponent fails, every game is put back as it was."""
        self.require_reset()
        self.raise_if_illegal(actions)
        outcome = self.driver.step(actions)
        self.warn_of_illegal_asks()
        return outcome

    def seeds_and_deck(
        self, seed: Seeds, options: Mapping[str, Any] | None
    ) -> tuple[Array | None, object]:
        """What the arguments of a `reset` ask the driver for."""
        if options is not None and not isinstance(options, Mapping):
            raise ValueError(
                f"options must be a dict such as {{'deck': ...}}, not {brief(options)}"
            )
        goes_on = seed is None and len(self.driver.records)
        return None if goes_on else self.seeds(seed), options.get("deck") if options else None

    def seeds(self, seed: Seeds) -> Array:
        if not isinstance(seed, list | tuple) and np.ndim(seed) == 0:  # type: ignore[arg-type]
            return np.uint64(seed_or_entropy(seed)) + np.arange(self.count, dtype=np.uint64)
        seeds = [seed_or_entropy(each) for each in seed]  # type: ignore[union-attr]
        if len(seeds) != self.count:
            raise ValueError(f"give one seed, or a list of {self.count}, not of {len(seeds)}")
        return np.array(seeds, np.uint64)

    def raise_if_illegal(self, actions: Array) -> None:
        """Under on_illegal="raise", refuse the whole step if any action is masked out."""
        if self.on_illegal == "raise" and (row := _first_illegal(self.store.games, actions)) >= 0:
            game = self.live_game(row)
            reason = objection(game, *to_ask(self.rules, game.current, int(actions[row])))
            where = f" in row {row}" if self.count > 1 else ""
            raise IllegalAskError(f"action {actions[row]}{where} is masked out: {reason}")

    def warn_of_illegal_asks(self) -> None:
        if self.driver.illegal_asks >= ILLEGAL_ASKS_BEFORE_WARNING and not self.warned:
            self.warned = True
            warnings.warn(
                f"{self.driver.illegal_asks} illegal asks so far: an agent is ignoring the action "
                "mask. Use an algorithm that applies it, such as sb3-contrib's MaskablePPO. The "
                "mask is action_masks() and info['action_mask'] in Gymnasium, "
                "observation['action_mask'] in PettingZoo, and step.action_mask in GameBatch.",
                IllegalAskWarning,
                stacklevel=2,
            )

    def state(self) -> Array:
        return full_state(self.store)

    def render(self, row: int, seat: int | None = None) -> Any:
        """A row's game, from the seat given, or else from its learner's."""
        learner = int(self.store.games["learner"][row])
        return self.renderer.render(self.live_game(row), learner if seat is None else seat)

    def live_game(self, row: int) -> Game:
        """The game in one row. It follows that row's play until the next reset."""
        return as_game(self.store.rows(row, row + 1))

    def kept_game(self, row: int, previous: bool) -> Game:
        """A copy of the game in a row, or of the one that was there before the last deal."""
        if not (self.keep_games if previous else self.driver.keep_logs):
            raise ValueError("a batch keeps its games only if it is made with keep_games=True")
        row, store = whole_number("row", row, 0, self.count - 1), self.store
        if previous:
            store = self.driver.ended
            if not store.games["public"]["over"][row]:
                raise ValueError("no game has ended and been dealt again in this row yet")
        return as_game(store.take(np.array([row])))


def _weights(reward: Reward) -> tuple[float, float]:
    if not isinstance(reward, Mapping):
        reward = {one_of("reward", reward, ("win", "books")): 1.0}
    for name, weight in reward.items():
        one_of("reward", name, ("win", "books"))
        if not isinstance(weight, Real) or not math.isfinite(weight):
            raise ValueError(f"the weight of {name!r} must be a finite number, not {brief(weight)}")
    return reward.get("win", 0.0), reward.get("books", 0.0)


@kernel
def _first_illegal(games: Games, actions: Array) -> int:
    for row in range(len(games)):
        if not games[row].public.over and not is_legal(games[row], actions[row]):
            return row
    return -1
