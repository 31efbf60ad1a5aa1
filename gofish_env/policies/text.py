"""A seat for anything that reads text and writes text, such as a language model."""

from collections.abc import Callable

import numpy as np

from gofish_env.checks import brief, whole_number
from gofish_env.display.ask_parser import UnclearAskError
from gofish_env.display.prompt import write_prompt
from gofish_env.display.reply_parser import parse_reply
from gofish_env.display.scene import seat_names
from gofish_env.game.actions import to_action, to_ask
from gofish_env.policies.calling import TurnError, guarded
from gofish_env.policies.policy import Policy
from gofish_env.policies.turns import Turns, games_seen, mishaps_of


class TextPolicy(Policy):
    reads_history = True
    remembers_games = True  # The function may keep a chat history.

    def __init__(self, function: Callable[[str], str], name: str, tries: int) -> None:
        self.function, self.name, self.tries = function, name, tries

    def act(self, turns: Turns) -> list[int]:
        fallbacks = turns.sample(turns.action_mask).tolist()
        actions = (self._converse(turns, row) for row in range(len(turns)))
        return [fallbacks[row] if action is None else action for row, action in enumerate(actions)]

    def _converse(self, turns: Turns, row: int) -> int | None:
        view, rules = turns.views[row], turns.rules
        actions = np.flatnonzero(turns.action_mask[row]).tolist()
        legal = [to_ask(rules, view.seat, action) for action in actions]
        prompt, complaint = write_prompt(view, games_seen(turns).history(row, view.seat), legal), ""
        for _ in range(self.tries):
            reply = guarded(self, row, self.function, prompt + complaint)
            if not isinstance(reply, str):
                raise TurnError(f"policy {self.name!r} returned {brief(reply)}, not text", row)
            try:
                ask = parse_reply(reply, seat_names(rules), view.seat, {t for t, _ in legal})
            except UnclearAskError as error:
                mishaps_of(turns).append(("unreadable_replies", row))
                complaint = f"\nYour last reply could not be read. {error}\n"
                continue
            if ask in legal:
                return to_action(rules, view.seat, *ask)
            mishaps_of(turns).append(("illegal_asks", row))
            complaint = "\nYour last reply was not one of the legal asks.\n"
        mishaps_of(turns).append(("random_fallbacks", row))
        return None


def text_policy(function: Callable[[str], str], name: str | None = None, tries: int = 2) -> Policy:
    """Seat a function from text to text, such as a language model.

    The prompt has the rules, the seat's history and hand, and the legal asks. The reply must
    plainly offer one ask, such as "Player 1, kings". It may be wrapped in Markdown, tags or JSON,
    and other text may come before or after it. A reply that is unreadable or illegal is counted,
    and the function is told why and called again.

    Args:
        function: Takes the prompt, and returns the reply.
        name: What results call the policy. None takes the function's name.
        tries: How many calls one turn may take. After that, a random legal ask is played, and
            counted in the result's `random_fallbacks`.

    Returns:
        The policy.

    Raises:
        ValueError: If `function` cannot be called, or `tries` is not from 1 to 100.
    """
    if not callable(function):
        raise ValueError(f"a text policy is a function from str to str, not {brief(function)}")
    name = name or getattr(function, "__name__", type(function).__name__)
    return TextPolicy(function, str(name), whole_number("tries", tries, 1, 100))
