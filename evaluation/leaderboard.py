"""The leaderboard: a tournament for every preset at 2, 4 and 6 players.

python evaluation/leaderboard.py
"""

from figures import REPORTING_SEED, WORKERS, markdown, publish, share

from gofish_env import Rules, evaluate, tournament
from gofish_env.bots.registry import SCRIPTED_BOTS
from gofish_env.game.rules import PRESETS

ENTRANTS = (*SCRIPTED_BOTS, "champion")
GAMES, SEARCH_GAMES = 600, 120


def rows_for(rules: Rules) -> tuple[list[str], list[str]]:
    outcome = tournament(ENTRANTS, games=GAMES, seed=REPORTING_SEED, rules=rules, workers=WORKERS)
    ratings = {standing.policy: standing.rating for standing in outcome.standings}
    rated = [
        f"{mean:+.0f} ± {(high - low) / 2:.0f}"
        for mean, low, high in map(ratings.__getitem__, ENTRANTS)
    ]
    shares = [share(outcome.result(bot, "memory")) for bot in ENTRANTS if bot != "memory"]
    search = evaluate(
        "search", "memory", None, SEARCH_GAMES, REPORTING_SEED, rules=rules, workers=WORKERS
    )
    return rated, [*shares, share(search)]


if __name__ == "__main__":
    tables = [(name, n) for name in PRESETS for n in (2, 4, 6) if (name, n) != ("authors", 2)]
    # Some presets are the same game at some table sizes.
    played = {rules: rows_for(rules) for rules in dict.fromkeys(Rules.preset(*t) for t in tables)}
    challengers = [bot for bot in (*ENTRANTS, "search") if bot != "memory"]
    for column, (block, bots) in enumerate({"ratings": ENTRANTS, "v-memory": challengers}.items()):
        rows = [[name, n, *played[Rules.preset(name, n)][column]] for name, n in tables]
        header = ["Rules", "Players", *(f"`{bot}`" for bot in bots)]
        publish("leaderboard.md", block, markdown(header, rows))
