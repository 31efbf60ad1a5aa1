"""The Gymnasium environment: one learner against policies."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from gofish_env.checks import seed_or_entropy
from gofish_env.display.renderer import FRAMES_A_SECOND, RENDER_MODES, Renderer
from gofish_env.envs.store import Reward
from gofish_env.envs.versus import Outcome, Versus
from gofish_env.game.actions import checked_action
from gofish_env.game.game import Game
from gofish_env.game.rules import Rules
from gofish_env.game.state import Array
from gofish_env.policies.loading import Opponents


class GoFishEnv(gymnasium.Env[Array, Any]):
    metadata = {"render_modes": list(RENDER_MODES), "render_fps": FRAMES_A_SECOND}  # noqa: RUF012

    def __init__(
        self,
        num_players: int | None = None,
        rules: Rules | str = "standard",
        *,
        opponents: Opponents = "memory",
        seat: int | None = None,
        reward: Reward = "win",
        on_illegal: str = "refuse",
        observation: str = "tracked",
        render_mode: str | None = None,
        viewer: int | str | None = None,
    ) -> None:
        self._versus = Versus(
            count=1,
            same_step=False,
            num_players=num_players,
            rules=rules,
            opponents=opponents,
            seat=seat,
            reward=reward,
            on_illegal=on_illegal,
            observation=observation,
            keep_games=True,
        )
        self.rules = self._versus.rules
        self._renderer = Renderer(self.rules, render_mode, viewer)
        self.render_mode = render_mode
        self.observation_space = self._versus.tables.observation_space()
        self.action_space = spaces.Discrete(self.rules.num_actions)
        # Gymnasium's vector classes write their autoreset mode into their first env's metadata.
        self.metadata = dict(self.metadata)
        self._seat, self._over = 0, True

    @property
    def game(self) -> Game:
        """The game in play, with every card on show."""
        return self._versus.tables.window(0)

    def action_masks(self) -> Array:
        return np.asarray(self._versus.action_masks()[0])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        seed = None if seed is None else seed_or_entropy(seed)
        outcome = self._versus.reset(seed, options)
        super().reset(seed=seed)
        self._seat, self._over = int(self._versus.seats[0]), False
        return outcome.observations[0], self._report(outcome, illegal=False)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if self._over:
            raise ResetNeeded("no game is in play; call reset()")
        outcome = self._versus.step(np.array([checked_action(action, self.rules.num_actions)]))
        terminated, truncated, illegal = outcome.flags[:, 0].tolist()
        self._over = terminated or truncated
        reward, info = outcome.rewards.item(), self._report(outcome, illegal)
        return outcome.observations[0], reward, terminated, truncated, info

    def render(self) -> Any:
        """Show the learner's side of the table."""
        return self._renderer.render(self.game, self._seat)

    def _report(self, outcome: Outcome, illegal: bool) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return {"action_mask": outcome.masks[0], "illegal": illegal, "seat": self._seat}
