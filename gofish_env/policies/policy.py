"""The protocol that every player follows: a batch of turns in, one action each out."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, Self

from gofish_env.errors import PolicyError
from gofish_env.jit.records import Array
from gofish_env.policies.turns import Turns

ONE_FOR_EACH_SEAT = "give a class or a function of no arguments, which makes one for each seat"


class Factory:
    """What made a policy, and the other instances that it has made for further seats."""

    def __init__(self, make: Callable[[], "Policy"]) -> None:
        self.make = make
        self._instances: dict[int, Policy] = {}

    def instance(self, number: int) -> "Policy":
        """Each is made once, so it lasts from game to game as the first does."""
        if number not in self._instances:
            self._instances[number] = self.make()
        return self._instances[number]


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
        always_offered: Under Literature's `claim_when="any_time"`, whether it is offered a claim
            before every move. Otherwise it is offered only a set that it knows its team holds.
        only_game: "go_fish" or "literature" if it can play no other game, or else None.
        answers_at_once: How many turns it can work on side by side. The arena gives it as many.
        names_games: Whether its turns must say which game each is from, as a text policy's do.
        made_by: Set by `load_policy`, if a class or a function made the policy.
        state_owner: The object in which it keeps its state, if that is not the policy itself.
    """

    encoding = "tracked"
    memory_size = 0
    reads_history = False
    remembers_games = False
    training_rules: Any = None
    action_selection: str | None = None
    settings: Mapping[str, Any] = MappingProxyType({})
    only_game: str | None = None
    always_offered = False
    answers_at_once = 1
    names_games = False
    made_by: Factory | None = None
    state_owner: object = None
    _name: str | None = None

    @property
    def name(self) -> str:
        """What results call the policy. It is the class's name until it is set."""
        return self._name or type(self).__name__

    @name.setter
    def name(self, name: str) -> None:
        self._name = name

    @property
    def restrictions(self) -> Mapping[str, Any]:
        """The rules that it keeps to where they are not in force, such as `{"max_idle_asks": 2}`.

        Its turns are shown to it under these. By default they are those of its `training_rules`.
        """
        return self.training_rules.restrictions() if self.training_rules else {}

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

    def for_rules(self, rules: Any) -> "Policy":
        """Find the policy that this one stands for at a table, as a bot's name does.

        Args:
            rules: The rules that are about to be played.

        Returns:
            By default, the policy itself.
        """
        return self

    def with_argmax(self) -> Self:
        """Have any network take its best action, as `load_policy(argmax=True)` asks.

        Returns:
            A changed copy, or the policy itself if it has no network.
        """
        return self

    def with_observation(self, observation: str) -> Self:
        """Show an encoding to any plain functions in it, as a `Pool` does.

        Args:
            observation: The encoding's name.

        Returns:
            A changed copy, or the policy itself if it has no such functions.
        """
        return self

    def copy_for_seat(self) -> Self:
        """Copy a policy that `remembers_games`, so that no object sees two hands.

        Returns:
            A deep copy.

        Raises:
            PolicyError: If the policy cannot be copied.
        """
        try:
            return copy.deepcopy(self, {id(self.made_by): self.made_by})
        except (TypeError, RuntimeError, ValueError) as error:
            message = f"policy {self.name!r} cannot be copied ({error}); {ONE_FOR_EACH_SEAT}"
            raise PolicyError(message) from None

    def __copy__(self) -> Self:
        """A shallow copy shares its state with the original."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin.state_owner = self if self.state_owner is None else self.state_owner
        return twin

    def __repr__(self) -> str:
        return f"<policy {self.name}>"


def trusted_fingerprint(policy: Policy) -> object:
    """What shows that a policy is the same as in an earlier run, or None if nothing does.

    A subclass plays in its own way, so it does not inherit a fingerprint, and its name counts.
    """
    kind, fingerprint = type(policy), policy.fingerprint()
    if kind.__module__.startswith("gofish_env.") or fingerprint is None:
        return fingerprint
    return [kind.__qualname__, fingerprint] if "fingerprint" in vars(kind) else None
