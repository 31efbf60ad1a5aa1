"""The bots that come with a game, by name."""

import copy
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from gofish_env.checks import whole_number
from gofish_env.engine.definition import definition, definition_named
from gofish_env.engine.rules import BaseRules, game_of
from gofish_env.errors import PolicyError
from gofish_env.jit.records import Array
from gofish_env.policies.compiled import CompiledPolicy, Move
from gofish_env.policies.policy import Policy
from gofish_env.policies.turns import Turns
from gofish_env.registry import DEFAULT_GAME, GAMES, find_part


class Bots(NamedTuple):
    """A game's part `bots`."""

    names: tuple[str, ...]  # for messages
    make: Callable[[str], Policy | None]  # None if the text is no bot's name


def bots_of(game: str) -> Bots:
    """A game that brings no bots has `random`."""
    return find_part(game, "bots") or Bots(("random",), {"random": _RandomBot()}.get)


def budget_of(setting: str | None, default: int, most: int) -> int:
    """The number in a name such as `search:200`."""
    budget = default if setting is None else int(setting) if setting.isdecimal() else setting
    return whole_number("search's budget", budget, 1, most)


def is_bot_name(text: str) -> bool:
    return any(_loaded(game, text) for game in GAMES)


def bot_named(name: str, rules: BaseRules) -> Policy | None:
    """That game's bot, or None. Each caller gets an object of its own, which it may rename."""
    return copy.copy(_loaded(game_of(rules), name))


@lru_cache(maxsize=256)
def _loaded(game: str, name: str) -> Policy | None:
    if (bot := bots_of(game).make(name)) is not None:
        bot.only_game = game
    return bot


class NamedBot(Policy):
    """A name that stands for the bot of that name in whichever game it is asked to play.

    Until it is given a game, it has the attributes of the first game's bot of that name.
    """

    def __init__(self, name: str) -> None:
        self.name = self._bot_name = name
        first = next(bot for game in GAMES if (bot := _loaded(game, name)))
        self._first_game = str(first.only_game)
        # The default game's names may be any other game's too, so they do not settle the game.
        self.only_game = None if self._first_game == DEFAULT_GAME else self._first_game
        self.encoding, self.action_selection = first.encoding, first.action_selection
        self.reads_history, self.training_rules = first.reads_history, first.training_rules

    def for_rules(self, rules: BaseRules) -> Policy:
        if (bot := bot_named(self._bot_name, rules)) is None:
            raise PolicyError(
                f"{definition(rules).title} has no bot {self._bot_name!r}, which plays "
                f"{definition_named(self._first_game).title}; give that game's rules, "
                f"or choose from {', '.join(bots_of(game_of(rules)).names)}"
            )
        if self.name != self._bot_name:
            bot.name = self.name
        bot.made_by, bot.settings = self.made_by, dict(self.settings)
        return bot.with_argmax() if self.action_selection == "argmax" else bot

    def with_argmax(self) -> Self:
        changed = copy.copy(self)
        changed.action_selection = self.action_selection and "argmax"
        return changed

    def act(self, turns: Turns) -> Any:
        return self.for_rules(turns.rules).act(turns)

    def probabilities(self, turns: Turns) -> Array | None:
        return self.for_rules(turns.rules).probabilities(turns)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # as `copy` and `pickle` ask of an object that is still empty
            raise AttributeError(name)
        return getattr(_loaded(self._first_game, self._bot_name), name)

    def logits(self, turns: Turns) -> Array:
        """Those of a bot that is a network."""
        network: Any = self.for_rules(turns.rules)
        return np.asarray(network.logits(turns))

    def fingerprint(self) -> object:
        bots = (_loaded(game, self._bot_name) for game in GAMES)
        return [bot.fingerprint() for bot in bots if bot]


class _RandomBot(CompiledPolicy):
    name = "random"

    def move(self, rules: BaseRules) -> Move:
        return Move(None, np.zeros(0))

    def act(self, turns: Turns) -> Array:
        return turns.sample(turns.action_mask)

    def fingerprint(self) -> object:
        return "random"
