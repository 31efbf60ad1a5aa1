"""One explanation for an argument that several functions take."""

import inspect
import textwrap
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

_wrap = textwrap.TextWrapper(88, initial_indent=" " * 4, subsequent_indent=" " * 8).fill


def sharing(meanings: Mapping[str, str]) -> Callable[[Function], Function]:
    """A decorator that puts the meanings of its arguments in place of a docstring's line `...`."""

    def decorate(function: Function) -> Function:
        names = [name for name in inspect.signature(function).parameters if name in meanings]
        lines = "".join(_wrap(f"{name}: {meanings[name]}") + "\n" for name in names)
        function.__doc__ = (inspect.getdoc(function) or "").replace("    ...\n", lines)
        return function

    return decorate
