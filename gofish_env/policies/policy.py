"""The protocol that every player follows: a batch of turns in, one action each out."""

import copy
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np

from gofish_env.checks import brief
from gofish_env.errors import PolicyError
from gofish_env.game.actions import checked_action, checked_actions
from gofish_env.game.compiling import kernel
from gofish_env.game.events import Event
from gofish_env.game.observation import observation_size, observe_movers
from gofish_env.game.rules import Rules
from gofish_env.game.state import PUBLIC, RANK_SLOTS, Array
from gofish_env.game.streams import offspring, uniform
from gofish_env.game.view import View


class Turns:
    """Decisions that wait for one policy, a row each. It holds no card that the movers cannot see.

    `memory` is [row, policy.memory_size] float32. It is zero on a seat's `first` turn of a game,
    and what the policy writes into it comes back on that seat's next turn.
    """

    def __init__(self, rules: Rules, policy: "Policy", games: Array, rows: Array) -> None:
        count = len(rows)
        self.rules = rules
        self.first = np.empty(count, bool)
        self.memory = np.zeros((count, policy.memory_size), np.float32)
        self._encoding = policy.encoding
        self._publics = np.empty(count, PUBLIC)
        self._hands = np.empty((count, RANK_SLOTS), np.int8)
        self._streams = np.empty(count, np.uint64)
        self._histories: list[list[Event]] = []  # filled for a policy that `_reads_history`
        self._illegal = np.zeros(count, int)  # replies that a text policy had to set aside
        self._unreadable = np.zeros(count, int)
        _gather(games, rows, self._publics, self._hands, self._streams, self.first)

    def __len__(self) -> int:
        return len(self._publics)

    @property
    def observation(self) -> Array:
        """[row, size] float32, in the policy's encoding."""
        return self._encoded[0]

    @property
    def action_mask(self) -> Array:
        """[row, action] int8."""
        return self._encoded[1]

    @cached_property
    def views(self) -> list[View]:
        pairs = zip(self._publics, self._hands, strict=True)
        return [View.of(self.rules, public, hand, int(public["current"])) for public, hand in pairs]

    def random(self) -> Array:
        """[row] numbers in [0, 1), each from its own game's stream, so that play repeats."""
        numbers = np.empty(len(self))
        _draw(self._streams, numbers)
        return numbers

    def sample(self, weights: Array) -> Array:
        """One action a row, drawn in proportion to [row, action] weights."""
        totals = np.cumsum(weights, axis=1, dtype=np.float64)
        if not (np.isfinite(totals[:, -1]) & (totals[:, -1] > 0)).all():
            raise ValueError("each row of weights needs a finite sum above zero")
        return np.asarray((totals <= self.random()[:, None] * totals[:, -1:]).sum(axis=1))

    @cached_property
    def _encoded(self) -> tuple[Array, Array]:
        size = observation_size(self.rules, self._encoding)
        observations = np.empty((len(self), size), np.float32)
        masks = np.empty((len(self), self.rules.num_actions), np.int8)
        observe_movers(self._publics, self._hands, self._encoding == "recent", observations, masks)
        return observations, masks

    def _part(self, rows: Array, policy: "Policy") -> Self:
        """Some of the rows, for a policy without memory that this one hands them on to."""
        part = copy.copy(self)
        vars(part).pop("_encoded", None)
        vars(part).pop("views", None)
        for name, value in vars(part).items():
            if isinstance(value, np.ndarray):
                vars(part)[name] = value.take(rows, axis=0)
        part._encoding, part.memory = policy.encoding, part.memory[:, :0]
        return part


class Policy(ABC):
    """Subclass this for a batched or a stateful player."""

    encoding = "tracked"
    memory_size = 0
    _name: str | None = None
    _mode: str | None = None  # "sampled" or "argmax", for a network
    _trained_on: Rules | None = None
    _reads_history = False

    @property
    def name(self) -> str:
        return self._name or type(self).__name__

    @name.setter
    def name(self, name: str) -> None:
        self._name = name

    @abstractmethod
    def act(self, turns: Turns) -> Any:
        """One action for each row of `turns`."""

    def probabilities(self, turns: Turns) -> Array | None:
        """[row, action] chances of each action, from a policy that can state them."""
        return None

    def _check_rules(self, rules: Rules) -> None:
        """Called once before play. Raise PolicyError for a table that the policy cannot play."""
        return

    def _contents(self) -> object:
        """What tells this policy from another of the same name, as JSON values and arrays."""
        return source_of(self)

    def __repr__(self) -> str:
        return f"<policy {self.name}>"


class FunctionPolicy(Policy):
    """A plain function from one observation and mask to one action."""

    def __init__(self, function: Callable[[Array, Array], Any], name: str, encoding: str) -> None:
        self.function, self.name, self.encoding = function, name, encoding

    def _contents(self) -> object:
        return [source_of(self.function), self.encoding]

    def act(self, turns: Turns) -> list[int]:
        actions = []
        for row in range(len(turns)):
            action = guarded(
                self, row, self.function, turns.observation[row], turns.action_mask[row]
            )
            try:
                if getattr(action, "shape", None) == ():  # a scalar tensor, of any library
                    action = action.item()
                actions.append(checked_action(action, turns.rules.num_actions))
            except ValueError as error:
                raise TurnError(f"policy {self.name!r} returned nonsense: {error}", row) from None
        return actions


class TurnError(PolicyError):
    """A policy's failure in play, with the row at fault where that is known."""

    def __init__(self, message: str, row: int | None = None) -> None:
        super().__init__(message)
        self.row = row


def source_of(thing: object) -> str:
    """The source of a function, or of an object's class, where Python can find it."""
    try:
        return inspect.getsource(thing if inspect.isroutine(thing) else type(thing))
    except (OSError, TypeError):
        return ""


def guarded(policy: Policy, row: int | None, function: Callable[..., Any], *args: Any) -> Any:
    """Call a user's code, and name the policy if it raises."""
    try:
        return function(*args)
    except TurnError:
        raise
    except (Exception, SystemExit) as error:
        message = f"policy {policy.name!r} raised {type(error).__name__}: {error}"
        raise TurnError(message, row) from error


def call_policy(policy: Policy, turns: Turns) -> Array:
    """The policy's actions, checked."""
    actions = guarded(policy, None, policy.act, turns)
    try:
        if np.shape(turns.memory) != (len(turns), policy.memory_size):
            raise ValueError(f"its memory changed shape, to {brief(np.shape(turns.memory))}")
        return checked_actions(actions, len(turns), turns.rules.num_actions)
    except (ValueError, TypeError, RuntimeError) as error:
        raise TurnError(f"policy {policy.name!r} returned nonsense: {error}") from None


@kernel
def _gather(
    games: Array, rows: Array, publics: Array, hands: Array, streams: Array, first: Array
) -> None:
    for place in range(len(rows)):
        game = games[rows[place]]
        mover = game.public.current
        publics[place] = game.public
        for rank in range(RANK_SLOTS):
            hands[place, rank] = game.hands[mover, rank]
        streams[place] = offspring(game.policy_rng, mover)
        first[place] = not game.called[mover]
        game.called[mover] = True


@kernel
def _draw(streams: Array, numbers: Array) -> None:
    for row in range(len(streams)):
        numbers[row] = uniform(streams, row)
