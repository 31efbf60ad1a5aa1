"""Many games at once, with every seat played by the caller."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gofish_env.checks import whole_number
from gofish_env.envs.self_play import NEVER_STARTS, deal_all, step_rows
from gofish_env.envs.store import MAX_GAMES, Reward, Seeds, Tables, never_starts
from gofish_env.envs.threads import Runner
from gofish_env.game.actions import checked_actions
from gofish_env.game.game import Game
from gofish_env.game.observation import full_state
from gofish_env.game.rules import Rules, resolve_rules
from gofish_env.game.state import Array


class Step(NamedTuple):
    """The first three fields are the next decision; the rest are what the last action did."""

    observation: Array  # [game, size] float32, for the seat to move
    action_mask: Array  # [game, action] int8
    seat: Array  # [game] int64
    rewards: Array  # [game, seat] float32
    terminated: Array  # [game] bool
    truncated: Array  # [game] bool
    illegal: Array  # [game] bool


class GameBatch:
    """Self-play. Game `i` is seeded with `seed + i`, and one that ends is dealt again at once."""

    def __init__(
        self,
        rules: Rules | str = "standard",
        num_games: int = 1024,
        seed: Seeds = None,
        *,
        num_players: int | None = None,
        reward: Reward = "win",
        on_illegal: str = "refuse",
        observation: str = "tracked",
        threads: int = 1,
        reuse_buffers: bool = False,
        keep_games: bool = False,
    ) -> None:
        self.rules = resolve_rules(rules, num_players)
        self.num_games = count = whole_number("num_games", num_games, 1, MAX_GAMES)
        self._tables = Tables(self.rules, count, reward, on_illegal, observation, keep_games)
        self._runner = Runner(threads, reuse_buffers)
        self._first_seeds: Array | None = self._tables.seeds(seed)

    def reset(self, seed: Seeds = None, options: Mapping[str, Any] | None = None) -> Step:
        games, logs = self._tables.undealt(self._first_seeds if seed is None else seed, options)
        if not deal_all(games):
            raise never_starts(games)
        self._tables.games, self._tables.logs, self._first_seeds = games, logs, None
        step = self._advance(np.empty(0, np.int64))
        for outcome in (step.rewards, step.terminated, step.truncated, step.illegal):
            outcome[:] = 0
        return step

    def step(self, actions: Any) -> Step:
        """Play one action in every game, for whichever seat is to move there."""
        self._tables.require_reset()
        actions = checked_actions(actions, self._tables.count, self._tables.num_actions)
        self._tables.vet(actions)
        return self._advance(actions)

    def state(self) -> Array:
        """[game, size]: every hand and the table, for a centralised critic."""
        self._tables.require_reset()
        return full_state(self._tables.games, self._tables.rules)

    def game(self, row: int, previous: bool = False) -> Game:
        """A copy of a row's game, or of the last one that ended there. Needs `keep_games`."""
        return self._tables.kept_game(row, previous)

    def _advance(self, actions: Array) -> Step:
        tables, buffer, count = self._tables, self._runner.buffer, self._tables.count
        observations = buffer("observation", (count, tables.size), np.float32)
        masks = buffer("mask", (count, tables.num_actions), np.int8)
        seats = buffer("seat", (count,), np.int64)
        rewards = buffer("rewards", (count, tables.rules.num_players), np.float32)
        flags = buffer("flags", (3, count), bool)
        outputs = observations, masks, seats, rewards, flags
        work = partial(step_rows, tables.games, tables.logs, actions, tables.terms, outputs)
        illegal = self._runner.run(work, count)
        if NEVER_STARTS in illegal:
            raise never_starts(tables.games)
        tables.count_illegal(sum(illegal))
        return Step(observations, masks, seats, rewards, flags[0], flags[1], flags[2])
