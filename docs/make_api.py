"""Write `api.md` from the docstrings of everything public.

python docs/make_api.py
"""

import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from gofish_env.envs.single import GoFishEnv
from gofish_env.envs.text import GoFishTextEnv
from gofish_env.envs.vector import GoFishVectorEnv
from gofish_env.storage.files import write_text

PAGE = Path(__file__).with_name("api.md")
MODULES = ("gofish_env", "gofish_env.literature", "gofish_env.learn", "gofish_env.openspiel")
HEAD = """# API

[The changelog](../CHANGELOG.md) gives the upgrade step for any change here. `help()` shows the
same text, and `python docs/make_api.py` writes this page from it.
"""


def sections() -> dict[str, dict[str, Any]]:
    """By heading, each public name and what it stands for."""
    found = {}
    for module in map(import_module, MODULES):
        names = sorted((name for name in module.__all__ if name[0] != "_"), key=str.casefold)
        prefix = "literature." * module.__name__.endswith("literature")  # Go Fish has these too.
        things = {prefix + name: getattr(module, name) for name in names}
        found[f"`{module.__name__}`"] = {k: thing for k, thing in things.items() if callable(thing)}
    environments = GoFishEnv, GoFishVectorEnv, GoFishTextEnv
    return found | {"Gymnasium": {each.__name__: each for each in environments}}


def members(kind: type) -> dict[str, Any]:
    """The public methods and properties that this package gives the class."""
    ours = [base for base in kind.__mro__[::-1] if base.__module__.startswith("gofish_env")]
    names = (name for base in ours for name in vars(base) if name[0] != "_")
    found = {name: inspect.getattr_static(kind, name) for name in names}
    return {
        name: getattr(kind, name)
        for name, member in found.items()
        if isinstance(member, property | classmethod | cached_property)
        or inspect.isfunction(member)
    }


def docstring(thing: Any) -> str:
    """A class's includes that of its own `__init__`. A method with none has its base class's."""
    if not isinstance(thing, type):
        return inspect.getdoc(thing) or ""
    parts = thing, vars(thing).get("__init__")
    return "\n\n".join(inspect.cleandoc(each.__doc__) for each in parts if each and each.__doc__)


def parameters(thing: Any) -> list[inspect.Parameter] | None:
    """None for what users do not call: a property, or a class that the package makes for them."""
    made_for_users = isinstance(thing, type) and "Args:" not in docstring(thing)
    if made_for_users or not callable(thing):
        return None
    function = inspect.getattr_static(thing, "__init__") if isinstance(thing, type) else thing
    listed = inspect.signature(function).parameters
    return [each.replace(annotation=each.empty) for each in listed.values() if each.name != "self"]


def call(name: str, thing: Any) -> str:
    listed = parameters(thing)
    return name if listed is None else f"{name}{inspect.Signature(listed)}"


def markdown(text: str) -> str:
    """A docstring's sections as paragraphs, and their entries as lists."""
    text = re.sub(r"\n {8}(?=\S)", " ", text)
    text = re.sub(
        r"(?m)^Returns:\n((?:    .*\n?)+)", lambda m: f"*Returns:* {' '.join(m[1].split())}\n", text
    )
    text = re.sub(r"(?m)^(Args|Attributes|Raises):$", r"*\1:*\n", text)
    return re.sub(r"(?m)^    ([*\w]+): ", r"- `\1`: ", text).strip()


def entries(things: dict[str, Any]) -> Iterator[str]:
    first_names: dict[int, str] = {}
    for name, thing in things.items():
        yield f"### {name}"
        if (first := first_names.setdefault(id(thing), name)) != name:
            yield f"The same as `{first}`."
            continue
        if parameters(thing) is not None:
            yield f"`{call(name, thing)}`"
        yield markdown(docstring(thing))
        for member, value in (members(thing) if isinstance(thing, type) else {}).items():
            yield f"#### `{call(f'{name}.{member}', value)}`"
            yield markdown(docstring(value))


def page() -> str:
    parts = [HEAD.strip()]
    for heading, things in sections().items():
        parts += [f"## {heading}", ", ".join(f"`{name}`" for name in things), *entries(things)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    write_text(PAGE, page())
