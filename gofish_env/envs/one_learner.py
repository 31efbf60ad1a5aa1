"""What the Gymnasium environments for one game share, whether they speak arrays or text."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, TypeVar

import gymnasium

from gofish_env.engine.driver import Outcome
from gofish_env.envs.common import EnvCore, WithOpponents
from gofish_env.envs.resets import checked_seed, first_seed
from gofish_env.text.renderer import FRAMES_A_SECOND, RENDER_MODES

Observation = TypeVar("Observation")


class OneLearnerEnv(WithOpponents, gymnasium.Env[Observation, Any]):
    metadata = {"render_modes": list(RENDER_MODES), "render_fps": FRAMES_A_SECOND}  # noqa: RUF012

    def __init__(self, options: Mapping[str, Any], warns: bool = True) -> None:
        self._core = core = EnvCore(1, options, self_play=False, keep_logs=True, warns=warns)
        self.rules, self.render_mode, self._over = core.rules, core.renderer.mode, True
        # Gymnasium's vector classes write their autoreset mode into their first env's metadata.
        self.metadata = dict(self.metadata)

    @property
    def game(self) -> Any:
        """The game in play, with every card on show. Only a copy of it can be played."""
        return self._core.live_game(0)

    def render(self) -> Any:
        """Show the learner's side of the table.

        Returns:
            Text under "ansi", an image under "rgb_array", and otherwise None.
        """
        return self._core.render(0)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Deal a game, and play on to the learner's first turn.

        Args:
            seed: The seed of this game and of those after it. None goes on with the last one.
            options: `{"deck": deck}`, or in Literature `{"owners": owners}`, gives this deal.

        Returns:
            The observation and the info.

        Raises:
            ValueError: If the seed or the deal is not valid. The game in play is unchanged.
        """
        unseeded = seed is None and not self._core.was_reset
        seed = None if seed is None else checked_seed(seed)
        outcome = self._core.reset(first_seed(self) if unseeded else seed, options)
        super().reset(seed=seed)
        self._over = False
        return self._start(outcome)

    @abstractmethod
    def _start(self, outcome: Outcome) -> tuple[Observation, dict[str, Any]]:
        """The observation and the info of a new game."""
