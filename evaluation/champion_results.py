"""The champion's results. Name some of the parts, or none to run them all.

python evaluation/champion_results.py [curve] [bots] [search] [tables] [exploit]
"""

import csv
import sys

from figures import DOCS, REPORTING_SEED, ROOT, markdown, publish, share
from matplotlib.figure import Figure

from gofish_env import Rules, evaluate, load_policy
from gofish_env.bots.registry import SCRIPTED_BOTS
from gofish_env.files import replacing
from gofish_env.game.rules import PRESETS

GAMES, SEARCH_GAMES = 20_000, 2000


def champion_against(bot: str, rules: Rules, games: int = GAMES) -> str:
    return share(evaluate("champion", bot, games=games, seed=REPORTING_SEED, rules=rules))


def bots() -> str:
    rows = [[n, *(champion_against(bot, Rules(n)) for bot in SCRIPTED_BOTS)] for n in (2, 4)]
    return markdown(["Players", *(f"v `{bot}`" for bot in SCRIPTED_BOTS)], rows)


def search() -> str:
    return markdown(
        ["Players", "v `search`"], [[2, champion_against("search", Rules(), SEARCH_GAMES)]]
    )


def best_scripted_bot(rules: Rules) -> str:
    """The one whose table gives up least to its strongest scripted challenger, on a tuning seed."""

    def conceded(bot: str) -> float:
        others = (other for other in SCRIPTED_BOTS if other != bot)
        return max(
            evaluate(other, bot, games=3000, seed=1, rules=rules).win_share for other in others
        )

    return min(SCRIPTED_BOTS, key=conceded)


def tables() -> str:
    cells: dict[Rules, str] = {}

    def cell(preset: str, players: int) -> str:
        if (preset, players) == ("authors", 2):
            return ""
        rules = Rules.preset(preset, players)
        if rules not in cells:
            bot = best_scripted_bot(rules)
            cells[rules] = f"{champion_against(bot, rules)} v `{bot}`"
        return cells[rules]

    rows = [[preset, *(cell(preset, players) for players in range(2, 7))] for preset in PRESETS]
    return markdown(["Rules", *(f"{n} players ({100 / n:.1f})" for n in range(2, 7))], rows)


def exploit() -> str:
    from gofish_env.learn.best_response import best_response

    rows = []
    for name, steps in ("champion", 10_000_000), ("memory", 3_000_000):
        _, result = best_response(load_policy(name), Rules(), steps, GAMES, REPORTING_SEED, id)
        rows.append([f"`{name}`", f"{steps:,}", share(result), result.networks[result.policy]])
    return markdown(["Policy", "Steps", "The response's win share", "Played"], rows)


def curve() -> str:
    with (ROOT / "training" / "champion-v0-curve.csv").open() as file:
        points = [{name: float(text) for name, text in row.items()} for row in csv.DictReader(file)]
    figure = Figure(figsize=(8, 2.8), layout="constrained")
    panels = {"memory_2": "v memory, 2 players", "belief_4": "v belief, 4 players"}
    for axes, (column, title) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        axes.plot([p["steps"] / 1e6 for p in points], [100 * p[column] for p in points], ".-")
        axes.axhline(100 / int(column[-1]), color="grey", linestyle=":")
        axes.set(title=title, xlabel="million steps", ylabel="win share, %")
    with replacing(DOCS / "images" / "champion.png") as file:
        figure.savefig(file, format="png", dpi=110)
    steps, minutes = points[-1]["steps"], points[-1]["cpu_seconds"] / 60
    return f"In all, it ran {steps:,.0f} steps from seed 0, in {minutes:.0f} minutes on one core."


if __name__ == "__main__":
    parts = {part.__name__: part for part in (curve, bots, search, tables, exploit)}
    for name in sys.argv[1:] or parts:
        publish("champion.md", name, parts[name]())
