"""From a network's graph to the machine's instructions, for one design and one set of rules.

The gradient of each operation is made of the same few operations, so the backward pass is derived
here, and is never written by hand.
"""

from functools import cache, lru_cache
from math import prod
from typing import Any, NamedTuple, Protocol

import numba
import numpy as np

from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.rules import BaseRules
from gofish_env.jit.lanes import LANES, padded
from gofish_env.jit.pointers import address_of
from gofish_env.jit.records import Array, dtype_of
from gofish_env.nets.design import Design
from gofish_env.nets.machine import INSTRUCTION, Op, Space
from gofish_env.nets.tracing import ZERO, Node, Term, Tracer, in_order

_CACHE_LINE = 16  # floats


class Layout(Protocol):
    """Where a program's inputs and outputs are, among its activations."""

    write_features: int  # the addresses of the design's kernel, and of its `feature_layout`
    feature_layout: int
    observation_size: int
    num_actions: int
    group: int  # the games that one run of the program covers
    size: int  # of all the activations
    num_inputs: int
    inputs: int  # the address of where each starts
    logits: int  # the address of where each is, by [game, action]
    values: int  # where the first game's is; the others follow, a vector apart


LAYOUT = dtype_of(Layout)


class Program(NamedTuple):
    layout: Any  # one record
    pointed_to: tuple[Array, ...]  # the arrays that it has addresses of, kept alive
    forward: Any  # instructions
    backward: Any  # none, unless the program is for learning
    # The machine has its own order of weights, with padding. These map it to the flat vector's.
    weight_places: Array  # for each of the machine's floats, its index in the flat vector
    gradient_places: Array  # for each index in the flat vector, the machine's float

    def packed(self, vector: Array) -> Array:
        """The machine's weights, from the flat vector."""
        # The indices ZERO and ONE are negative, so they wrap round to these two constants.
        with_constants = np.concatenate([vector, [0, 1]], dtype=np.float32)
        return with_constants.take(
            self.weight_places, out=aligned(len(self.weight_places)), mode="wrap"
        )


