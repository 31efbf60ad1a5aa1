"""The network as a graph, made by running `Design.forward` on stand-ins for tensors."""

from dataclasses import dataclass, field, replace
from math import prod
from typing import NamedTuple

import numpy as np

from gofish_env.jit.lanes import padded
from gofish_env.jit.records import Array
from gofish_env.nets.design import ALL, Design
from gofish_env.nets.machine import Op

# Weights are named by their places in the flat vector, which these two constants are put after.
ZERO, ONE = -2, -1


class Term(NamedTuple):
    op: Op
    sources: tuple["Node", ...]
    scale: float = 1.0
    matrix: Array | None = None  # [output, input] places
    bias: Array | None = None


@dataclass(eq=False)
class Node:
    """A sum of terms, and then perhaps a ReLU. One with no terms is an input."""

    tokens: tuple[int, ...]  # the lengths of the axes between the game and the channel
    channels: int
    terms: tuple[Term, ...] = ()
    relu: bool = False
    is_read: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        for term in self.terms:
            for source in term.sources:
                source.is_read = True

    @property
    def shape(self) -> tuple[int | None, ...]:
        return None, *self.tokens, self.channels

    @property
    def count(self) -> int:
        return prod(self.tokens)

    @property
    def stride(self) -> int:
        return padded(self.channels) if self.terms else self.channels

    def __add__(self, other: "Node") -> "Node":
        tokens = tuple(map(max, self.tokens, other.tokens))
        return Node(tokens, self.channels, self._as_terms(tokens) + other._as_terms(tokens))

    def _as_terms(self, tokens: tuple[int, ...]) -> tuple[Term, ...]:
        """A sum that nothing else reads is added straight into the larger one."""
        if self.tokens == tokens and not self.relu and not self.is_read:
            return self.terms
        return (Term(Op.SPREAD, (self,)),)


class Tracer:
    """The network's `Operations`, on nodes."""

    def __init__(self, design: Design) -> None:
        self._places = design.unflatten(np.arange(design.size))

    def dense(self, layer: str, *inputs: Node, outputs: slice = ALL) -> Node:
        matrix, bias = (self._places[f"{layer}.{part}"][outputs] for part in ("weight", "bias"))
        parts = np.split(matrix, np.cumsum([each.channels for each in inputs[:-1]], dtype=int), 1)
        terms = [Term(Op.PRODUCT, (x,), matrix=part) for x, part in zip(inputs, parts, strict=True)]
        return Node(inputs[0].tokens, len(matrix), (terms[0]._replace(bias=bias), *terms[1:]))

    def relu(self, tensor: Node) -> Node:
        return replace(tensor, relu=True)

    def pool(self, tensor: Node, axis: int, scale: float | None = None) -> Node:
        count = tensor.tokens[axis - 1]
        tokens = (*tensor.tokens[: axis - 1], 1, *tensor.tokens[axis:])
        if count == 1 and scale is None:
            return tensor
        return Node(tokens, tensor.channels, (Term(Op.POOL, (tensor,), scale or 1 / count),))

    def total(self, tensor: Node) -> Node:
        ones = np.full((1, tensor.channels), ONE)
        return Node(tensor.tokens, 1, (Term(Op.PRODUCT, (tensor,), matrix=ones),))

    def dot(self, first: Node, second: Node) -> Node:
        if second.tokens != first.tokens:
            second = Node(first.tokens, second.channels, (Term(Op.SPREAD, (second,)),))
        return self.total(Node(first.tokens, first.channels, (Term(Op.MULTIPLY, (first, second)),)))

    def attend(self, queries: Node, keys: Node, values: Node) -> Node:
        term = Term(Op.ATTEND, (queries, keys, values), queries.channels**-0.5)
        return Node(values.tokens, values.channels, (term,))


def in_order(outputs: list[Node]) -> list[Node]:
    """The nodes that these need, each after its sources."""
    found: dict[Node, None] = {}

    def visit(node: Node) -> None:
        if node not in found:
            for term in node.terms:
                for source in term.sources:
                    visit(source)
            found[node] = None

    for output in outputs:
        visit(output)
    return list(found)
