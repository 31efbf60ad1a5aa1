"""The native Gymnasium vector environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from gofish_env.checks import one_of, whole_number
from gofish_env.display.renderer import Renderer
from gofish_env.envs.single import GoFishEnv
from gofish_env.envs.store import MAX_GAMES, Seeds
from gofish_env.envs.versus import Outcome, Versus
from gofish_env.game.actions import checked_actions
from gofish_env.game.game import Game
from gofish_env.game.observation import full_state
from gofish_env.game.state import Array

_MODES = {mode.value: mode for mode in (AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP)}


class GoFishVectorEnv(VectorEnv[Array, Array, Array]):
    """Takes the options of `GoFishEnv`, and `threads`, `reuse_buffers` and `keep_games`."""

    metadata = GoFishEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        viewer: int | str | None = None,
        **options: Any,
    ) -> None:
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_GAMES)
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        self.autoreset_mode = _MODES[one_of("autoreset_mode", mode, _MODES)]
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        same_step = self.autoreset_mode is AutoresetMode.SAME_STEP
        self._versus = Versus(self.num_envs, same_step, **options)
        self.rules = self._versus.rules
        self._renderer = Renderer(self.rules, render_mode, viewer)
        self.render_mode = render_mode
        self.single_observation_space = self._versus.tables.observation_space()
        self.single_action_space = spaces.Discrete(self.rules.num_actions)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._observation_space: spaces.Space[Any] | None = None

    @property
    def observation_space(self) -> spaces.Space[Any]:
        # Made on demand: the bounds of a batched Box take more memory than the games do.
        if self._observation_space is None:
            self._observation_space = batch_space(self.single_observation_space, self.num_envs)
        return self._observation_space

    @observation_space.setter
    def observation_space(self, space: spaces.Space[Any]) -> None:
        self._observation_space = space

    def action_masks(self) -> Array:
        return self._versus.action_masks()

    def state(self) -> Array:
        """[game, size]: every hand and the table, for a centralised critic."""
        self._versus.tables.require_reset()
        return full_state(self._versus.tables.games, self.rules)

    def game(self, row: int, previous: bool = False) -> Game:
        """A copy of a row's game, or of the last one that ended there. Needs `keep_games`."""
        return self._versus.tables.kept_game(row, previous)

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        if isinstance(options, dict) and "reset_mask" in options:
            raise ValueError("reset_mask is not supported: games that end are dealt again anyway")
        outcome = self._versus.reset(seed, options)
        return outcome.observations, self._report(outcome)

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        versus = self._versus
        actions = checked_actions(actions, versus.tables.count, versus.tables.num_actions)
        seats = versus.seats
        outcome = versus.step(actions)
        terminated, truncated, illegal = outcome.flags
        info, ended = self._report(outcome), terminated | truncated
        if versus.same_step and ended.any():
            finals = np.full(self.num_envs, None)
            for row, final in zip(
                np.flatnonzero(ended), outcome.final_observations[ended], strict=True
            ):
                finals[row] = final
            last_masks = np.ones_like(outcome.masks) * ended[:, None]
            last = {"action_mask": last_masks, "illegal": illegal & ended, "seat": seats * ended}
            info |= _marked({"final_obs": finals, "final_info": _marked(last, ended)}, ended)
            info["illegal"] = illegal & ~ended
        return outcome.observations, outcome.rewards, terminated, truncated, info

    def render(self) -> tuple[Any, ...] | None:
        """One frame a game, each from its learner's side."""
        self._versus.tables.require_reset()
        window, seats = self._versus.tables.window, self._versus.seats.tolist()
        frames = tuple(self._renderer.render(window(row), seat) for row, seat in enumerate(seats))
        return None if self.render_mode in (None, "human") else frames

    def _report(self, outcome: Outcome) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        *_, illegal = outcome.flags
        info = {"action_mask": outcome.masks, "illegal": illegal, "seat": self._versus.seats}
        return _marked(info, np.ones(self.num_envs, bool))


def _marked(info: dict[str, Any], rows: Array) -> dict[str, Any]:
    """Gymnasium's form for a vector info: beside each key, `_key` says which rows have it."""
    return info | {f"_{key}": rows.copy() for key in info}