def aligned(size: int) -> Array:
    """Uninitialised floats that start on a cache line. A vector across two takes twice as long."""
    memory = np.empty(size + _CACHE_LINE, np.float32)
    return memory[-memory.ctypes.data // 4 % _CACHE_LINE :][:size]


@cache
def features_address(design: type[Design]) -> int:
    floats = numba.float32[::1]
    arguments = numba.int64, floats, floats, numba.int64[::1], numba.int64
    return address_of(design.write_features, *arguments)


@lru_cache(maxsize=256)
def program_for(design: Design, rules: BaseRules, group: int, learning: bool = False) -> Program:
    """A program for playing gives only logits. One for learning has values and a backward pass."""
    inputs = [Node(shape[:-1], shape[-1]) for shape in design.inputs(rules)]
    logit_parts, values = design.forward(Tracer(design), *inputs)
    outputs = [*logit_parts, values] if learning else logit_parts
    writer = _Writer(in_order([*inputs, *outputs]), group, design.size)
    forward = writer.forward()
    backward = writer.backward() if learning and not design.attention else forward[:0]

    starts, feature_layout = writer.starts, design.feature_layout(rules)
    input_starts = np.array([starts[node] for node in inputs], np.int64)
    # [game, action]. A logit has one channel, so it is the first float of a vector.
    logit_starts = np.hstack(
        [
            starts[part] + LANES * np.arange(group * part.count).reshape(group, -1)
            for part in logit_parts
        ]
    )
    layout = np.zeros(1, LAYOUT)
    layout["write_features"] = features_address(type(design))
    layout["feature_layout"] = feature_layout.ctypes.data
    layout["observation_size"] = prod(find_encoding(design.encoding, rules).shape(rules))
    layout["num_actions"], layout["group"], layout["size"] = rules.num_actions, group, writer.size
    layout["num_inputs"], layout["inputs"] = len(inputs), input_starts.ctypes.data
    layout["logits"], layout["values"] = logit_starts.ctypes.data, starts.get(values, 0)
    return Program(
        layout,
        pointed_to=(feature_layout, input_starts, logit_starts),
        forward=forward,
        backward=backward,
        weight_places=np.concatenate(writer.weights),
        gradient_places=writer.gradient_places[:-2],  # The two constants have no gradient.
    )


class _Operand(NamedTuple):
    space: int
    start: int

    @property
    def gradient(self) -> "_Operand":
        return _Operand(self.space + 1, self.start)


class _Shape(NamedTuple):
    """An instruction writes `rows` rows of `width` floats, each from `depth` of its input's."""

    rows: int
    depth: int
    width: int


class _Writer:
    """Gives each node and each matrix its place, and writes the instructions."""

    def __init__(self, nodes: list[Node], group: int, num_weights: int) -> None:
        self.group, self.nodes = group, [node for node in nodes if node.terms]
        ends = np.cumsum([0, *(padded(group * node.count * node.stride) for node in nodes)])
        self.starts, self.size = dict(zip(nodes, ends.tolist(), strict=False)), int(ends[-1])
        self.weights: list[Array] = []
        self.gradient_places = np.zeros(num_weights + 2, np.int64)
        self._no_bias = self._add_weights(np.full((1, max(node.stride for node in nodes)), ZERO))
        self._weights_of: dict[int, tuple[_Operand, _Operand]] = {}  # by a term's id: matrix, bias
        self._instructions: list[tuple[Any, ...]] = []
        self._written: set[_Operand] = set()

    def forward(self) -> Any:
        for node in self.nodes:
            for term in node.terms:
                self._add_term(node, term)
            if node.relu:
                self._emit(Op.GATE, [self._operand(node)] * 2, self._elementwise(node))
        return self._take_instructions()

    def backward(self) -> Any:
        for node in reversed(self.nodes):
            if node.relu:
                operands = [self._operand(node).gradient, self._operand(node)]
                self._emit(Op.GATE, operands, self._elementwise(node))
            for term in node.terms:
                self._add_gradients(node, term)
        return self._take_instructions()

    def _add_term(self, node: Node, term: Term) -> None:
        source, operands = term.sources[0], list(map(self._operand, (node, *term.sources)))
        if term.matrix is not None:
            bias = (
                self._no_bias
                if term.bias is None
                else self._add_weights(term.bias[None], learned=True)
            )
            self._weights_of[id(term)] = placed = (
                self._add_weights(term.matrix.T, learned=True),
                bias,
            )
            shape = _Shape(rows=self._rows(node), depth=source.channels, width=node.stride)
            self._emit(term.op, [*operands, *placed], shape, (source.stride, 1))
        elif term.op == Op.ATTEND:
            shape = _Shape(rows=self.group, depth=node.count, width=node.stride)
            self._emit(term.op, operands, shape, (source.stride, 1), term.scale)
        else:
            self._emit(term.op, operands, self._pool_shape(node, source), scale=term.scale)

    def _add_gradients(self, node: Node, term: Term) -> None:
        """Pass the node's gradient back through one term, to its weights and its sources."""
        source, upstream, rows = term.sources[0], self._operand(node).gradient, self._rows(node)
        if term.matrix is not None:
            matrix, bias = self._weights_of[id(term)]
            if (term.matrix >= 0).any():  # It is not all constants.
                operands = [matrix.gradient, self._operand(source), upstream, self._no_bias]
                shape = _Shape(rows=source.channels, depth=rows, width=node.stride)
                self._emit(term.op, operands, shape, strides=(1, source.stride))  # transposed
            if term.bias is not None:
                shape = _Shape(rows=1, depth=rows, width=node.stride)
                self._emit(Op.POOL, [bias.gradient, upstream], shape)
            if source.terms:  # An input needs no gradient.
                operands = [
                    self._operand(source).gradient,
                    upstream,
                    self._add_weights(term.matrix),
                    self._no_bias,
                ]
                shape = _Shape(rows=rows, depth=node.channels, width=source.stride)
                self._emit(term.op, operands, shape, strides=(node.stride, 1))
        elif term.op == Op.MULTIPLY:
            for one, other in term.sources, term.sources[::-1]:
                operands = [self._operand(one).gradient, upstream, self._operand(other)]
                self._emit(term.op, operands, self._elementwise(node))
        else:
            reverse = {Op.POOL: Op.SPREAD, Op.SPREAD: Op.POOL}[term.op]
            operands = [self._operand(source).gradient, upstream]
            self._emit(reverse, operands, self._pool_shape(node, source), scale=term.scale)

    def _pool_shape(self, one: Node, other: Node) -> _Shape:
        """That with which the larger pools into the smaller."""
        small, large = sorted([one, other], key=lambda node: node.count)
        pooled_axes = np.flatnonzero(np.not_equal(small.tokens, large.tokens))
        # The tokens of all later axes lie side by side, so they count as one wide row.
        inner = prod(small.tokens[pooled_axes[-1] :]) if len(pooled_axes) else small.count
        return _Shape(self._rows(small) // inner, large.count // small.count, inner * small.stride)

    def _elementwise(self, node: Node) -> _Shape:
        return _Shape(rows=self._rows(node), depth=1, width=node.stride)

    def _rows(self, node: Node) -> int:
        return self.group * node.count

    def _operand(self, node: Node) -> _Operand:
        return _Operand(Space.ACTIVATIONS, self.starts[node])

    def _add_weights(self, matrix: Array, learned: bool = False) -> _Operand:
        """Append a matrix of indices into the flat vector, with its rows padded to vectors."""
        start = sum(map(len, self.weights))
        rows = np.pad(matrix, ((0, 0), (0, -matrix.shape[1] % LANES)), constant_values=ZERO)
        self.weights.append(rows.ravel())
        if learned:  # Each weight is used in one term, so its gradient is in one place.
            self.gradient_places[rows.ravel()] = start + np.arange(rows.size)
        return _Operand(Space.WEIGHTS, start)

    def _emit(
        self,
        op: Op,
        operands: list[_Operand],
        shape: _Shape,
        strides: tuple[int, int] = (0, 0),
        scale: float = 1.0,
    ) -> None:
        out = operands[0]
        accumulate = out in self._written or out.space == Space.WEIGHT_GRADIENTS
        self._written.add(out)
        spaces, starts = zip(*operands, *[out] * (4 - len(operands)), strict=True)
        self._instructions.append((op, accumulate, spaces, starts, *shape, *strides, scale))

    def _take_instructions(self) -> Any:
        instructions, self._instructions = self._instructions, []
        return np.array(instructions, INSTRUCTION)
