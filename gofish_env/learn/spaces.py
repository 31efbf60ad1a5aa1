"""What a model's spaces tell of the game that it was made for. A saved model holds no more."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from gofish_env.engine.definition import definition_named
from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.rules import BaseRules, game_of, resolve_rules
from gofish_env.learn.defaults import learning
from gofish_env.registry import GAMES


class Origin(NamedTuple):
    """An encoding, and some rules under which it has the model's spaces."""

    encoding: str
    rules: BaseRules
    is_usual: bool  # whether those are the rules that the model is likely to have learned

    def fits(self, rules: BaseRules) -> bool:
        """Whether these rules give the same spaces."""
        if not self.has_table_of(rules):
            return False
        bounds = find_encoding(self.encoding, rules).upper_bounds
        return np.array_equal(bounds(self.rules), bounds(rules))

    def has_table_of(self, rules: BaseRules) -> bool:
        own, other = ((game_of(x), x.num_players, x.num_actions) for x in (self.rules, rules))
        return own == other


def recognise(observations: spaces.Space[Any], actions: spaces.Space[Any]) -> Origin | None:
    """Where spaces of this shape and these bounds come from, or None if no environment has them."""
    if not isinstance(observations, spaces.Box) or observations.low.any():
        return None
    if not isinstance(actions, spaces.Discrete) or actions.start:
        return None
    for game in GAMES:
        for plain in definition_named(game).encodings.values():
            encoding = plain.with_shape(observations.shape)
            for rules, is_usual in learning(resolve_rules({"game": game})).tables_with(
                int(actions.n)
            ):
                if np.array_equal(observations.high, encoding.upper_bounds(rules)):
                    is_plain = plain.shape(rules) == observations.shape
                    return Origin((plain if is_plain else encoding).name, rules, is_usual)
    return None
