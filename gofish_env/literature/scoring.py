"""Literature in the arena.

The benchmark is frozen. Any change to it is a new suite, with a new name.
"""

from pathlib import Path

from gofish_env.arena.scoring import Scoring, Suite, TrackPlan
from gofish_env.literature.bots.registry import HELD_OUT_BOTS, SCRIPTED_BOTS
from gofish_env.literature.rules import Rules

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
    bots=SCRIPTED_BOTS, per_game=("sets", "wrong_claims", "mistakes", "sets_given_up"), suite=SUITE
)
