"""The native Gymnasium vector environment."""

from typing import Any, Unpack

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from gofish_env.checks import one_of, whole_number
from gofish_env.envs.config import VectorOptions, with_options
from gofish_env.envs.core import MAX_GAMES, EnvCore, Seeds
from gofish_env.envs.driver import Outcome
from gofish_env.envs.single import GoFishEnv
from gofish_env.game.actions import checked_actions
from gofish_env.game.game import Game
from gofish_env.game.state import Array

_MODES = {mode.value: mode for mode in (AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP)}


class GoFishVectorEnv(VectorEnv[Array, Array, Array]):
    """Many `GoFishEnv` games in one step: `gym.make_vec("gofish_env:GoFish-v0", num_envs, ...)`.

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
        **options: Unpack[VectorOptions],
    ) -> None:
        """Make the environment. Call `reset` before the first step.

        Args:
            num_envs: How many games, up to 1,000,000.
            autoreset_mode: A game that ends is dealt again by the "NextStep", which ignores its
                action there, or in the "SameStep", which puts its end in `info["final_obs"]`.
            ...

        Raises:
            ValueError: If an option has a value that is not allowed.
            TypeError: If there is no such option.
            PolicyError: If an opponent cannot be loaded.
        """
        self.num_envs = count = whole_number("num_envs", num_envs, 1, MAX_GAMES)
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        self.autoreset_mode = _MODES[one_of("autoreset_mode", mode, _MODES)]
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self._same_step = same = self.autoreset_mode is AutoresetMode.SAME_STEP
        self._core = core = EnvCore(
            count, options, self_play=False, deal_at_once=same, keep_ended=same
        )
        self.rules, self.render_mode = core.rules, core.renderer.mode
        self.single_observation_space = core.observation_space()
        self.single_action_space = spaces.Discrete(core.num_actions)
        self.action_space = batch_space(self.single_action_space, count)
        self._observation_space: spaces.Space[Any] | None = None
        self._masks = np.zeros((count, core.num_actions), bool)

    @property
    def observation_space(self) -> spaces.Space[Any]:
        """The space of a whole batch of observations."""
        # Made on demand: the bounds of a batched Box take more memory than the games do.
        if self._observation_space is None:
            self._observation_space = batch_space(self.single_observation_space, self.num_envs)
        return self._observation_space

    @observation_space.setter
    def observation_space(self, space: spaces.Space[Any]) -> None:
        self._observation_space = space

    def action_masks(self) -> Array:
        """Show which actions are legal.

        Returns:
            [game, action] booleans. All are true in a game that is over.
        """
        self._core.require_reset()
        return self._masks.copy()

    def state(self) -> Array:
        """Show every card, for a centralised critic.

        Returns:
            [game, size] float32: every hand by seat, then all that is public, as seat 0 sees it.
        """
        return self._core.state()

    def game(self, row: int, previous: bool = False) -> Game:
        """Copy one game out of the batch.

        Args:
            row: Which game.
            previous: Whether to take the last game that ended in that row and was dealt again.

        Returns:
            The copy, with its whole history.

        Raises:
            ValueError: Without `keep_games=True`, or if no game has ended in that row yet.
        """
        return self._core.kept_game(row, previous)

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Deal every game, and play each on to its learner's first turn.

        Args:
            seed: Game `i` is seeded with `seed + i`, or with `seed[i]` from a list. With None,
                each game goes on with its own stream of deals.
            options: `{"deck": deck}` deals the first game of every row from that deck.

        Returns:
            The observations and the infos.

        Raises:
            ValueError: If the seed or the deck is not valid, or a `reset_mask` is given.
        """
        if isinstance(options, dict) and "reset_mask" in options:
            raise ValueError("reset_mask is not supported: games that end are dealt again anyway")
        outcome = self._core.reset(seed, options)
        return outcome.observations, self._report(outcome)

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        """Play each learner's ask, and then the opponents', up to its next turn.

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
        outcome = core.step(checked_actions(actions, core.count, core.num_actions))
        terminated, truncated, illegal = outcome.flags.copy()
        ended = terminated | truncated
        if not self._same_step:  # An agent still acts in these games, and needs a choice to make.
            outcome.masks[ended] = 1
        info = self._report(outcome)
        if self._same_step and ended.any():
            rows, finals = np.flatnonzero(ended), np.full(core.count, None)
            for row, final in zip(rows, core.driver.last_observations(rows), strict=True):
                finals[row] = final
            last = {
                "action_mask": np.ones_like(outcome.masks) * ended[:, None],
                "illegal": illegal & ended,
                "seat": core.driver.ended.games["learner"].astype(np.int64) * ended,
            }
            info |= _marked({"final_obs": finals, "final_info": _marked(last, ended)}, ended)
            info["illegal"] = illegal & ~ended
        return outcome.observations, outcome.rewards[:, 0].copy(), terminated, truncated, info

    def render(self) -> tuple[Any, ...] | None:
        """Show each game from its learner's side.

        Returns:
            For each game, text under "ansi" or an image under "rgb_array". Otherwise None.
        """
        frames = tuple(map(self._core.render, range(self._core.count)))
        return None if self.render_mode in (None, "human") else frames

    def _report(self, outcome: Outcome) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        self._masks, illegal = outcome.masks.astype(bool), outcome.flags[2].copy()
        info = {"action_mask": outcome.masks, "illegal": illegal, "seat": outcome.seats.copy()}
        return _marked(info, np.ones(self._core.count, bool))


def _marked(info: dict[str, Any], rows: Array) -> dict[str, Any]:
    """Gymnasium's form for a vector info: beside each key, `_key` says which rows have it."""
    return info | {f"_{key}": rows.copy() for key in info}
