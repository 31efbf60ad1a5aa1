"""What the seats of a table are called."""

from collections.abc import Iterable, Sequence

from gofish_env.core.display.names import name_key
from gofish_env.core.display.words import printable

BOT_NAMES = ("Bob", "Carol", "Dave", "Erin", "Frank", "Grace", "Heidi", "Ivan")


def bot_names(people: Iterable[str]) -> list[str]:
    """Names for the bots at a table, leaving out those of its people."""
    taken = set(map(name_key, people))
    return [name for name in BOT_NAMES if name_key(name) not in taken]


def distinct_names(players: Sequence[str]) -> list[str]:
    """Names for one table: a repeated one gets its seat's number."""
    return [
        printable(f"{name} {seat}" if players.count(name) > 1 else name)
        for seat, name in enumerate(players)
    ]
