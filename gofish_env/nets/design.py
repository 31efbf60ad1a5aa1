"""What a game provides to have a network on the compiled path, and the shapes of its weights."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, ClassVar, Protocol, TypeAlias

import numpy as np

from gofish_env.checks import brief, true_or_false, whole_number
from gofish_env.jit.records import Array
from gofish_env.registry import require_part

# [game, the design's own axes, channel], with a length of 1 where it does not vary over an axis.
Tensor: TypeAlias = Any
ALL = slice(None)


class Operations(Protocol):
    """All that a network is made of, with `+`, which broadcasts over neighbouring axes."""

    def dense(self, layer: str, *inputs: Tensor, outputs: slice = ALL) -> Tensor:
        """Some outputs of a layer, for these inputs side by side. Use each weight once."""

    def relu(self, tensor: Tensor) -> Tensor: ...

    def pool(self, tensor: Tensor, axis: int, scale: float | None = None) -> Tensor:
        """The sum over an axis, times the scale. With None, the mean."""

    def total(self, tensor: Tensor) -> Tensor:
        """The sum over the channels."""

    def dot(self, first: Tensor, second: Tensor) -> Tensor:
        """Over the channels. The second is broadcast."""

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        """Scaled dot-product attention across the last axis, if the others have length 1."""


@dataclass(frozen=True)
class Design(ABC):
    """A game's own network, at one size. Its weights fit every table of that game."""

    game: ClassVar[str]
    encodings: ClassVar[Collection[str]]  # those that it can read
    group: ClassVar[int]  # games in one pass: enough to fill the machine's tiles, yet stay in cache
    # A kernel: (the address of a `feature_layout`, an observation, out, starts, n). It writes the
    # n-th game of each input, which is at `starts[input]` in `out`, and returns 0.
    write_features: ClassVar[Callable[[int, Array, Array, Array, int], int]]

    encoding: str = "tracked"
    width: int = 48
    depth: int = 1
    attention: bool = False
    belief: bool = True
    # Literature's networks of the first version refuse a ninth idle ask in a row. No new one does.
    idle_penalty: bool = False

    def __post_init__(self) -> None:
        if self.encoding not in self.encodings:
            raise ValueError(
                f"the game's own network reads the observation {' or '.join(self.encodings)}, not "
                f"{brief(self.encoding)}; other observations need another network, such as mlp"
            )
        vars(self).update(
            width=whole_number("width", self.width, 2, 1024),
            depth=whole_number("depth", self.depth, 1, 16),
            attention=true_or_false("attention", self.attention),
            belief=true_or_false("belief", self.belief),
            idle_penalty=true_or_false("idle_penalty", self.idle_penalty),
        )

    @abstractmethod
    def layers(self) -> dict[str, tuple[int, int]]:
        """Each dense layer's (outputs, inputs). Saved files depend on their names and order.

        One whose name ends in "query" or "value" starts with small weights.
        """

    @abstractmethod
    def inputs(self, rules: Any) -> Sequence[tuple[int, ...]]:
        """The shape of each input, for one game."""

    @abstractmethod
    def feature_layout(self, rules: Any) -> Array:
        """One record, with all that `write_features` needs to know of the design and the table."""

    @abstractmethod
    def forward(self, ops: Operations, *inputs: Tensor) -> tuple[Sequence[Tensor], Tensor]:
        """The logits in parts, which are flattened and joined, and the value. Each has one channel.

        Torch runs this function, and `program.py` traces it.
        """

    def fingerprint(self, weights: Mapping[str, Array]) -> object:
        """All that decides how a network of this design plays."""
        return weights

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


def design_for(game: str, *size: Any, **more: Any) -> Design:
    design: Design = require_part(game, "design")(*size, **more)
    return design
