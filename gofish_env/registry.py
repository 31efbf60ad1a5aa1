"""Where the package's upper layers are found, so that no lower layer has to name one.

`gofish_env/__init__.py` fills these tables. An entry is an object, or its "module:attribute", which
is imported on first use.
"""

import pkgutil
from functools import cache
from typing import Any

DEFAULT_GAME = "go_fish"
GAMES: dict[str, dict[str, object]] = {}  # each game's parts, by name
LOADERS: dict[str, str] = {}  # by a file's suffix, the function that makes a policy of it


def register_game(name: str, *, rules: object, definition: object, **optional: object) -> None:
    """Add a game to every environment, the arena and the trainer.

    Args:
        name: The value of the field `game` in its rules.
        rules: Its subclass of `BaseRules`.
        definition: Its subclass of `GameDefinition`.
        optional: The parts that higher layers look up: `bots`, `wording`, `picture`, `scoring`,
            `move_columns`, `learning`, `design` and `browser`.
    """
    GAMES[name] = {"rules": rules, "definition": definition, **optional}


def find_part(game: str, part: str) -> Any:
    """One of a game's parts, or None if the game has not got it."""
    entry = GAMES[game].get(part)
    return _imported(entry) if isinstance(entry, str) else entry


def require_part(game: str, part: str) -> Any:
    if (found := find_part(game, part)) is None:
        raise ValueError(f"this needs a {part}, and the game {game!r} has none")
    return found


def find_loader(suffix: str) -> Any:
    return _imported(LOADERS[suffix])


_imported = cache(pkgutil.resolve_name)
