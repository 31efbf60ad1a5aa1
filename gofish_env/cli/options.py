"""Options that several commands share."""

import re
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

STANDARD_OUTPUT = Path("-")
_WEIGHTED = re.compile(r"(.+?) *= *([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)")
POLICY_HELP = (
    "A bot's name, a run's folder, a .npz or .onnx, an SB3 .zip, a package, or module:attribute."
)
METHOD_HELP = f"{POLICY_HELP} A sweep's folder is scored over its seeds."

Players = Annotated[int | None, Option(help="Seats at the table.", show_default="the game's own")]
Preset = Annotated[
    str | None,
    Option(
        "--rules",
        help="standard, quick, play_to_end, pairs, authors, literature, canadian_fish or club, "
        "with any changes, as in standard,give=one.",
        show_default=False,
    ),
]
Tables = Annotated[
    list[str] | None,
    Option(
        "--opponents",
        help="a,b plays a match against each; a+b seats both at one table.",
        show_default="each scripted bot",
    ),
]
Partners = Annotated[
    str | None,
    Option(help="Who plays the team's other seats: one, or a+b.", show_default="the policy itself"),
]
Checkpoint = Annotated[
    Path | None,
    Option(
        metavar="DIR", help="Keep finished matches here.", show_default="in runs/ until the end"
    ),
]
Games = Annotated[int, Option(help="Games a match, rounded up to whole deals.")]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
FreshSeed = Annotated[int | None, Option(help="Repeat a deal.", show_default="a fresh one")]
Argmax = Annotated[
    bool, Option("--argmax", help="A scored network takes its best action, and does not sample.")
]
Observation = Annotated[
    str, Option(help="The encoding that a plain function is shown, such as sorted.")
]
OnIllegal = Annotated[
    str, Option(help="refuse, or random: replace an illegal ask, as for an agent with no mask.")
]
Workers = Annotated[int, Option(help="Processes to split the games over.")]
Ray = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run the workers on Ray: 'local', or an address.")
]
Json = Annotated[Path | None, Option("--json", metavar="FILE", help="Write JSON; - prints it.")]
Csv = Annotated[Path | None, Option("--csv", metavar="FILE", help="Write a row for each match.")]
Html = Annotated[Path | None, Option("--html", metavar="FILE", help="Write a report with plots.")]
Markdown = Annotated[Path | None, Option(metavar="FILE", help="Write the tables as Markdown.")]
Latex = Annotated[Path | None, Option(metavar="FILE", help="Write the tables as LaTeX.")]
Details = Annotated[
    bool, Option("--details", help="Also print the finer tables, such as seats and habits.")
]
Labels = Annotated[
    list[str] | None, Option(help="A name for each, as a,b.", show_default="its folder")
]
Force = Annotated[bool, Option("--force", help="Replace files that already exist.")]
SaveRecord = Annotated[Path | None, Option(metavar="FILE", help="Save the game's record.")]
Gif = Annotated[Path | None, Option(metavar="FILE", help="Export the game as an animation.")]
Viewer = Annotated[
    int | None, Option("--seat", help="Show only what this seat knew.", show_default="every hand")
]


def count(text: str | int) -> int:
    """A whole number, as 10000, 1e4 or 10_000. Every option of type int is read by this."""
    with suppress(ArithmeticError, ValueError):
        if (value := Decimal(text)).adjusted() < 100 and value == int(value):
            return int(value)
    raise BadParameter(f"{text!r} is not a whole number, such as 10000 or 1e4")


def split(text: str, separator: str) -> list[str]:
    """The names in a list such as "memory,greedy". A file's path is never split."""
    names = [name.strip() for name in text.split(separator)]
    if not _is_path(text):
        return names
    from gofish_env.policies.bots import is_bot_name

    if names[1:] and all(_is_path(name) or is_bot_name(name) for name in names):
        raise ValueError(f"{text!r} is both a list and the name of a file or folder; rename that")
    return [text]


def listed(texts: list[str] | None) -> list[str]:
    """The names given by an option that may be repeated, or hold several between commas."""
    return [name for text in texts or [] for name in split(text, ",")]


def checked_labels(labels: list[str], count: int) -> list[str]:
    if len(labels) != count or not all(labels):
        raise ValueError(f"--labels needs {count} names, one for each policy or sweep")
    if twice := [name for name in labels if labels.count(name) > 1]:
        raise ValueError(f"{twice[0]!r} is given twice; each method needs a name of its own")
    return labels


def weighted(texts: str | list[str]) -> dict[str, float]:
    """A mix such as "memory=3,self". A name with no weight has 1, each time that it is given."""
    mix: dict[str, float] = {}
    for entry in listed([texts] if isinstance(texts, str) else texts):
        found = None if _is_path(entry) else _WEIGHTED.fullmatch(entry)
        name, weight = (found[1], float(found[2])) if found else (entry, 1.0)
        mix[name] = mix.get(name, 0.0) + weight
    return mix


def number(text: str) -> int | str:
    """The whole number, or else the text, for a check that names it."""
    return int(text) if text.isdecimal() and len(text) < 100 else text


def _is_path(text: str) -> bool:
    with suppress(OSError, RuntimeError):  # too long for a path, or "~nobody"
        return bool(text) and Path(text).expanduser().exists()
    return False
