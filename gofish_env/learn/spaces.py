"""What a model's spaces tell of the game that it was made for. A saved model holds no more."""

from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from gofish_env.core.definition import definition
from gofish_env.core.encoding import find_encoding
from gofish_env.go_fish.rules import MAX_PLAYERS, MAX_RANKS, Rules
from gofish_env.jit.records import Array


class Origin(NamedTuple):
    """An encoding, and the only rules that change its spaces."""

    encoding: str
    num_players: int
    num_ranks: int
    book_size: int

    def upper_bounds(self, rules: Rules | None = None) -> Array:
        """The encoding's bounds under these rules, or under its own."""
        own = Rules(
            self.num_players, num_ranks=self.num_ranks, book_size=self.book_size, hand_size=1
        )
        return find_encoding(self.encoding, own).upper_bounds(rules or own)

    def fits(self, rules: Rules) -> bool:
        """Whether these rules give the same spaces."""
        return self.has_table_of(rules) and np.array_equal(
            self.upper_bounds(), self.upper_bounds(rules)
        )

    def has_table_of(self, rules: Rules) -> bool:
        return (self.num_players, self.num_ranks) == (rules.num_players, rules.num_ranks)

    def usual_rules(self) -> Rules | None:
        """The preset with these spaces, or None if the deck is too small for its deal."""
        with suppress(ValueError):
            preset = "pairs" if self.book_size == 2 else "standard"
            return Rules.preset(preset, self.num_players, num_ranks=self.num_ranks)
        return None


def recognise(observations: spaces.Space[Any], actions: spaces.Space[Any]) -> Origin | None:
    """Where spaces of this shape and these bounds come from, or None if no environment has them.

    Books have four cards where the bounds do not tell.
    """
    if not isinstance(observations, spaces.Box) or not isinstance(actions, spaces.Discrete):
        return None
    if observations.low.any() or actions.start:
        return None
    names = [
        each.with_shape(observations.shape).name for each in definition(None).encodings.values()
    ]
    for name, players, book_size in product(names, range(2, MAX_PLAYERS + 1), (4, 2)):
        ranks, left_over = divmod(int(actions.n), players - 1)
        if not left_over and 2 <= ranks <= MAX_RANKS:
            origin = Origin(name, players, ranks, book_size)
            if np.array_equal(observations.high, origin.upper_bounds()):
                return origin
    return None


def could_be_observed(observations: Array, space: spaces.Box) -> bool:
    """Whether an environment with this space can give these numbers."""
    are_counts = space.high.max() > 1
    inside = (space.low <= observations) & (observations <= space.high)
    return bool(inside.all()) and not (are_counts and (observations % 1).any())
