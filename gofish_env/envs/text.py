"""The Gymnasium environment for a language model: a prompt out, and a reply in."""

import string
from typing import Any, NoReturn, Unpack

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector.utils import create_shared_memory

from gofish_env.checks import brief
from gofish_env.engine.driver import Outcome
from gofish_env.engine.episode import NO_ASK
from gofish_env.engine.rules import RulesLike
from gofish_env.envs.config import DEFAULTS, TextOptions, with_options
from gofish_env.envs.one_learner import OneLearnerEnv
from gofish_env.errors import IllegalAskError
from gofish_env.text.prompt import Prompter
from gofish_env.text.situation import Situation
from gofish_env.text.wording import wording

_CHARACTERS = string.ascii_letters + string.digits + string.punctuation + " \n"
_LONGEST_EVENT, _ALL_BUT_THE_EVENTS = 64, 8000  # characters
_LONGEST_SAMPLED_REPLY = 1000


class _Prompts(spaces.Text):
    pass


@create_shared_memory.register(_Prompts)
def _refuse_to_share(*given: Any, **more: Any) -> NoReturn:
    """Gymnasium decodes shared text once, before any is written, and so would return nonsense."""
    raise ValueError(
        'prompts cannot go through shared memory; pass vector_kwargs={"shared_memory": False} to '
        "make_vec, or shared_memory=False to AsyncVectorEnv"
    )


class GoFishTextEnv(OneLearnerEnv[str]):
    """A text player beside and against policies: `GoFishText-v1` and `LiteratureText-v1`.

    The observation is a prompt, and the action is any reply. Each `info` has the `legal_asks` as
    text, the learner's `seat`, whether the last reply was `illegal`, whether that is because it
    was `unreadable`, and the learner's `win_share`, were the game scored now.

    Attributes:
        rules: The rules in force.
    """

    @with_options
    def __init__(
        self,
        num_players: int | None = None,
        rules: RulesLike = "standard",
        **options: Unpack[TextOptions],
    ) -> None:
        """Make the environment. Call `reset` before the first step.

        Args:
            ...

        Raises:
            ValueError: If an option has a value that is not allowed.
            TypeError: If there is no such option.
            PolicyError: If an opponent cannot be loaded.
        """
        given: dict[str, Any] = DEFAULTS | {"rules": rules, "num_players": num_players, **options}
        self._prompter = Prompter(given["prompt"], given["list_asks"])
        super().__init__(given, warns=False)
        events = self._core.definition.most_events(self.rules)
        longest = _ALL_BUT_THE_EVENTS + _LONGEST_EVENT * events
        self.observation_space = _Prompts(longest, charset=_CHARACTERS)
        self.action_space = spaces.Text(_LONGEST_SAMPLED_REPLY, min_length=0, charset=_CHARACTERS)

    def _start(self, outcome: Outcome) -> tuple[str, dict[str, Any]]:
        self._situation = self._situation_after(outcome)
        info = self._report("legal")
        return self._prompter.write(self._situation), info

    def step(self, action: str | None) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """Play the move that a reply offers, and then the other seats', up to the next turn.

        Args:
            action: The reply, of any length and in any characters. None is unreadable.

        Returns:
            The next prompt, all that the learner earned on the way, whether the game has ended,
            whether it was cut off, and the info.

        Raises:
            ValueError: If the reply is not a string. The game is unchanged.
            IllegalAskError: If it is unreadable or illegal, under `on_illegal="raise"`.
            PolicyError: If an opponent fails. The game is put back as it was.
        """
        if self._over:
            raise ResetNeeded("no game is in play; call reset()")
        if not isinstance(action, str | None):
            raise ValueError(f"an action here is the text of a reply, not {brief(action)}")
        events_before = len(self._situation.history)
        reading = self._situation.read(action or "")
        if not reading.actions and self._core.on_illegal == "raise":
            raise IllegalAskError(f"the reply is {reading.verdict}. {reading.reason}")
        outcome, reward = self._play(reading.actions)
        terminated, truncated, _ = outcome.flags[:, 0].tolist()
        self._over = terminated or truncated
        info = self._report(reading.verdict)
        was_refused = len(self._situation.history) == events_before
        prompt = self._prompter.write(
            self._situation, events_before, reading if was_refused else None
        )
        return prompt, reward, terminated, truncated, info

    def _play(self, actions: tuple[int, ...]) -> tuple[Outcome, float]:
        """Play a whole move. With no actions, `on_illegal` decides what is played, if anything."""
        reward, remaining = 0.0, iter(actions)
        while True:
            outcome = self._core.step(np.array([next(remaining, NO_ASK)]))
            reward += outcome.rewards.item(0)
            self._situation = self._situation_after(outcome)
            if self._situation.over or not self._situation.is_mid_move:
                return outcome, reward

    def _situation_after(self, outcome: Outcome) -> Situation:
        return wording(self.rules).situation(self._core.store, 0, outcome.seats.item())

    def _report(self, verdict: str) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return {
            "legal_asks": tuple(self._situation.legal),
            "illegal": verdict != "legal",
            "unreadable": verdict == "unreadable",
            "seat": self._situation.seat,
            "win_share": self._core.win_share_now(self._situation.seat),
        }
