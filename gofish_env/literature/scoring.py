"""Literature in the arena.

The benchmarks are frozen. Any change to one is a new suite, with a new name.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gofish_env.arena.scoring import Scoring, Suite, TrackPlan
from gofish_env.arena.statistics import Estimate
from gofish_env.literature.bots.registry import HELD_OUT_BOTS, SCRIPTED_BOTS
from gofish_env.literature.rules import Rules


@dataclass(frozen=True)
class Habits:
    """How a team plays in Literature. Each is a share, or None if there was no occasion for it.

    What is sure is judged from the mover's own hand and the public events.

    Attributes:
        sure_hits_passed_over: Of its asks when a sure hit was legal, those that were not one.
        asks_known_to_fail: Of its asks, those that were sure to miss.
        asks_in_own_sets: Of its asks, those in a set that it was sure its own team held.
        unproven_claims: Of its claims, those for which it could not prove every holder.
    """

    sure_hits_passed_over: Estimate | None
    asks_known_to_fail: Estimate | None
    asks_in_own_sets: Estimate | None
    unproven_claims: Estimate | None


def _teams(bots: Sequence[str]) -> tuple[tuple[str, None], ...]:
    return tuple((bot, None) for bot in bots)


_STRANGERS = tuple(("adept", bot) for bot in HELD_OUT_BOTS)

_V1_RULES = Rules(max_idle_asks=None)
_V1_TEAMS = ("random", "memory", "belief", "novice", "adept", "champion-v0")
_V1_GAMES = {"full": 3000, "small": 30}
_V1_ONE_SEAT = ("memory", "memory"), ("belief", "belief")
FIRST_SUITE = Suite(
    name="literature-bench-v1",
    tracks={
        "team": TrackPlan(_V1_RULES, _teams(_V1_TEAMS), _V1_GAMES, 7_200_000_000),
        "stranger": TrackPlan(_V1_RULES, _STRANGERS, _V1_GAMES, 7_200_001_000),
        "small": TrackPlan(_V1_RULES, _V1_ONE_SEAT, {"full": 120, "small": 120}, 7_200_002_000),
    },
    default_tracks=("team", "stranger", "small"),
    opponents=_V1_TEAMS,
    held_out=HELD_OUT_BOTS,
    beside=_V1_TEAMS[1:],
    file=Path(__file__).with_name("literature-bench-v1.json"),
)

_RULES = Rules(max_idle_asks=2)
_TEAMS = ("belief", "novice", "adept", "champion-v0", "champion-v1")
_CLUB_TEAMS = ("belief", "adept", "champion-v1")
_GAMES = {"full": 2000, "small": 30}
_SMALL_GAMES = {"full": 104, "small": 104}  # about 4,700 moves of a team of `belief`
SUITE = Suite(
    name="literature-bench-v2",
    tracks={
        "team": TrackPlan(_RULES, _teams(_TEAMS), _GAMES, 7_300_000_000),
        "stranger": TrackPlan(_RULES, _STRANGERS, {"full": 1800, "small": 30}, 7_300_001_000),
        "small": TrackPlan(
            _RULES, _teams(["champion-v0"]), _SMALL_GAMES, 7_300_002_000, scores_points=True
        ),
        "club": TrackPlan(Rules.preset("club"), _teams(_CLUB_TEAMS), _GAMES, 7_300_003_000),
    },
    default_tracks=("team", "stranger", "small"),
    opponents=_TEAMS,
    held_out=HELD_OUT_BOTS,
    beside=("memory", *_TEAMS),
    file=Path(__file__).with_name("literature-bench-v2.json"),
)
SCORING = Scoring(
    bots=SCRIPTED_BOTS,
    per_game=("sets", "wrong_claims", "mistakes", "sets_given_up"),
    habits=Habits,
    habit_counts={
        "Sure hits passed over": ("passed_it_over", "had_sure_hit"),
        "Asks known to fail": ("known_to_fail", "asks"),
        "Asks in own sets": ("in_own_set", "asks"),
        "Unproven claims": ("unproven", "claims"),
    },
    habits_note="Habits: how often its team passes over an ask that is sure to hit; makes one "
    "that is sure to miss; asks in a set that it knows it holds; and claims without a proof. "
    "Lower is not always better, so look for what differs from the champion.",
    suites=(SUITE, FIRST_SUITE),
)
