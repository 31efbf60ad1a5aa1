"""What a game tells the trainer. It imports no torch."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from gofish_env.engine.rules import BaseRules, game_of
from gofish_env.registry import require_part


class Learning(NamedTuple):
    """Settings are by their names in `learn.Config`."""

    own: Mapping[str, Any]  # the defaults of the game's own network, `observation` among them
    general: Mapping[str, Any]  # the defaults that make a general player, `opponents` among them
    responses: tuple[Mapping[str, Any], ...]  # the settings that `exploit` takes in turn
    # Rules for each size of observation with so many actions, and whether they are the usual ones.
    tables_with: Callable[[int], Iterable[tuple[Any, bool]]]
    cut_off_is_final: bool = False  # whether a game that is cut off has been paid for in full


def learning(rules: BaseRules) -> Learning:
    found: Learning = require_part(game_of(rules), "learning")
    return found
