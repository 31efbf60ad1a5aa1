"""The options that every environment shares, and the games that it keeps."""

import math
import warnings
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from gofish_env.checks import brief, one_of, seed_or_entropy, true_or_false, whole_number
from gofish_env.errors import IllegalAskError, IllegalAskWarning
from gofish_env.game.actions import to_ask
from gofish_env.game.cards import stack_deck
from gofish_env.game.compiling import kernel
from gofish_env.game.episode import MAX_REFUSALS, is_legal, seed_games
from gofish_env.game.game import Game
from gofish_env.game.log import blank_logs, previous_game
from gofish_env.game.observation import ENCODINGS, upper_bounds
from gofish_env.game.rules import Rules
from gofish_env.game.state import Array, blank_games

Reward: TypeAlias = str | Mapping[str, float]
Seeds: TypeAlias = int | Sequence[int | None] | Array | None

MAX_GAMES = 1_000_000
MAX_DEALS = 1000
# API checkers make a few unmasked moves on purpose. Only a learner gets this far.
ILLEGAL_ASKS_BEFORE_WARNING = 128

_TERMS = np.dtype(
    [("per_win", "f8"), ("per_book", "f8"), ("patience", "i8"), ("recent", "?")], align=True
)


class Tables:
    """A batch of game records, and the terms on which an environment plays them."""

    def __init__(
        self,
        rules: Rules,
        count: int,
        reward: Reward,
        on_illegal: str,
        observation: str,
        keep_games: bool,
    ) -> None:
        self.rules, self.count, self.encoding = rules, count, observation
        self.on_illegal = one_of("on_illegal", on_illegal, ("refuse", "forfeit", "raise"))
        self.keep_games = true_or_false("keep_games", keep_games)
        self.recent = one_of("observation", observation, ENCODINGS) == "recent"
        self.high = upper_bounds(rules, observation)
        self.size, self.num_actions = len(self.high), rules.num_actions
        patience = 1 if on_illegal == "forfeit" else MAX_REFUSALS
        self.terms = np.array([(*_weights(reward), patience, self.recent)], _TERMS)
        self.games, self.logs = blank_games(rules, 0), blank_logs(rules, 0)
        self.illegal_asks = 0

    def observation_space(self) -> spaces.Box:
        return spaces.Box(np.zeros_like(self.high), self.high, dtype=np.float32)

    def undealt(self, seed: Seeds, options: Mapping[str, Any] | None) -> tuple[Array, Array]:
        """Records and logs for a reset. They replace the old ones only once the deal has worked."""
        if options is not None and not isinstance(options, Mapping):
            raise ValueError(
                f"options must be a dict such as {{'deck': ...}}, not {brief(options)}"
            )
        games = blank_games(self.rules, self.count)
        if seed is None and len(self.games):
            games["deal_rng"] = self.games["deal_rng"]
        else:
            seed_games(games, self.seeds(seed))
        if options and options.get("deck") is not None:
            stack_deck(games, options["deck"], self.rules)
        return games, blank_logs(self.rules, self.count, self.keep_games)

    def require_reset(self) -> None:
        if not len(self.games):
            raise ResetNeeded("call reset() first")

    def vet(self, actions: Array) -> None:
        """Under on_illegal="raise", refuse the whole step if any action is masked out."""
        if self.on_illegal == "raise" and (row := _first_illegal(self.games, actions)) >= 0:
            game = self.window(row)
            reason = game._objection(*to_ask(self.rules, game.current, int(actions[row])))
            where = f" in row {row}" if self.count > 1 else ""
            raise IllegalAskError(f"action {actions[row]}{where} is masked out: {reason}")

    def count_illegal(self, count: int) -> None:
        before, self.illegal_asks = self.illegal_asks, self.illegal_asks + count
        if before < ILLEGAL_ASKS_BEFORE_WARNING <= self.illegal_asks:
            warnings.warn(
                f"{self.illegal_asks} illegal asks so far: an agent is ignoring the action mask. "
                "Use an algorithm that applies it, such as sb3-contrib's MaskablePPO. The mask is "
                "action_masks() and info['action_mask'] in Gymnasium, "
                "observation['action_mask'] in PettingZoo, and step.action_mask in GameBatch.",
                IllegalAskWarning,
                stacklevel=2,
            )

    def window(self, row: int) -> Game:
        """The game in one row. It follows that row's play until the next reset."""
        self.require_reset()
        return Game._over(self.rules, self.games[row : row + 1], self.logs[row : row + 1])

    def kept_game(self, row: int, previous: bool) -> Game:
        """A copy of the game in a row, or of the one that was there before the last deal."""
        if not self.keep_games:
            raise ValueError("a batch keeps its games only if it is made with keep_games=True")
        row = whole_number("row", row, 0, self.count - 1)
        game = self.window(row)
        if previous:
            record, log = self.games[row], self.logs[row]
            return Game._replayed(self.rules, *previous_game(log, record, self.rules))
        return game.copy()

    def seeds(self, seed: Seeds) -> Array:
        if not isinstance(seed, list | tuple) and np.ndim(seed) == 0:  # type: ignore[arg-type]
            return np.uint64(seed_or_entropy(seed)) + np.arange(self.count, dtype=np.uint64)
        seeds = [seed_or_entropy(each) for each in seed]  # type: ignore[union-attr]
        if len(seeds) != self.count:
            raise ValueError(f"give one seed, or a list of {self.count}, not of {len(seeds)}")
        return np.array(seeds, np.uint64)


def never_starts(games: Array) -> ValueError:
    if games["stacked"].any():
        return ValueError("this deck ends the game before the agent's first move; use another")
    return ValueError(
        f"{MAX_DEALS} deals in a row ended before the agent's first move, so these rules never "
        "start; check hand_size, end, max_asks and seat"
    )


def _weights(reward: Reward) -> tuple[float, float]:
    if not isinstance(reward, Mapping):
        reward = {one_of("reward", reward, ("win", "books")): 1.0}
    for name, weight in reward.items():
        one_of("reward", name, ("win", "books"))
        if not isinstance(weight, Real) or not math.isfinite(weight):
            raise ValueError(f"the weight of {name!r} must be a finite number, not {brief(weight)}")
    return reward.get("win", 0.0), reward.get("books", 0.0)


@kernel
def _first_illegal(games: Array, actions: Array) -> int:
    for row in range(len(games)):
        if not games[row].public.over and not is_legal(games[row], actions[row]):
            return row
    return -1
