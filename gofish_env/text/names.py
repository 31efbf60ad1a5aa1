"""People's names, in any script."""

import re
import unicodedata
from collections.abc import Sequence

from rich.cells import cell_len

from gofish_env.checks import brief

JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"  # Persian and Sinhala spell with these.
_MAX_LENGTH = 20
# A comma separates names in a command, and brackets mark a bot in a record.
_PUNCTUATION = (
    " -.'&!_\N{MIDDLE DOT}\N{KATAKANA MIDDLE DOT}"
    # A phone's keyboard types these in place of an apostrophe or a hyphen.
    "\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}"
    "\N{HYPHEN}\N{NON-BREAKING HYPHEN}\N{EN DASH}\N{EM DASH}"
)
# Unicode counts these as letters, marks or symbols, but they are drawn as nothing.
_BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0\U0001d159]")
_VARIANT = re.compile(f"[{JOINERS}\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]")


def is_mark(char: str) -> bool:
    """Whether it belongs to the letter before it, as an accent or a vowel sign does."""
    return unicodedata.category(char).startswith("M") or char in JOINERS


def composed(name: str) -> str:
    """One spelling for names that look the same, whichever keyboard typed them."""
    return unicodedata.normalize("NFC", name)


def folded(text: str) -> str:
    """The text as it is compared with what a person types."""
    return unicodedata.normalize("NFKC", text).casefold()


def name_key(name: str) -> str:
    """What tells one name from another. "Mr. T" and "mr t" are the same."""
    plain = _VARIANT.sub("", folded(name))
    return "".join(char for char in plain if char.isalnum() or is_mark(char))


def checked_name(typed: str) -> str:
    name = composed(" ".join(typed.split()))
    for place, char in enumerate(name):
        if not _may_be_in_a_name(char) or (is_mark(char) and not place):
            is_visible = char.isprintable() and not is_mark(char) and not _BLANK.match(char)
            shown = char if is_visible else f"U+{ord(char):04X}"
            raise ValueError(f"a name cannot hold the character {shown}, as {brief(name)} does")
    if not any(map(str.isalpha, name)):
        raise ValueError(f"a name needs a letter, and {brief(name)} has none")
    if sum(not is_mark(char) for char in name) > _MAX_LENGTH or len(name) > 4 * _MAX_LENGTH:
        raise ValueError(f"a name has up to {_MAX_LENGTH} characters, and {brief(name)} has more")
    return name


def checked_names(typed: Sequence[str]) -> list[str]:
    names = [checked_name(name) for name in typed]
    if len(set(map(name_key, names))) < len(names):
        raise ValueError("each person needs a name of their own")
    return names


def aligned(names: Sequence[str]) -> list[str]:
    """The names, padded to one width on a terminal, where a character fills 0, 1 or 2 cells."""
    width = max(map(cell_len, names))
    return [name + " " * (width - cell_len(name)) for name in names]


def _may_be_in_a_name(char: str) -> bool:
    is_emoji = unicodedata.category(char) == "So" or "\U0001f3fb" <= char <= "\U0001f3ff"
    is_known = char.isalnum() or is_mark(char) or is_emoji or char in _PUNCTUATION
    return is_known and not _BLANK.match(char)
