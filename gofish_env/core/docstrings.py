"""One explanation for an argument that several functions take."""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

_PLACE = "    ...\n"
_wrap = textwrap.TextWrapper(88, initial_indent=" " * 4, subsequent_indent=" " * 8).fill


def filled_in(
    function: Callable[..., Any], names: Iterable[str], meanings: Mapping[str, str]
) -> str:
    """The docstring, with the meanings of these arguments in place of its line `...`."""
    lines = "".join(_wrap(f"{name}: {meanings[name]}") + "\n" for name in names if name in meanings)
    return (inspect.getdoc(function) or "").replace(_PLACE, lines)


def sharing(meanings: Mapping[str, str]) -> Callable[[Function], Function]:
    """A decorator that fills in the meanings of the function's own arguments."""

    def decorate(function: Function) -> Function:
        function.__doc__ = filled_in(function, inspect.signature(function).parameters, meanings)
        return function

    return decorate
