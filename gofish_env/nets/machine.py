"""The compiled machine that runs a network's instructions, forward and backward alike.

Every operand is a matrix of float32 whose rows are padded to whole vectors. Each output is summed
in a fixed order, so a game's result does not depend on the other games beside it.
"""

import math
from collections.abc import Callable
from enum import IntEnum
from typing import Annotated, Protocol, TypeAlias

from gofish_env.jit.compiling import compiled, compiled_apart
from gofish_env.jit.lanes import LANES, filled, load, multiply_add, store, where_positive
from gofish_env.jit.pointers import local_record
from gofish_env.jit.records import Array, Records, dtype_of, record_dtype


class Space(IntEnum):
    """The arrays that operands are in. Each space of gradients mirrors the one before it."""

    ACTIVATIONS = 0
    ACTIVATION_GRADIENTS = 1
    WEIGHTS = 2
    WEIGHT_GRADIENTS = 3


class Op(IntEnum):
    PRODUCT = 0  # out[rows, width] = a[rows, count] @ b[count, width] + c[width]
    POOL = 1  # out[rows, width] = scale * a[rows, count, width].sum(1)
    SPREAD = 2  # out[rows, count, width] = scale * a[rows, 1, width]
    MULTIPLY = 3  # out[rows, width] = a * b
    GATE = 4  # out[rows, width] = out where a > 0, or else 0: a ReLU, or its gradient
    ATTEND = 5  # out[rows, count, width] = softmax(scale * a @ b.T) @ c


class Instruction(Protocol):
    op: int
    accumulate: bool  # whether the result is added to `out`, or else replaces it
    spaces: Annotated[Array, "i8", 4]  # for each operand [out | a | b | c], its `Space`,
    starts: Annotated[Array, "i8", 4]  # and where it starts in that array
    rows: int
    count: int
    width: int
    row_stride: int  # these two are of `a`
    column_stride: int
    scale: Annotated[float, "f4"]


INSTRUCTION = dtype_of(Instruction)
Operands: TypeAlias = tuple[Array, Array, Array, Array]
Tiles: TypeAlias = Callable[[Instruction, Operands, int, int], None]


@compiled_apart
def run(instructions: Records[Instruction], spaces: Operands) -> None:
    for number in range(len(instructions)):
        step = instructions[number]
        out, a = spaces[step.spaces[0]][step.starts[0] :], spaces[step.spaces[1]][step.starts[1] :]
        b, c = spaces[step.spaces[2]][step.starts[2] :], spaces[step.spaces[3]][step.starts[3] :]
        if step.op == Op.PRODUCT:
            _product(step, (out, a, b, c))
        elif step.op == Op.POOL:
            _pool(step, out, a)
        elif step.op == Op.SPREAD:
            _spread(step, out, a)
        elif step.op == Op.MULTIPLY:
            for at in range(0, step.rows * step.width, LANES):
                store(out, at, multiply_add(load(a, at), load(b, at), _initial(step, out, at)))
        elif step.op == Op.GATE:
            for at in range(0, step.rows * step.width, LANES):
                store(out, at, where_positive(load(a, at), load(out, at)))
        else:
            _attend(step, (out, a, b, c))


@compiled_apart
def dense(inputs: Array, layer: Array, out: Array, shape: tuple[int, int, int]) -> None:
    """One layer by itself, with no program. The shape is (rows, inputs, outputs).

    Each array is flat. The `layer` has a row for each input, and then the bias.
    """
    step = local_record(INSTRUCTION)
    step.rows, step.count, step.width = shape
    step.accumulate, step.row_stride, step.column_stride = False, step.count, 1
    _product(step, (out, inputs, layer, layer[step.count * step.width :]))


@compiled
def add(first: object, second: object) -> object:
    return multiply_add(filled(1.0), first, second)


@compiled
def relu(lanes: object) -> object:
    return where_positive(lanes, lanes)


