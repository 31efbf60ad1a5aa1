"""What compiled code can do with addresses, beyond what Numba offers."""

from collections.abc import Callable
from typing import Any, cast

from numba.core import cgutils, extending, types
from numba.np.arrayobj import populate_array

from gofish_env.jit.compiling import require_compiler

_CACHE_LINE = 64

# For memory whose size is not known when the code is compiled. Both take and give addresses.
allocate = types.ExternalFunction("malloc", types.intp(types.intp))
release = types.ExternalFunction("free", types.void(types.intp))


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a function that takes Numba types, and returns a signature and a writer of LLVM code."""
    return cast(Callable[..., Any], extending.intrinsic(definition))


def address_of(function: Any, *argument_types: Any) -> int:
    """Where a kernel is in this process, for `call_at`. It must return an int."""
    require_compiler()
    signature = types.int64(*argument_types)
    function.compile(signature)
    built = function.overloads[signature.args]
    return int(built.library.get_pointer_to_function(built.fndesc.llvm_func_name))


@intrinsic
def call_at(typing_context: Any, address: Any, arguments: Any) -> Any:
    """Call a kernel with a tuple of arguments, of exactly the types that `address_of` was given."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention, kinds = context.call_conv, list(arguments)
        pointer = convention.get_function_type(types.int64, kinds).as_pointer()
        function, given = builder.inttoptr(values[0], pointer), values[1]
        status, result = convention.call_function(
            builder, function, types.int64, kinds, cgutils.unpack_tuple(builder, given)
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return types.int64(types.int64, arguments), generate


@intrinsic
def array_at(typing_context: Any, address: Any, count: Any, number_type: Any) -> Any:
    """The `count` numbers at an address, as an array."""
    kind = types.Array(number_type.dtype, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array, element = (
            context.make_array(kind)(context, builder),
            context.get_data_type(kind.dtype),
        )
        size = context.get_constant(types.intp, context.get_abi_sizeof(element))
        data = builder.inttoptr(values[0], element.as_pointer())
        populate_array(array, data, [values[1]], [size], size, meminfo=None)
        return array._getvalue()

    return kind(types.int64, types.int64, number_type), generate


@intrinsic
def local_record(typing_context: Any, dtype: Any) -> Any:
    """An uninitialised record on the stack, which lasts until the function returns."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        with builder.goto_entry_block():
            record = builder.alloca(context.get_data_type(dtype.dtype))
        record.align = _CACHE_LINE
        return record

    return dtype.dtype(dtype), generate


@intrinsic
def copy_record(typing_context: Any, target: Any, source: Any) -> Any:
    """`target = source`, as one memcpy. Numba's own way has LLVM move each byte by itself."""

    def generate(context: Any, builder: Any, signature: Any, records: Any) -> None:
        cgutils.raw_memcpy(builder, *records, context.get_constant(types.intp, source.size), 1)

    return (types.void(target, source), generate) if target == source else None
