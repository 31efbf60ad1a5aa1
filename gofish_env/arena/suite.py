"""What the benchmark plays. It is frozen: any change to it is a new suite, with a new name."""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from gofish_env.go_fish.rules import Rules

SUITE = "gofish-bench-v1"
OPPONENTS = (
    *("random", "greedy", "forgetful", "memory", "belief", "discreet"),
    *("champion", "champion-v1"),
    *("hoarder", "scout", "stubborn"),
)
DEFAULT_TRACKS = ("standard-2", "standard-4", "standard-6")
SIZES = ("full", "small")
SHIPPED_SCORES = Path(__file__).with_name(f"{SUITE}.json")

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


class TrackPlan(NamedTuple):
    rules: Rules
    full_games: int
    first_seed: int  # Each opponent has the next, so that their matches are independent.

    def games(self, size: str) -> int:
        return self.full_games if size == "full" else _SMALL_GAMES


def _plans() -> dict[str, TrackPlan]:
    plans: dict[str, TrackPlan] = {}
    for preset, sizes in _SIZES_OF_TABLE.items():
        for players in sizes:
            name, seed = f"{preset}-{players}", _FIRST_SEED + _SEEDS_A_TRACK * len(plans)
            games = _MAIN_GAMES.get(name, _OTHER_GAMES[players])
            plans[name] = TrackPlan(Rules.preset(preset, players), games, seed)
    return plans


TRACKS = _plans()


@cache
def shipped_scores() -> dict[str, Any]:
    """What `evaluation/leaderboard.py` measured at full size, by track.

    Each has `scores` and `win_shares` (by opponent) for each bot, and `champion_habits`.
    """
    tracks: dict[str, Any] = json.loads(SHIPPED_SCORES.read_bytes())["tracks"]
    return tracks
