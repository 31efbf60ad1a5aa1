"""The arrays that a batch's steps are written into."""

import weakref
from collections import deque
from typing import Any, TypeAlias

import numpy as np

from gofish_env.jit.records import Array

Form: TypeAlias = tuple[tuple[int, ...], Any]  # a shape and a dtype

_FEWEST_ROWS_TO_RECYCLE = 4096  # The allocator recycles smaller arrays itself.


class Buffers:
    """Gives one array of each form for each step. With `reuse`, it gives the same ones again."""

    def __init__(self, reuse: bool, *forms: Form) -> None:
        self.reuse, self.forms = reuse, forms
        self.kept: list[Array] = []
        self.spares: list[deque[Array]] = [deque(maxlen=1) for _ in forms]

    def __reduce__(self) -> tuple[Any, ...]:
        return Buffers, (self.reuse, *self.forms)

    def arrays(self) -> list[Array]:
        if self.reuse:
            if not self.kept or not all(map(_is_intact, self.kept, self.forms)):
                self.kept = [np.empty(*form) for form in self.forms]
            return self.kept
        if self.forms[0][0][0] < _FEWEST_ROWS_TO_RECYCLE:
            return [np.empty(shape, dtype) for shape, dtype in self.forms]
        return list(map(_recycled, self.forms, self.spares))


def _is_intact(array: Array, form: Form) -> bool:
    """The caller can reshape or lock an array in place, and kernels would write past its end."""
    return (array.shape, array.dtype) == form and array.flags.carray


def _recycled(form: Form, spare: deque[Array]) -> Array:
    # New pages cost a third as much as the step itself, so take back an array's memory once the
    # caller has dropped it. The memoryview makes its views hold on to it, and not to the memory.
    memory = spare.pop() if spare else np.empty(*form)
    array = np.asarray(memory.data)
    weakref.finalize(array, spare.append, memory)
    return array
