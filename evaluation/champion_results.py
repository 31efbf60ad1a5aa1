"""The champions' win shares. Name some of the parts, or none to run them all.

python evaluation/champion_results.py [bots] [search] [tables] [curve]
"""

import csv
import sys
from functools import cache

from figures import CHAMPIONS_SEED, DOCS, ROOT, WORKERS, markdown, publish, share
from matplotlib.figure import Figure

from gofish_env import Rules, evaluate
from gofish_env.engine.rules import BaseRules
from gofish_env.go_fish.bots.registry import SCRIPTED_BOTS, STRONGEST
from gofish_env.go_fish.scoring import SUITE
from gofish_env.storage.files import replacing

GAMES, SEARCH_GAMES = 40_000, 500
CHAMPIONS = STRONGEST, "champion-v0"


@cache
def against(policy: str, bot: str, rules: BaseRules, games: int = GAMES) -> str:
    return share(evaluate(policy, bot, None, games, CHAMPIONS_SEED, rules=rules, workers=WORKERS))


def bots() -> str:
    others = [bot for bot in SUITE.opponents if bot != STRONGEST]
    rows = [
        [f"`{bot}`", *("" if bot == own else against(own, bot, Rules()) for own in CHAMPIONS)]
        for bot in others
    ]
    return markdown(["Against", *(f"`{own}`" for own in CHAMPIONS)], rows)


def search() -> str:
    row = [against(own, "search", Rules(), SEARCH_GAMES) for own in CHAMPIONS]
    return markdown(["Against", *(f"`{own}`" for own in CHAMPIONS)], [["`search`", *row]])


def best_scripted_bot(rules: BaseRules) -> str:
    """The one whose table gives up least to its strongest scripted challenger, on a tuning seed."""

    def conceded(bot: str) -> float:
        others = (other for other in SCRIPTED_BOTS if other != bot)
        return max(
            evaluate(other, bot, games=3000, seed=1, rules=rules).win_share for other in others
        )

    return min(SCRIPTED_BOTS, key=conceded)


def tables() -> str:
    rows = []
    for name, (rules, *_) in SUITE.tracks.items():
        bot, even = best_scripted_bot(rules), f"{100 / rules.num_players:.1f}"
        shares = [against(STRONGEST, other, rules) for other in ("champion-v0", bot)]
        rows.append([name, even, *shares, f"`{bot}`"])
    return markdown(
        ["Table", "Even share", "v `champion`", "v the best scripted bot", "Which is"], rows
    )


def curve() -> str:
    with (ROOT / "training" / "champion-v1-curve.csv").open() as file:
        points = [{name: float(text) for name, text in row.items()} for row in csv.DictReader(file)]
    steps, shares, lows, highs = (
        [point[name] * scale for point in points]
        for name, scale in (("steps", 1e-6), ("win_share", 100), ("low", 100), ("high", 100))
    )
    figure = Figure(figsize=(7, 2.8), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlabel": "million steps", "ylabel": "v memory, %"})
    axes.fill_between(steps, lows, highs, alpha=0.2)
    axes.plot(steps, shares, ".-")
    axes.axhline(50, color="grey", linestyle=":")
    with replacing(DOCS / "images" / "champion.png") as file:
        figure.savefig(file, format="png", dpi=110)
    return f"In all, it learned from {points[-1]['steps']:,.0f} asks."


if __name__ == "__main__":
    parts = {part.__name__: part for part in (bots, search, tables, curve)}
    for name in sys.argv[1:] or parts:
        publish("champion.md", name, parts[name]())
