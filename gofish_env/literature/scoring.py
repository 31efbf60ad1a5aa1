"""Literature in the arena.

The benchmark is frozen. Any change to it is a new suite, with a new name.
"""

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


_LADDER = ("novice", "adept", "champion-v0")
_TEAMS = ("random", "memory", "belief", *_LADDER)
_RULES = Rules(max_idle_asks=None)
_STRANGERS_OPPONENT = "adept"
_TRACKS = {
    "team": TrackPlan(
        _RULES, tuple((bot, None) for bot in _TEAMS), {"full": 3000, "small": 30}, 7_200_000_000
    ),
    "stranger": TrackPlan(
        _RULES,
        tuple((_STRANGERS_OPPONENT, bot) for bot in HELD_OUT_BOTS),
        {"full": 3000, "small": 30},
        7_200_001_000,
    ),
    "small": TrackPlan(
        _RULES,
        (("memory", "memory"), ("belief", "belief")),
        {"full": 120, "small": 120},
        7_200_002_000,
    ),
}
SUITE = Suite(
    name="literature-bench-v1",
    tracks=_TRACKS,
    default_tracks=tuple(_TRACKS),
    opponents=_TEAMS,
    held_out=HELD_OUT_BOTS,
    beside=("memory", "belief", *_LADDER),
    file=Path(__file__).with_name("literature-bench-v1.json"),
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
    suites=(SUITE,),
)
