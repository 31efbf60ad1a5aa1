"""Argument checks whose messages name the value, and what is allowed."""

import reprlib
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from importlib.util import find_spec
from numbers import Real
from typing import Any, cast

import numpy as np

from gofish_env.errors import MissingExtraError

MAX_SEED = 2**64 - 1


def brief(value: object) -> str:
    """A repr that stays short however large the value is."""
    if isinstance(value, int) and value.bit_length() > 128:
        return "a huge number"
    return reprlib.repr(value.item() if isinstance(value, np.generic) else value)


def whole_number(name: str, value: object, low: int, high: int) -> int:
    if getattr(value, "shape", None) == () and not isinstance(value, np.generic):
        value = cast(Any, value).item()  # a scalar array or tensor, of any library
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        number = int(value)
        if low <= number <= high:
            return number
    raise ValueError(f"{name} must be a whole number from {low} to {high:,}, not {brief(value)}")


def count_of(name: str, value: object, low: int, high: int) -> int:
    """As `whole_number`, for a size that people also write as 1e6."""
    is_whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return whole_number(name, int(cast(float, value)) if is_whole else value, low, high)


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    if isinstance(value, str) and value in choices:
        return value
    hint = nearest(value, choices)
    raise ValueError(f"unknown {name} {brief(value)}; choose from {', '.join(choices)}{hint}")


def nearest(word: object, choices: Collection[str], likeness: float = 0.6) -> str:
    """A question such as " (did you mean 'deck'?)", or nothing if no choice is near."""
    close = isinstance(word, str) and get_close_matches(word[:100].lower(), choices, 1, likeness)
    return f" (did you mean {close[0]!r}?)" if close else ""


def true_or_false(name: str, value: object) -> bool:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    raise ValueError(f"{name} must be True or False, not {brief(value)}")


def seed_or_entropy(seed: object) -> int:
    """The seed, checked; for None, a fresh one from the operating system."""
    if seed is None:
        return int(np.random.default_rng().integers(2**63))
    return whole_number("seed", seed, 0, MAX_SEED)


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise MissingExtraError(
            f"{purpose} needs {', '.join(missing)}. Install the '{extra}' extra: "
            f'run pip install ".[{extra}]" in a clone of gofish_env'
        )


def real_number(name: str, value: object, low: float, high: float) -> float:
    if isinstance(value, Real) and not isinstance(value, bool) and low <= float(value) <= high:
        return float(value)
    raise ValueError(f"{name} must be a number from {low:g} to {high:g}, not {brief(value)}")


def checked_deal(name: str, deal: object, noun: str, values: int, cards_each: int) -> list[int]:
    """For every card, a number below `values`: its rank or its seat, which `noun` names."""
    given = deal.tolist() if isinstance(deal, np.ndarray) else deal
    cards = values * cards_each
    if not isinstance(given, Sequence) or isinstance(given, str) or len(given) != cards:
        found = f"of {len(given)}" if isinstance(given, list | tuple) else brief(deal)
        raise ValueError(
            f"{name} must be a list with a {noun} for each of the {cards} cards, not {found}"
        )
    numbers = [
        whole_number(f"the {noun} of card {card}", number, 0, values - 1)
        for card, number in enumerate(given)
    ]
    for number in range(values):
        if (count := numbers.count(number)) != cards_each:
            raise ValueError(
                f"{name} must give each {noun} {cards_each} cards, but {noun} {number} has {count}"
            )
    return numbers
