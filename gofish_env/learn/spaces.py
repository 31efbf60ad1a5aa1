"""What the spaces of a Stable-Baselines3 model tell of its encoding and its rules."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from gofish_env.engine.definition import definition
from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.rules import BaseRules, game_of, resolve_rules, rules_from_json
from gofish_env.learn.defaults import learning
from gofish_env.registry import GAMES


class Origin(NamedTuple):
    """An encoding, and one of the sets of rules under which it has the model's spaces."""

    encoding: str
    example: BaseRules

    def fits(self, rules: BaseRules) -> bool:
        """Whether these rules give the same spaces."""
        if (game_of(rules), rules.num_actions) != (game_of(self.example), self.example.num_actions):
            return False
        bounds = find_encoding(self.encoding, rules).upper_bounds
        return np.array_equal(bounds(self.example), bounds(rules))


def recorded_rules(observations: spaces.Space[Any]) -> BaseRules | None:
    """None if a wrapper made the space, or if a release before 0.4 did."""
    recorded = getattr(observations, "gofish_rules", None)
    return rules_from_json(recorded) if recorded else None


def recognise(observations: spaces.Space[Any], actions: spaces.Space[Any]) -> Origin | None:
    """Where spaces of this shape and these bounds come from, or None if no environment has them."""
    if not isinstance(observations, spaces.Box) or observations.low.any():
        return None
    if not isinstance(actions, spaces.Discrete) or actions.start:
        return None
    for game in (resolve_rules({"game": name}) for name in GAMES):
        for plain in definition(game).encodings.values():
            encoding = plain.with_shape(observations.shape)
            for rules in learning(game).tables_with(int(actions.n)):
                if np.array_equal(observations.high, encoding.upper_bounds(rules)):
                    is_plain = plain.shape(rules) == observations.shape
                    return Origin((plain if is_plain else encoding).name, rules)
    return None
