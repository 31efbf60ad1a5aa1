"""Policies' habits as a grid, with the champion's beside them."""

from collections.abc import Sequence
from functools import cache

from gofish_env.arena.evaluation import evaluate
from gofish_env.arena.grids import Grid, give_or_take
from gofish_env.arena.results import Habits, Result
from gofish_env.arena.statistics import Estimate
from gofish_env.arena.suite import OPPONENTS
from gofish_env.go_fish.bots.registry import STRONGEST
from gofish_env.go_fish.rules import Rules

CHAMPIONS_GAMES = 240
_TITLE = f"Habits (%), beside those of {STRONGEST}"
HABITS = ["Sure hits passed over", "Asks known to fail", "Ranks given away", "To move as pond ends"]
HABITS_NOTE = (
    "Habits: how often it passes over an ask that is sure to hit; makes one that is sure to miss; "
    "shows a rank that it was not known to hold; and asks first once the pond is empty. "
    f"Lower is not always better, so look for what differs from {STRONGEST}."
)


def habit_cells(habits: Habits) -> list[str]:
    return [_cell(share) if share else "-" for share in vars(habits).values()]


def _cell(share: Estimate) -> str:
    mean, low, high = (100 * each for each in share)
    is_lopsided = abs(high + low - 2 * mean) > 0.2
    return f"{mean:.1f} ({low:.1f} to {high:.1f})" if is_lopsided else give_or_take(share)


def habit_grids(results: Sequence[Result]) -> list[Grid]:
    """Each table's rows are followed by one for the champion, which plays its games now."""
    tables: dict[tuple[Rules, tuple[str, ...]], list[Result]] = {}
    for result in results:
        if result.habits:
            tables.setdefault((result.rules, _stand_ins(result)), []).append(result)
    rows = [
        [result.policy, result.against, *habit_cells(result.habits)]
        for table, own in tables.items()
        for result in (own if STRONGEST in (r.policy for r in own) else [*own, _champions(*table)])
        if result.habits
    ]
    return [Grid(_TITLE, ["Policy", "Against", *HABITS], rows)] if rows else []


def _stand_ins(result: Result) -> tuple[str, ...]:
    """A user's own opponent may be slow, be paid for, or be gone, so it is never played again."""
    return tuple(name if name in OPPONENTS else STRONGEST for name in result.opponents)


@cache
def _champions(rules: Rules, opponents: tuple[str, ...]) -> Result:
    return evaluate(STRONGEST, opponents, games=CHAMPIONS_GAMES, rules=rules)
