"""The protocol that every player follows: a batch of turns in, one action each out."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from gofish_env.jit.records import Array
from gofish_env.policies.turns import Turns


class Policy(ABC):
    """Subclass this for a batched or a stateful player. Only `act` is required.

    Attributes:
        encoding: The observation that `turns.observation` is in.
        memory_size: How many floats `turns.memory` keeps for each seat of each game.
        reads_history: Whether the policy needs each game's events since the deal.
        remembers_games: Whether it may keep what it saw in one game for another, as a chat
            history does. The arena then plays no deal twice in a match.
        training_rules: The rules that it was trained on, or None. The arena plays these unless
            told otherwise, and any other rules bring a warning.
        action_selection: "sampled" or "argmax" for a network, and otherwise None. Results
            report it.
        settings: Whatever else decides its play, as JSON values by name. Results report it.
    """

    encoding = "tracked"
    memory_size = 0
    reads_history = False
    remembers_games = False
    training_rules: Any = None
    action_selection: str | None = None
    settings: Mapping[str, Any] = MappingProxyType({})
    _name: str | None = None

    @property
    def name(self) -> str:
        """What results call the policy. It is the class's name until it is set."""
        return self._name or type(self).__name__

    @name.setter
    def name(self, name: str) -> None:
        self._name = name

    @abstractmethod
    def act(self, turns: Turns) -> Any:
        """Choose an action in each of several games.

        Args:
            turns: The decisions that wait for this policy, a row each.

        Returns:
            One action for each row, as a list or an array of whole numbers.
        """

    def probabilities(self, turns: Turns) -> Array | None:
        """State the chance of each action, which makes the policy's exploitability exact.

        Args:
            turns: The decisions, a row each.

        Returns:
            [row, action] probabilities, or None if the policy cannot state them.
        """
        return None

    def check_rules(self, rules: Any) -> None:
        """Refuse rules that the policy cannot play. It is called before play starts.

        Args:
            rules: The rules that are about to be played.

        Raises:
            PolicyError: If the policy cannot play them.
        """
        return

    def fingerprint(self) -> object:
        """Say what tells this policy from any other, so that a tournament can reuse its games.

        Returns:
            JSON values and NumPy arrays that change whenever the policy's play does. The
            default is None: it cannot be proved the same, so its games are always played again.
        """
        return None

    def __repr__(self) -> str:
        return f"<policy {self.name}>"


def proof_of(policy: Policy) -> object:
    """What shows that a policy is the same as in an earlier run, or None if nothing does.

    A subclass plays in its own way, so it does not inherit a fingerprint, and its name counts.
    """
    kind, fingerprint = type(policy), policy.fingerprint()
    if kind.__module__.startswith("gofish_env.") or fingerprint is None:
        return fingerprint
    return [kind.__qualname__, fingerprint] if "fingerprint" in vars(kind) else None
