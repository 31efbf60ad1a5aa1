"""Small pieces of wording that every game and command uses."""

from gofish_env.core.display.names import JOINERS


def printable(text: str) -> str:
    """Text from outside, with nothing left in it that a terminal would act on."""
    return "".join(
        char if char.isprintable() or char in JOINERS else ascii(char)[1:-1] for char in text
    )


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def seat_names(players: int) -> list[str]:
    return [f"Player {seat}" for seat in range(players)]
