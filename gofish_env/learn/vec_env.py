"""The game as a Stable-Baselines3 VecEnv."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any, Unpack

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from gofish_env.checks import count_of
from gofish_env.engine.actions import checked_actions
from gofish_env.envs.common import MAX_GAMES, EnvCore, WithOpponents
from gofish_env.envs.config import VectorOptions, with_options
from gofish_env.envs.per_game import METHODS, Batched, call_each
from gofish_env.envs.resets import Seeds, checked_seeds
from gofish_env.jit.records import Array
from gofish_env.text.renderer import FRAMES_A_SECOND


class GoFishVecEnv(WithOpponents, Batched, VecEnv):
    """It reports finished episodes as SB3's Monitor does.

    It is not wrapped in a VecMonitor, because SB3's evaluation callbacks refuse a normalised
    environment that has more wrappers than the one that they evaluate on.
    """

    def __init__(self, num_envs: int, options: VectorOptions) -> None:
        self.num_envs = count = count_of("num_envs", num_envs, 1, MAX_GAMES)
        if options.get("reuse_buffers"):
            raise ValueError("SB3 keeps an observation across a step, so it cannot reuse_buffers")
        self._core = core = EnvCore(
            count, options, self_play=False, deal_at_once=True, keep_ended=True
        )
        self.rules, self.render_mode = core.rules, core.renderer.mode
        super().__init__(count, core.observation_space(), spaces.Discrete(core.num_actions))
        self.metadata: dict[str, Any] = self.metadata | {"render_fps": FRAMES_A_SECOND}
        self._returns, self._lengths = np.zeros(count), np.zeros(count, int)
        self._actions, self._started = np.zeros(count, np.int64), time.monotonic()
        self._masks = np.zeros((count, core.num_actions), np.int8)

    def seed(self, seed: Seeds = None) -> list[int | None]:
        """SB3's own would give game `i` the seed `seed + i`, so that runs 0 and 1 shared deals."""
        self._seeds = checked_seeds(seed, self.num_envs).tolist()
        return list(self._seeds)

    def reset(self) -> Array:
        seeds = self._seeds if any(seed is not None for seed in self._seeds) else None
        *_, observations, self._masks = self._core.reset(seeds, self._options[0])
        self._reset_seeds()
        self._reset_options()
        self._returns[:], self._lengths[:] = 0, 0
        return observations

    def set_options(self, options: list[dict[str, Any]] | dict[str, Any] | None = None) -> None:
        if isinstance(options, list):
            raise ValueError("the games of a batch share their reset options: give one dict")
        super().set_options(options)

    def step_async(self, actions: Array) -> None:
        self._actions = checked_actions(actions, self.num_envs, self.rules.num_actions)

    def step_wait(self) -> VecEnvStepReturn:
        rewards, flags, _, observations, self._masks = self._core.step(self._actions)
        terminated, truncated, illegal = flags
        ended = terminated | truncated
        self._returns += rewards[:, 0]
        self._lengths += 1
        infos: list[dict[str, Any]] = [
            {"illegal": refused, "TimeLimit.truncated": cut_off, "win_share": 0.0}
            for refused, cut_off in zip(illegal.tolist(), truncated.tolist(), strict=True)
        ]
        rows, seconds = np.flatnonzero(ended), time.monotonic() - self._started
        shares = self._core.win_shares(ended)
        for row, final in zip(rows, self._core.driver.last_observations(rows), strict=True):
            episode = {"r": self._returns.item(row), "l": self._lengths.item(row), "t": seconds}
            infos[row].update(
                episode=episode, terminal_observation=final, win_share=shares.item(row)
            )
        self._returns[ended], self._lengths[ended] = 0, 0
        return observations, rewards[:, 0].astype(np.float32), ended, infos

    def action_masks(self) -> Array:
        self._core.require_reset()
        return self._masks.astype(bool)

    def get_images(self) -> Sequence[Any]:
        return self.env_method("render")

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        def method(row: int, *args: Any, **kwargs: Any) -> Any:
            return self.env_method(attr_name, *args, indices=row, **kwargs)[0]

        rows = list(self._get_indices(indices))
        if attr_name in METHODS:
            return [partial(method, row) for row in rows]
        return [getattr(self, attr_name)] * len(rows)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"cannot set {attr_name!r}: only set_opponents changes an option")

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        rows = list(self._get_indices(indices))
        return call_each(self, self._core, method_name, rows, *args, **kwargs)

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]

    def close(self) -> None:
        """There is nothing to release."""


@with_options
def make_vec_env(
    num_envs: int = 512, seed: Seeds = None, **options: Unpack[VectorOptions]
) -> GoFishVecEnv:
    """Make many games as one Stable-Baselines3 `VecEnv`, which steps them in one compiled call.

    It offers the masks that sb3-contrib looks for, and reports episodes as `Monitor` does. It has
    `hidden_hands`, `set_opponents` and `game`, as Gymnasium's vector environment does.

    Args:
        num_envs: How many games, up to 1,000,000.
        seed: One number seeds unrelated games, and a list gives each game its own.
        ...

    Returns:
        The environment. Its `rules` are the rules in force.

    Raises:
        ValueError: If an option has a value that is not allowed, as `reuse_buffers=True` is here.
        TypeError: If there is no such option.
        PolicyError: If an opponent cannot be loaded.
    """
    envs = GoFishVecEnv(num_envs, options)
    if seed is not None:
        envs.seed(seed)
    return envs
