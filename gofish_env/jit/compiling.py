"""The decorators behind all compiled code."""

import gc
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn, TypeVar, cast
from uuid import uuid4

import numba
from numba.core import ir, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.registry import CPUDispatcher
from numba.core.typed_passes import NopythonRewrites

from gofish_env.jit.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime, arrays cost no reference counts, and compiled code cannot allocate.
_OPTIONS = {"error_model": "numpy", "_nrt": False}
_INTERPRETING = vars(numba.config)["DISABLE_JIT"]
_NO_WRAPPERS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


class _LinkOnly(JITCodeLibrary):
    """Code that exists only to be linked into kernels.

    Numba would optimise it, and make machine code of it, again at every level of the call tree.
    """

    def _optimize_final_module(self) -> None:
        self._shared_module = self._final_module.clone()  # the copy that callers link
        _set_linkage(self._shared_module, "linkonce_odr")
        _set_linkage(self._final_module, "available_externally")  # so that none is emitted


def _set_linkage(module: Any, linkage: str) -> None:
    for function in module.functions:
        if not function.is_declaration and function.linkage.name != "internal":
            function.linkage = linkage


@register_pass(mutates_CFG=False, analysis_only=False)
class _NoNegativeIndexes(FunctionPass):
    """Reads array indexes as unsigned, which spares every access a test and an addition."""

    _name = "gofish_no_negative_indexes"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for node, signature in list(state.calltypes.items()):
            indexes = isinstance(node, ir.SetItem) or getattr(node, "op", None) == "getitem"
            if indexes and isinstance(signature.args[0], types.Array):
                array, index, *value = state.calltypes.pop(node).args
                state.calltypes[node] = signature.replace(args=(array, _unsigned(index), *value))
        return True


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.BaseTuple.from_types([_unsigned(part) for part in index])
    return types.uintp if isinstance(index, types.Integer) else index


class _Compiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        # Compiling makes many objects and little garbage, so collecting meanwhile only costs time.
        collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(func)
        finally:
            if collecting:
                gc.enable()

    def define_pipelines(self) -> Any:
        # Numba numbers its symbols and its record types afresh in each process, so cached code for
        # two kinds of record could share a name, and one would run in place of the other.
        self.state.func_id.unique_id = uuid4().int >> 64
        (pipeline,) = super().define_pipelines()
        pipeline.add_pass_after(_NoNegativeIndexes, NopythonRewrites)
        pipeline.finalize()
        return [pipeline]


class _InnerCompiler(_Compiler):
    def compile_extra(self, func: Any) -> Any:
        self.state.library = _LinkOnly(self.state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)


class _Inner(CPUDispatcher):
    """Compiles once for integers of every width, where Numba would compile once for each."""

    def get_call_template(self, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
        narrow = types.Integer | types.IntEnumMember
        wide = tuple(types.int64 if isinstance(a, narrow) else types.unliteral(a) for a in args)
        return super().get_call_template(wide, kws)

    def __call__(self, *args: Any) -> NoReturn:
        raise TypeError(f"{self.py_func.__name__} can only be called from compiled code")


class _Chosen(_Inner):
    find: Callable[[Any], Any]

    def get_call_template(self, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
        return self.find(args[0].dtype).get_call_template(args, kws)

    def get_overload(self, args: tuple[Any, ...]) -> Any:
        return self.find(args[0].dtype).get_overload(args)


def chosen_by_record(declared: Function, find: Callable[[Any], Any]) -> Function:
    """A stand-in for the `compiled` function that `find` gives for its first argument's dtype."""
    chosen = _Chosen(declared)
    chosen.find = find
    return cast(Function, chosen)


def compiled(function: Function) -> Function:
    """Mark a function that other compiled code calls. It is inlined into its callers."""
    return _inner(function, inline=True)


def compiled_apart(function: Function) -> Function:
    """As `compiled`, for a function so large that inlining it would slow compilation down."""
    return _inner(function, inline=False)


def _inner(function: Function, inline: bool) -> Function:
    options = _OPTIONS | _NO_WRAPPERS | {"nopython": True, "forceinline": inline}
    return cast(Function, _Inner(function, targetoptions=options, pipeline_class=_InnerCompiler))


def kernel(function: Function, variant: str = "") -> Function:
    """Compile a function that Python calls: on first use, without the GIL, cached on disk.

    Kernels check no bounds, so their callers validate every index first. A function that is made
    several times over, around different compiled functions, needs a `variant` name for each.
    """
    return _kernel(function, variant, nogil=True)


def atomic_kernel(function: Function, variant: str = "") -> Function:
    """As `kernel`, for a short call. It keeps the GIL, which costs less than taking a lock."""
    return _kernel(function, variant, nogil=False)


def _kernel(function: Function, variant: str, nogil: bool) -> Function:
    if _INTERPRETING:
        return cast(Function, require_compiler)
    function.__qualname__ += variant
    dispatcher: Any = numba.njit(
        nogil=nogil, no_cfunc_wrapper=True, pipeline_class=_Compiler, **_OPTIONS
    )(function)
    with suppress(RuntimeError):  # Numba found no writable folder: run uncached.
        dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def require_compiler(*args: Any) -> None:
    if _INTERPRETING:
        raise ValueError("the engine runs only as compiled code; unset NUMBA_DISABLE_JIT")
