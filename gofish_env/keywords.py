"""Refusing a misspelt keyword with a message that names the right one."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any, TypeVar, cast

from gofish_env.checks import nearest

Target = TypeVar("Target", bound=Callable[..., Any])


def unknown_keyword(name: str, names: Sequence[str]) -> str:
    return f"unknown option {name!r}{nearest(name, names)}; choose from {', '.join(names)}"


def suggesting(
    target: Target,
    also: Iterable[str] = (),
    explain: Callable[[str, Sequence[str]], str] = unknown_keyword,
) -> Target:
    """Decorate a public function or class. `also` are the names that its `**keywords` take."""
    if isinstance(target, type):
        cast(Any, target).__init__ = suggesting(vars(target)["__init__"], also, explain)
        return cast(Target, target)
    own = [p.name for p in inspect.signature(target).parameters.values() if p.kind != p.VAR_KEYWORD]
    names = [name for name in dict.fromkeys([*own, *also]) if name != "self"]

    @wraps(target)
    def checked(*args: Any, **keywords: Any) -> Any:
        for name in keywords:
            if name not in names:
                raise TypeError(f"{explain(name, names)}.")  # gym.make adds to it.
        return target(*args, **keywords)

    return cast(Target, checked)
