"""The size and the inputs of a rank-shared network, and so the shapes of its weights."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import prod
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from gofish_env.core.checks import brief, true_or_false, whole_number
from gofish_env.jit.records import Array

Value = TypeVar("Value")


class Features(NamedTuple, Generic[Value]):
    """A network's inputs. As tensors, each has the axes [game, opponent, rank, feature]."""

    asks: Value  # for each opponent and rank
    ranks: Value
    opponents: Value
    table: Value


# For each encoding that the network can read, how many features it gives, and `belief` adds.
INPUTS = {
    "tracked": Features(7, 20, 10, 29),
    "recent": Features(8, 14, 8, 27),
    "summary": Features(15, 28, 16, 35),
}
_BELIEF = Features(4, 3, 0, 1)


@dataclass(frozen=True)
class Design:
    encoding: str = "tracked"
    width: int = 48
    depth: int = 1
    attention: bool = False
    belief: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.encoding, str) or self.encoding not in INPUTS:
            raise ValueError(
                f"unknown observation {brief(self.encoding)} for the rank-shared network; choose "
                'from tracked, recent, summary ("tracked" with features of the history)'
            )
        whole_number("width", self.width, 2, 1024)
        whole_number("depth", self.depth, 1, 16)
        true_or_false("attention", self.attention)
        true_or_false("belief", self.belief)

    @property
    def has_belief(self) -> bool:
        return self.belief and self.encoding != "recent"

    def inputs(self) -> Features[int]:
        plain = INPUTS[self.encoding]
        return Features(*(a + b * self.has_belief for a, b in zip(plain, _BELIEF, strict=True)))

    def layers(self) -> dict[str, tuple[int, int]]:
        """Each dense layer's (outputs, inputs). Saved files depend on their names and order."""
        asks, ranks, opponents, table = self.inputs()
        wide, narrow = self.width, self.width // 2
        layers = {
            "ask": (narrow, asks),
            "ask_from_opponent": (narrow, opponents),
            "rank": (wide, ranks),
            "rank_from_asks": (wide, narrow),
            "table": (wide, table),
            "table_from_opponents": (wide, narrow),
            "opponent": (narrow, narrow),
            "opponent_from_table": (narrow, wide),
            "opponent_query": (narrow, narrow),
            "rank_query": (narrow + 1, wide),
            "rank_value": (1, wide),
            "critic": (2 * wide, 2 * wide),
            "value": (1, 2 * wide),
        }
        for block in range(self.depth):
            layers[f"pool{block}"] = (wide, 2 * wide)
            layers[f"spread{block}"] = layers[f"mix{block}"] = (wide, wide)
            if self.attention:
                layers[f"keys{block}"] = (2 * narrow, wide)
        return layers

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The shape of each weight and bias, by name."""
        return {
            f"{layer}.{part}": shape[:axes]
            for layer, shape in self.layers().items()
            for part, axes in (("weight", 2), ("bias", 1))
        }

    @property
    def size(self) -> int:
        return sum(map(prod, self.shapes().values()))

    def flatten(self, weights: Mapping[str, Any]) -> Array:
        """All the weights as one vector."""
        return np.concatenate([np.ravel(weights[name]) for name in self.shapes()], dtype=np.float32)

    def unflatten(self, vector: Any) -> dict[str, Any]:
        """By name, views of such a vector, which is an array or a tensor."""
        weights, start = {}, 0
        for name, shape in self.shapes().items():
            weights[name] = vector[start : start + prod(shape)].reshape(shape)
            start += prod(shape)
        return weights
