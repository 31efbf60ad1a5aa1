"""The native Gymnasium vector environment."""

from functools import cached_property
from typing import Any, Unpack, cast

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from gofish_env.checks import count_of, one_of, whole_number
from gofish_env.engine.actions import checked_actions
from gofish_env.engine.advance import ILLEGAL
from gofish_env.engine.driver import Outcome
from gofish_env.envs.common import MAX_GAMES, EnvCore, WithOpponents
from gofish_env.envs.config import VectorOptions, with_options
from gofish_env.envs.per_game import METHODS, Batched, call_each
from gofish_env.envs.resets import Seeds, checked_seed, first_seed, is_one_seed
from gofish_env.envs.single import GoFishEnv
from gofish_env.jit.records import Array

_SHARED = ("rules", "observation_space", "action_space", "render_mode", "metadata", "spec")
_MODES = {mode.value: mode for mode in (AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP)}


class GoFishVectorEnv(WithOpponents, Batched, VectorEnv[Array, Array, Array]):
    """Many `GoFishEnv` games in one step: `gym.make_vec("gofish_env:GoFish-v0", num_envs, ...)`.

    The infos are those of `GoFishEnv`, but `win_share` is 0 until a game has ended or is cut off.

    Attributes:
        rules: The rules of every game.
    """

    metadata = GoFishEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    @with_options
    def __init__(
        self,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **options: Unpack[VectorOptions],
    ) -> None:
        """Make the environment. Call `reset` before the first step.

        Args:
            num_envs: How many games, up to 1,000,000.
            autoreset_mode: A game that ends is dealt again by the "NextStep", which ignores its
                action there, or in the "SameStep", which puts its end in `info["final_obs"]`.
            max_episode_steps: Cut each game off after this many steps, as `TimeLimit` does.
            ...

        Raises:
            ValueError: If an option has a value that is not allowed.
            TypeError: If there is no such option.
            PolicyError: If an opponent cannot be loaded.
        """
        self.num_envs = count = count_of("num_envs", num_envs, 1, MAX_GAMES)
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        self.autoreset_mode = _MODES[one_of("autoreset_mode", mode, _MODES)]
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        if max_episode_steps not in (None, -1):  # -1 is Gymnasium's way to say no limit.
            whole_number("max_episode_steps", max_episode_steps, 1, 2**62)
        self._step_limit = max(max_episode_steps or 0, 0)  # 0 is no limit.
        self._steps = np.zeros(count, np.int64)
        self._same_step = same_step = self.autoreset_mode is AutoresetMode.SAME_STEP
        self._core = core = EnvCore(
            count, options, self_play=False, deal_at_once=same_step, keep_ended=same_step
        )
        self.rules, self.render_mode = core.rules, core.renderer.mode
        self.single_observation_space = core.observation_space()
        self.single_action_space = spaces.Discrete(core.num_actions)
        self.action_space = batch_space(self.single_action_space, count)
        self._masks = np.zeros((count, core.num_actions), bool)

    @cached_property
    def observation_space(self) -> spaces.Space[Any]:  # type: ignore[override]
        """The space of a whole batch of observations."""
        # Made on demand: the bounds of a batched Box take more memory than the games do.
        return batch_space(self.single_observation_space, self.num_envs)

    def action_masks(self) -> Array:
        """Show which actions are legal.

        Returns:
            [game, action] booleans. All are true in a game that is over.
        """
        self._core.require_reset()
        return self._masks.copy()

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Call a method, or read an attribute, as if each game were an environment of its own.

        Args:
            name: "action_masks", "hidden_hands", "render", "set_opponents", or an attribute that
                the games share, such as "rules".
            *args: The method's arguments.
            **kwargs: The same, by name.

        Returns:
            The result for each game.

        Raises:
            AttributeError: If the games have no such method or attribute.
        """
        if name in METHODS:
            return tuple(call_each(self, self._core, name, range(self.num_envs), *args, **kwargs))
        if name not in _SHARED:
            offered = ", ".join([*METHODS, *_SHARED])
            raise AttributeError(f"the games offer {offered}, not {name!r}")
        shared = getattr(self, f"single_{name}" if name.endswith("space") else name)
        return (shared,) * self.num_envs

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """Read an attribute of each game, as `call` does.

        Args:
            name: The attribute's name.

        Returns:
            Its value for each game.
        """
        return self.call(name)

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Deal every game, and play each on to its learner's first turn.

        Args:
            seed: One number seeds unrelated games, and a list gives each game its own. With
                None, each game goes on with its own stream of deals.
            options: `{"deck": deck}`, or in Literature `{"owners": owners}`, gives every row's
                first deal.

        Returns:
            The observations and the infos.

        Raises:
            ValueError: If the seed or the deal is not valid, or a `reset_mask` is given.
        """
        if isinstance(options, dict) and "reset_mask" in options:
            raise ValueError("reset_mask is not supported: games that end are dealt again anyway")
        unseeded = seed is None and not self._core.was_reset
        outcome = self._core.reset(first_seed(self) if unseeded else seed, options)
        first: Any = seed if is_one_seed(seed) else cast(Any, seed)[0]
        super().reset(seed=None if first is None else checked_seed(first))
        self._steps[:] = 0
        illegal = outcome.flags[ILLEGAL].copy()
        return outcome.observations, self._info(outcome, illegal, np.zeros(self.num_envs))

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        """Play each learner's action, and then the other seats', up to its next turn.

        Args:
            actions: [game] whole numbers.

        Returns:
            The observations, rewards, terminations, truncations and infos.

        Raises:
            ValueError: If an action is outside the action space. No game changes.
            IllegalAskError: If one is masked out, under `on_illegal="raise"`. No game changes.
            PolicyError: If an opponent fails. Every game is put back as it was.
        """
        core = self._core
        with core.lock:
            outcome = core.step(checked_actions(actions, core.count, core.num_actions))
            terminated, truncated, illegal = outcome.flags.copy()
            rewards = outcome.rewards[:, 0].copy()
            over = terminated | truncated  # by the game's own rules
            timed_out = self._count_step(over) if self._step_limit else None
            shares = core.win_shares(over, timed_out)
            if timed_out is not None:
                truncated |= timed_out
            ended = terminated | truncated  # for either reason
            final_info = {}
            if not self._same_step:  # An agent still acts in these games, and needs a choice.
                outcome.masks[over] = 1
            elif ended.any():
                final_info = self._final_info(outcome, over, ended, illegal & ended, shares)
                illegal, shares = illegal & ~ended, np.zeros(core.count)
            if self._step_limit:
                core.driver.cut_off(np.flatnonzero(ended & ~over), outcome)
            info = self._info(outcome, illegal, shares) | final_info
        return outcome.observations, rewards, terminated, truncated, info

    def render(self) -> tuple[Any, ...] | None:
        """Show each game from its learner's side.

        Returns:
            For each game, text under "ansi" or an image under "rgb_array". Otherwise None.
        """
        frames = tuple(map(self._core.render, range(self._core.count)))
        return None if self.render_mode in (None, "human") else frames

    def _count_step(self, over: Array) -> Array:
        """Returns which games have now reached `max_episode_steps`."""
        self._steps += 1
        timed_out: Array = self._steps >= self._step_limit
        # Under next-step autoreset, the step that deals a game is not one of its own.
        self._steps[over | timed_out] = 0 if self._same_step else -1
        return timed_out

    def _final_info(
        self, outcome: Outcome, over: Array, ended: Array, illegal: Array, shares: Array
    ) -> dict[str, Any]:
        """The games that are `over` have been dealt again. The others that `ended` have not yet."""
        driver = self._core.driver
        observations = np.full(self.num_envs, None)
        rows = np.flatnonzero(over)
        for row, observation in zip(rows, driver.last_observations(rows), strict=True):
            observations[row] = observation
        for row in np.flatnonzero(ended & ~over):
            observations[row] = outcome.observations[row].copy()
        masks = np.zeros_like(outcome.masks)
        masks[ended] = outcome.masks[ended]
        masks[over] = 1
        seats = np.where(over, driver.ended.games["learner"], outcome.seats) * ended
        info = _vector_info(ended, action_mask=masks, seat=seats, illegal=illegal, win_share=shares)
        return _vector_info(ended, final_obs=observations, final_info=info)

    def _info(self, outcome: Outcome, illegal: Array, shares: Array) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        self._masks = outcome.masks.astype(bool)
        every_row, seats = np.ones(self._core.count, bool), outcome.seats.copy()
        return _vector_info(
            every_row, action_mask=outcome.masks, illegal=illegal, seat=seats, win_share=shares
        )


def _vector_info(rows: Array, **info: Any) -> dict[str, Any]:
    """Gymnasium's form for a vector info: beside each key, `_key` says which rows have it."""
    return info | {f"_{key}": rows.copy() for key in info}
