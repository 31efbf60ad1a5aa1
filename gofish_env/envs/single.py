"""The Gymnasium environment: one learner against policies."""

from typing import Any, Unpack

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from gofish_env.engine.actions import checked_action
from gofish_env.engine.driver import Outcome
from gofish_env.engine.rules import RulesLike
from gofish_env.envs.config import SingleOptions, with_options
from gofish_env.envs.one_learner import OneLearnerEnv
from gofish_env.jit.records import Array


class GoFishEnv(OneLearnerEnv[Array]):
    """One learner beside and against policies: `GoFish-v0` and `Literature-v1` in `gym.make`.

    Each `info` has the `action_mask`, the learner's `seat`, whether the last action was `illegal`,
    and the learner's `win_share`, were the game scored now.

    Attributes:
        rules: The rules in force.
    """

    @with_options
    def __init__(
        self,
        num_players: int | None = None,
        rules: RulesLike = "standard",
        **options: Unpack[SingleOptions],
    ) -> None:
        """Make the environment. Call `reset` before the first step.

        Args:
            ...

        Raises:
            ValueError: If an option has a value that is not allowed.
            TypeError: If there is no such option.
            PolicyError: If an opponent cannot be loaded.
        """
        super().__init__({"rules": rules, "num_players": num_players, **options})
        self.observation_space = self._core.observation_space()
        self.action_space = spaces.Discrete(self.rules.num_actions)
        self._mask = np.zeros(self.rules.num_actions, bool)

    def action_masks(self) -> Array:
        """Show which actions are legal, as sb3-contrib asks for it.

        Returns:
            [action] booleans. All are true once the game is over.
        """
        self._core.require_reset()
        return self._mask.copy()

    def hidden_hands(self) -> Array:
        """Show every hand, as labels to learn from. Never give them to a policy.

        Returns:
            [seat from the learner's own, rank or card] counts, ordered as in the observation.
        """
        return np.asarray(self._core.hidden_hands()[0])

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        """Play the learner's action, and then the other seats', up to its next turn.

        Args:
            action: A whole number in the action space.

        Returns:
            The observation, all that the learner earned on the way, whether the game has ended,
            whether it was cut off, and the info.

        Raises:
            ValueError: If the action is outside the action space. The game is unchanged.
            IllegalAskError: If it is masked out, under `on_illegal="raise"`.
            PolicyError: If an opponent fails. The game is put back as it was.
        """
        if self._over:
            raise ResetNeeded("no game is in play; call reset()")
        outcome = self._core.step(np.array([checked_action(action, self._core.num_actions)]))
        terminated, truncated, illegal = outcome.flags[:, 0].tolist()
        self._over = terminated or truncated
        reward, info = outcome.rewards.item(0), self._report(outcome, illegal)
        return outcome.observations[0], reward, terminated, truncated, info

    def _start(self, outcome: Outcome) -> tuple[Array, dict[str, Any]]:
        return outcome.observations[0], self._report(outcome, illegal=False)

    def _report(self, outcome: Outcome, illegal: bool) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        mask, seat = outcome.masks[0], outcome.seats.item()
        if self._over:  # Under next-step autoreset an agent still acts, and needs a choice to make.
            mask[:] = 1
        self._mask = mask.astype(bool)
        share = self._core.win_share_now(seat)
        return {"action_mask": mask, "illegal": illegal, "seat": seat, "win_share": share}
