"""Refusing a misspelt keyword with a message that names the right one."""

import inspect
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, TypeVar, cast

from gofish_env.core.checks import nearest

Target = TypeVar("Target", bound=Callable[..., Any])


def unknown_keyword(name: str, names: Sequence[str]) -> str:
    return f"unknown option {name!r}{nearest(name, names)}; choose from {', '.join(names)}"


def suggesting(
    target: Target, explain: Callable[[str, Sequence[str]], str] = unknown_keyword
) -> Target:
    """Decorate a public function or class."""
    if isinstance(target, type):
        cast(Any, target).__init__ = suggesting(vars(target)["__init__"], explain)
        return cast(Target, target)
    names = [name for name in inspect.signature(target).parameters if name != "self"]

    @wraps(target)
    def checked(*args: Any, **keywords: Any) -> Any:
        for name in keywords:
            if name not in names:
                raise TypeError(f"{explain(name, names)}.")  # gym.make adds to it.
        return target(*args, **keywords)

    return cast(Target, checked)
