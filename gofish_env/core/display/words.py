"""Small pieces of wording that every game and command uses."""

from gofish_env.core.display.names import JOINERS

YOU = "You"  # a name that takes the second person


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
