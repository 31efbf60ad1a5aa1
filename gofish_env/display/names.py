"""People's names, in any script."""

import unicodedata
from collections.abc import Sequence

from rich.cells import cell_len

from gofish_env.checks import brief

JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"  # Persian and Sinhala spell with these.
_MAX_LETTERS = 16


def is_mark(char: str) -> bool:
    """Whether it belongs to the letter before it, as an accent or a vowel sign does."""
    return unicodedata.category(char).startswith("M") or char in JOINERS


def composed(name: str) -> str:
    """One spelling for names that look the same, whichever keyboard typed them."""
    return unicodedata.normalize("NFC", name)


def folded(text: str) -> str:
    """The text as it is compared with what a person types."""
    return unicodedata.normalize("NFKC", text).casefold()


def checked_names(typed: Sequence[str]) -> list[str]:
    names = [composed(name) for name in typed]
    for name in names:
        letters = "".join(char for char in name if not is_mark(char))
        too_long = len(letters) > _MAX_LETTERS or len(name) > 4 * _MAX_LETTERS
        if too_long or not (name[:1] + letters).isalpha():
            raise ValueError(
                f"a name is one word of up to {_MAX_LETTERS} letters, with no digit or "
                f"punctuation, not {brief(name)}"
            )
    if len(set(map(folded, names))) < len(names):
        raise ValueError("each person needs a name of their own")
    return names


def aligned(names: Sequence[str]) -> list[str]:
    """The names, padded to one width on a terminal, where a character fills 0, 1 or 2 cells."""
    width = max(map(cell_len, names))
    return [name + " " * (width - cell_len(name)) for name in names]
