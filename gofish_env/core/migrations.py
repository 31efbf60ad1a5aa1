"""Saved JSON documents of earlier versions, in the form of the current ones."""

from typing import Any


def current_match(saved: dict[str, Any]) -> dict[str, Any]:
    """A match in a results or pairing file. A count that it lacks is None unless it must be 0."""
    lacking: dict[str, int | None] = {"own_forfeits": None if saved.get("forfeits") else 0}
    for whose in "", "opponent_":
        at_fault = saved.get(f"{whose}unreadable_replies") or saved.get(f"{whose}illegal_asks")
        lacking[f"{whose}random_fallbacks"] = None if at_fault else 0
    return lacking | saved
