"""What a game tells the trainer. It imports no torch."""

from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from gofish_env.engine.rules import BaseRules, game_of
from gofish_env.registry import find_part

# For each setting that a game leaves out. Settings are by their names in `Config`.
ANY_GAME = {
    "opponents": "self",
    "steps": 1_000_000,
    "observation": "tracked",
    "reward": "win",
    "learning_rate": 4e-3,
    "entropy": 0.04,
    "gae_lambda": 0.5,
    "num_games": 512,
    "horizon": 16,
    "curve_opponent": "random",
}
# A trained network loses much of its skill at the rates that suit a new one.
WITH_A_START: dict[str, Any] = {"learning_rate": 5e-4, "entropy": 0.005}


class Learning(NamedTuple):
    """A game's part `learning`, which is optional."""

    defaults: Mapping[str, Any] = MappingProxyType({})
    responses: tuple[Mapping[str, Any], ...] = ({},)  # the settings that `exploit` takes in turn
    # Rules for each observation space that can go with so many actions. They tell which encoding
    # a saved Stable-Baselines3 model reads.
    tables_with: Callable[[int], Iterable[BaseRules]] = lambda actions: ()
    cut_off_is_final: bool = False  # whether a game that is cut off has been paid for in full


def learning(rules: BaseRules) -> Learning:
    return find_part(game_of(rules), "learning") or Learning()


def default_settings(rules: BaseRules) -> dict[str, Any]:
    """A game with no built-in network trains the example MLP."""
    network = None if find_part(game_of(rules), "design") else "mlp"
    return {**ANY_GAME, "network": network, **learning(rules).defaults}
