"""What a game tells the arena: whom to play, what to report, and its benchmark."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from gofish_env.checks import one_of
from gofish_env.engine.rules import BaseRules, game_of
from gofish_env.registry import GAMES, find_part


class TrackPlan(NamedTuple):
    rules: BaseRules
    # For each match, the bot in the opposing seats, and the one beside the policy or else None.
    lineups: tuple[tuple[str, str | None], ...]
    games: Mapping[str, int]  # in each match, by the benchmark's size
    first_seed: int  # Each match has the next, so that they are independent.
    scores_points: bool = False  # Its score is a team's share of the points, and not of the wins.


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
    suites: tuple[Suite, ...] = ()  # the newest first

    @property
    def suite(self) -> Suite | None:
        return self.suites[0] if self.suites else None


def scoring(rules: BaseRules | None) -> Scoring:
    return find_part(game_of(rules), "scoring") or Scoring(bots=("random",))


def suite_named(name: str) -> Suite:
    parts = filter(None, (find_part(game, "scoring") for game in GAMES))
    by_name: dict[str, Suite] = {suite.name: suite for part in parts for suite in part.suites}
    return by_name[one_of("suite", name, by_name)]