@compiled
def _initial(step: Instruction, out: Array, at: int) -> object:
    """The vector that a result is added to."""
    return load(out, at) if step.accumulate else filled(0.0)


def _tiles(vectors: int, heights: tuple[int, ...]) -> Tiles:
    """Make a function that fills `vectors` vectors of a product's columns, from a row down.

    It sums a tile of `heights[0]` rows at a time in registers. Shorter tiles take the rows left.
    """
    height = heights[0]
    tile = record_dtype(("sums", "f4", (height * vectors * LANES,)))
    shorter = _tiles(vectors, heights[1:]) if heights[1:] else _no_rows_left

    @compiled
    def fill(step: Instruction, operands: Operands, top: int, left: int) -> None:
        (out, a, b, bias), sums = operands, local_record(tile).sums
        width, row_stride, column_stride = step.width, step.row_stride, step.column_stride
        while top + height <= step.rows:
            for part in range(height * vectors):
                column = left + part % vectors * LANES
                initial = _initial(step, out, (top + part // vectors) * width + column)
                store(sums, part * LANES, add(load(bias, column), initial))
            for inner in range(step.count):
                for part in range(height * vectors):
                    factor = filled(a[(top + part // vectors) * row_stride + inner * column_stride])
                    row = load(b, inner * width + left + part % vectors * LANES)
                    store(sums, part * LANES, multiply_add(factor, row, load(sums, part * LANES)))
            for part in range(height * vectors):
                column = left + part % vectors * LANES
                store(out, (top + part // vectors) * width + column, load(sums, part * LANES))
            top += height
        shorter(step, operands, top, left)

    return fill


@compiled
def _no_rows_left(step: Instruction, operands: Operands, top: int, left: int) -> None:
    pass


_two_vectors, _one_vector = _tiles(2, (6, 2, 1)), _tiles(1, (12, 4, 1))


@compiled
def _product(step: Instruction, operands: Operands) -> None:
    for left in range(0, step.width - LANES, 2 * LANES):
        _two_vectors(step, operands, 0, left)
    if step.width // LANES % 2:
        _one_vector(step, operands, 0, step.width - LANES)


@compiled
def _pool(step: Instruction, out: Array, parts: Array) -> None:
    count, width, scale = step.count, step.width, filled(step.scale)
    for row in range(step.rows):
        for column in range(0, width, LANES):
            total = _initial(step, out, row * width + column)
            for part in range(row * count, (row + 1) * count):
                total = multiply_add(scale, load(parts, part * width + column), total)
            store(out, row * width + column, total)


@compiled
def _spread(step: Instruction, out: Array, source: Array) -> None:
    count, width, scale = step.count, step.width, filled(step.scale)
    for row in range(step.rows):
        for column in range(0, width, LANES):
            shared = load(source, row * width + column)
            for part in range(row * count, (row + 1) * count):
                at = part * width + column
                store(out, at, multiply_add(scale, shared, _initial(step, out, at)))


_ATTENTION = record_dtype(("weights", "f8", (64,)))  # for each column


@compiled
def _attend(step: Instruction, operands: Operands) -> None:
    (out, queries, keys, values), weights = operands, local_record(_ATTENTION).weights
    count, width, stride = step.count, step.width, step.row_stride
    for token in range(step.rows * count):
        first, top, total = token - token % count, -math.inf, 0.0
        for other in range(count):
            score = 0.0
            for channel in range(stride):
                score += (
                    queries[token * stride + channel] * keys[(first + other) * stride + channel]
                )
            weights[other] = step.scale * score
            top = weights[other] if weights[other] > top else top
        for other in range(count):
            weights[other] = math.exp(weights[other] - top)
            total += weights[other]
        for column in range(0, width, LANES):
            mixed = _initial(step, out, token * width + column)
            for other in range(count):
                value = load(values, (first + other) * width + column)
                mixed = multiply_add(filled(weights[other] / total), value, mixed)
            store(out, token * width + column, mixed)
