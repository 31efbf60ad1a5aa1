"""Small pieces of wording that every game and command uses."""

from collections.abc import Iterable, Sequence

from gofish_env.text.names import JOINERS, name_key

YOU = "You"  # a name that takes the second person
_BOT_NAMES = ("Bob", "Carol", "Dave", "Erin", "Frank", "Grace", "Heidi", "Ivan")


def printable(text: str) -> str:
    """Text from outside, with nothing left in it that a terminal would act on."""
    return "".join(
        char if char.isprintable() or char in JOINERS else ascii(char)[1:-1] for char in text
    )


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def seat_names(players: int) -> list[str]:
    return [f"Player {seat}" for seat in range(players)]


def as_object(name: str) -> str:
    return "you" if name == YOU else name


def turn_of(name: str, verb: str) -> str:
    return "Your turn." if name == YOU else f"{name} to {verb}."


def bot_names(people: Iterable[str]) -> list[str]:
    """Names for the bots at a table, leaving out those of its people."""
    taken = set(map(name_key, people))
    return [name for name in _BOT_NAMES if name_key(name) not in taken]


def distinct_names(players: Sequence[str]) -> list[str]:
    """Names for one table: a repeated one gets its seat's number."""
    return [
        printable(f"{name} {seat}" if players.count(name) > 1 else name)
        for seat, name in enumerate(players)
    ]
