"""Counting along a row of ROW_SLOTS bytes in one vector register, which LLVM does not find."""

from typing import Any

from llvmlite import ir
from numba.core import types

from gofish_env.jit.pointers import intrinsic

ROW_SLOTS = 16

_ROW = ir.VectorType(ir.IntType(8), ROW_SLOTS)
_NOTHING = ir.Constant(_ROW, None)


@intrinsic
def count_held(typing_context: Any, hand: Any) -> Any:
    """How many ranks are in the hand."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _count(builder, _held(builder, context.make_array(hand)(context, builder, *values)))

    return types.int64(hand), generate


@intrinsic
def nth_held(typing_context: Any, hand: Any, n: Any) -> Any:
    """The rank in the hand that has `n` others below it."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(hand)(context, builder, values[0])
        so_far, places = builder.zext(_held(builder, array), _ROW), 1
        while places < ROW_SLOTS:  # A running total, which reaches twice as far back each time.
            lanes = range(ROW_SLOTS - places, 2 * ROW_SLOTS - places)
            so_far = builder.add(so_far, builder.shuffle_vector(_NOTHING, so_far, _order(lanes)))
            places *= 2
        byte = builder.trunc(values[1], _ROW.element)
        first = builder.insert_element(_NOTHING, byte, ir.IntType(32)(0))
        limit = builder.shuffle_vector(first, _NOTHING, _order([0] * ROW_SLOTS))
        return _count(builder, builder.icmp_signed("<=", so_far, limit))

    return types.int64(hand, types.int64), generate


def _held(builder: Any, array: Any) -> Any:
    row = builder.load(builder.bitcast(array.data, _ROW.as_pointer()), align=1)
    return builder.icmp_signed(">", row, _NOTHING)


def _count(builder: Any, flags: Any) -> Any:
    bits = builder.bitcast(flags, ir.IntType(ROW_SLOTS))
    return builder.ctpop(builder.zext(bits, ir.IntType(64)))


def _order(lanes: Any) -> Any:
    return ir.Constant(ir.VectorType(ir.IntType(32), ROW_SLOTS), list(lanes))
