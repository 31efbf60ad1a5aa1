"""The size of the table in `gofish play` and `gofish watch`."""

from contextlib import suppress
from typing import Any

from gofish_env.core.rules import resolve_rules


def rules_seating(count: int, preset: str | None, players: int | None) -> Any:
    """The rules for --players, or else for the game's usual table, enlarged to seat `count`."""
    if players is None and count > 2:
        with suppress(ValueError):  # Some rules make no game at the usual table.
            if (usual := resolve_rules(preset or "standard")).num_players >= count:
                return usual
        players = count
    return resolve_rules(preset or "standard", players)
