"""What a game tells the arena: whom to play, what to report, and its benchmark."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from gofish_env.engine.rules import BaseRules, game_of
from gofish_env.registry import find_part


class TrackPlan(NamedTuple):
    rules: BaseRules
    # For each match, the bot in the opposing seats, and the one beside the policy or else None.
    lineups: tuple[tuple[str, str | None], ...]
    games: Mapping[str, int]  # in each match, by the benchmark's size
    first_seed: int  # Each match has the next, so that they are independent.


@dataclass(frozen=True)
class Suite:
    name: str
    tracks: Mapping[str, TrackPlan]
    default_tracks: tuple[str, ...]
    opponents: tuple[str, ...]  # whom a policy meets with no partners but its own copies
    held_out: tuple[str, ...]  # bots that nobody may train with or against
    beside: tuple[str, ...]  # bots whose figures are printed beside a policy's, the strongest last
    file: Path  # from evaluation/leaderboard.py

    @cached_property
    def shipped(self) -> Any:
        """By track: each bot's `scores` and `win_shares`, and any `champion_habits`."""
        return json.loads(self.file.read_bytes())["tracks"]


@dataclass(frozen=True)
class Scoring:
    """The game's `habits` are counts of one game. They must include "asks" and "hits"."""

    bots: tuple[str, ...]  # whom a command plays if it is told of nobody
    per_game: tuple[str, ...] = ()  # counts, or the game's `points`, to give as means
    habits: Any = None  # a dataclass of shares
    # By the heading of each of its fields, the counts that are that share's part and its whole.
    habit_counts: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    habits_note: str = ""
    suite: Suite | None = None


def scoring(rules: BaseRules | None) -> Scoring:
    return find_part(game_of(rules), "scoring") or Scoring(bots=("random",))
