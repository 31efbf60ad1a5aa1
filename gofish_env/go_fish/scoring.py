"""Go Fish in the arena: its habits, and its benchmark.

The benchmark is frozen. Any change to it is a new suite, with a new name.
"""

from dataclasses import dataclass
from pathlib import Path

from gofish_env.arena.scoring import Scoring, Suite, TrackPlan
from gofish_env.arena.statistics import Estimate
from gofish_env.go_fish.bots.registry import HELD_OUT_BOTS, SCRIPTED_BOTS
from gofish_env.go_fish.rules import Rules


@dataclass(frozen=True)
class Habits:
    """How a policy asks in Go Fish. Each is a share, or None if there was no occasion for it.

    What is sure is judged from the policy's own hand and from what every player can deduce.

    Attributes:
        sure_hits_passed_over: Of the times that it could ask for a sure hit, those when it did not.
        asks_known_to_fail: Of its asks, those that were sure to miss.
        ranks_given_away: Of its asks, those for a rank that it was not yet known to hold.
        moves_when_pond_runs_dry: Of the games that went on after the pond ran dry, those in which
            it made the first ask with the pond empty.
    """

    sure_hits_passed_over: Estimate | None
    asks_known_to_fail: Estimate | None
    ranks_given_away: Estimate | None
    moves_when_pond_runs_dry: Estimate | None


_SIZES_OF_TABLE = {
    "standard": (2, 3, 4, 5, 6),
    "quick": (2, 3, 4, 5, 6),
    "pairs": (2, 3, 4, 5, 6),
    "authors": (3, 4, 5, 6),
    "play_to_end": (3,),  # At other sizes it is the standard game.
}
# Against each opponent.
_MAIN_GAMES = {"standard-2": 12_000, "standard-4": 5000, "standard-6": 3000}
_OTHER_GAMES = {2: 4000, 3: 2400, 4: 1600, 5: 1200, 6: 1200}
_SMALL_GAMES = 30
_FIRST_SEED, _SEEDS_A_TRACK = 7_100_000_000, 1000
_OPPONENTS = (
    *("random", "greedy", "forgetful", "memory", "belief", "discreet"),
    *("champion-v0", "champion-v1", *HELD_OUT_BOTS),
)


def _tracks() -> dict[str, TrackPlan]:
    plans: dict[str, TrackPlan] = {}
    lineups = tuple((bot, None) for bot in _OPPONENTS)
    for preset, sizes in _SIZES_OF_TABLE.items():
        for players in sizes:
            name, seed = f"{preset}-{players}", _FIRST_SEED + _SEEDS_A_TRACK * len(plans)
            games = {"full": _MAIN_GAMES.get(name, _OTHER_GAMES[players]), "small": _SMALL_GAMES}
            plans[name] = TrackPlan(Rules.preset(preset, players), lineups, games, seed)
    return plans


SUITE = Suite(
    name="gofish-bench-v1",
    tracks=_tracks(),
    default_tracks=tuple(_MAIN_GAMES),
    opponents=_OPPONENTS,
    held_out=HELD_OUT_BOTS,
    beside=("memory", "belief", "champion-v0", "champion-v1"),
    file=Path(__file__).with_name("gofish-bench-v1.json"),
)
SCORING = Scoring(
    bots=SCRIPTED_BOTS,
    habits=Habits,
    habit_counts={
        "Sure hits passed over": ("passed_it_over", "had_sure_hit"),
        "Asks known to fail": ("known_to_fail", "asks"),
        "Ranks given away": ("gave_rank_away", "asks"),
        "To move as pond ends": ("moved_then", "pond_ran_dry"),
    },
    habits_note="Habits: how often it passes over an ask that is sure to hit; makes one that is "
    "sure to miss; shows a rank that it was not known to hold; and asks first once the pond is "
    "empty. Lower is not always better, so look for what differs from champion-v1.",
    suites=(SUITE,),
)
