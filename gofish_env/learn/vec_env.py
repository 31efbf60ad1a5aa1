"""The game as a Stable-Baselines3 VecEnv."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from gofish_env.checks import seed_or_entropy, whole_number
from gofish_env.display.renderer import Renderer
from gofish_env.envs.store import MAX_GAMES
from gofish_env.envs.versus import Versus
from gofish_env.game.actions import checked_actions
from gofish_env.game.state import Array


class GoFishVecEnv(VecEnv):
    """It reports finished episodes as SB3's Monitor does, so it needs no VecMonitor."""

    def __init__(
        self,
        num_envs: int,
        render_mode: str | None = None,
        viewer: int | str | None = None,
        **options: Any,
    ) -> None:
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_GAMES)
        if options.get("reuse_buffers"):
            raise ValueError("SB3 keeps an observation across a step, so it cannot reuse_buffers")
        self._versus = Versus(self.num_envs, True, **options)
        self.rules, self.render_mode = self._versus.rules, render_mode
        self._renderer = Renderer(self.rules, render_mode, viewer)
        actions = gymnasium.spaces.Discrete(self.rules.num_actions)
        super().__init__(self.num_envs, self._versus.tables.observation_space(), actions)
        self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, int)
        self._actions, self._started = np.zeros(self.num_envs, np.int64), time.monotonic()

    def reset(self) -> Array:
        seeds = self._seeds if any(seed is not None for seed in self._seeds) else None
        outcome = self._versus.reset(seeds, self._options[0])
        self._reset_seeds()
        self._reset_options()
        self._returns[:], self._lengths[:] = 0, 0
        return outcome.observations

    def set_options(self, options: list[dict[str, Any]] | dict[str, Any] | None = None) -> None:
        if isinstance(options, list):
            raise ValueError("the games of a batch share their reset options: give one dict")
        super().set_options(options)

    def step_async(self, actions: Array) -> None:
        self._actions = checked_actions(actions, self.num_envs, self.rules.num_actions)

    def step_wait(self) -> VecEnvStepReturn:
        outcome = self._versus.step(self._actions)
        terminated, truncated, illegal = outcome.flags
        ended = terminated | truncated
        self._returns += outcome.rewards
        self._lengths += 1
        infos: list[dict[str, Any]] = [
            {"illegal": refused, "TimeLimit.truncated": cut_off}
            for refused, cut_off in zip(illegal.tolist(), truncated.tolist(), strict=True)
        ]
        seconds = time.monotonic() - self._started
        for row in np.flatnonzero(ended).tolist():
            episode = {"r": self._returns.item(row), "l": self._lengths.item(row), "t": seconds}
            final = outcome.final_observations[row].copy()
            infos[row].update(episode=episode, terminal_observation=final)
        self._returns[ended], self._lengths[ended] = 0, 0
        return outcome.observations, outcome.rewards.astype(np.float32), ended, infos

    def action_masks(self) -> Array:
        return self._versus.action_masks()

    def get_images(self) -> Sequence[Any]:
        return self.env_method("render")

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"cannot set {attr_name!r}: options are fixed by make_vec_env")

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        rows = self._get_indices(indices)
        if method_name == "action_masks":
            masks = self.action_masks()
            return [masks[row] for row in rows]
        if method_name == "render":
            window, seats = self._versus.tables.window, self._versus.seats.tolist()
            return [self._renderer.render(window(row), seats[row]) for row in rows]
        raise AttributeError(f"the games offer action_masks and render, not {method_name!r}")

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]

    def close(self) -> None:
        """There is nothing to release."""


def make_vec_env(num_envs: int = 512, seed: int | None = None, **options: Any) -> GoFishVecEnv:
    """An SB3 VecEnv with the options of `gym.make`. Game `i` is seeded with `seed + i`."""
    envs = GoFishVecEnv(num_envs, **options)
    if seed is not None:
        envs.seed(seed_or_entropy(seed))
    return envs
