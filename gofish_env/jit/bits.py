"""Whole numbers as sets of bits, with the single instructions that Numba has no names for."""

from typing import Any

from llvmlite import ir
from numba.core import types

from gofish_env.jit.pointers import intrinsic

_AT_ONCE = 16  # LLVM makes wrong code of a vector of 48 flags.


@intrinsic
def count_bits(typing_context: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ctpop(values[0])

    return types.int64(types.int64), generate


@intrinsic
def lowest_bit(typing_context: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set, or 64 if none is."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(0))

    return types.int64(types.int64), generate


def bit_writer(count: int) -> Any:
    """A compiled `write(out, at, bits)`, which sets `out[at : at + count]` to the lowest bits."""

    @intrinsic
    def write(typing_context: Any, out: Any, at: Any, bits: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
            array, start, word = values
            data = builder.gep(context.make_array(out)(context, builder, array).data, [start])
            for first in range(0, count, _AT_ONCE):
                kind = ir.VectorType(context.get_data_type(out.dtype), min(_AT_ONCE, count - first))
                flags = _as_flags(builder, builder.lshr(word, word.type(first)), kind.count)
                numbers = builder.select(flags, kind([1] * kind.count), kind(None))
                place = builder.gep(data, [word.type(first)])
                builder.store(numbers, builder.bitcast(place, kind.as_pointer()), align=1)

        return types.void(out, types.int64, types.int64), generate

    return write


def _as_flags(builder: Any, word: Any, count: int) -> Any:
    lowest = builder.trunc(word, ir.IntType(_AT_ONCE))
    flags = builder.bitcast(lowest, ir.VectorType(ir.IntType(1), _AT_ONCE))
    lanes = ir.VectorType(ir.IntType(32), count)(list(range(count)))
    return builder.shuffle_vector(flags, flags, lanes)
