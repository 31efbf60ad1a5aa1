"""The processes that train one run together, as `torchrun` starts them."""

import atexit
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple, Self, TypeVar

from torch import Tensor, distributed

Value = TypeVar("Value")


class Processes(NamedTuple):
    """This process's place among them. All must call the same methods in the same order."""

    rank: int = 0  # Process 0 writes the run's folder.
    size: int = 1

    @classmethod
    def join(cls) -> Self:
        """Meet the others, if this process was started with any."""
        if not is_one_of_several():
            return cls()
        with _connected():
            _group()
        return cls(distributed.get_rank(), distributed.get_world_size())

    def sum(self, tensor: Tensor) -> Tensor:
        """The sum of every process's tensor. It may overwrite this one."""
        if self.size > 1:
            with _connected():
                distributed.all_reduce(tensor, group=_group())
        return tensor

    def broadcast(self, value: Value) -> Value:
        """Process 0's value."""
        values = [value]
        if self.size > 1:
            with _connected():
                distributed.broadcast_object_list(values, group=_group())
        return values[0]

    def gather(self, value: Value) -> list[Value]:
        """Every process's value, in the order of their ranks."""
        values: list[Any] = [value] * self.size
        if self.size > 1:
            with _connected():
                distributed.all_gather_object(values, value, group=_group())
        return values


ALONE = Processes()


def is_one_of_several() -> bool:
    return "RANK" in os.environ and int(os.environ.get("WORLD_SIZE", 1)) > 1


@cache
def _group() -> Any:
    """A group that only this module holds, so that its threads can be ended before Python is.

    Parts of torch keep the default group for ever. A thread of that one which is still freeing a
    tensor when Python ends aborts the process.
    """
    if not distributed.is_initialized():
        distributed.init_process_group("gloo")
        atexit.register(distributed.destroy_process_group)
    atexit.register(_group.cache_clear)
    return distributed.new_group(backend="gloo")


@contextmanager
def _connected() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise ConnectionError(f"another process of this run has stopped ({error})") from None
