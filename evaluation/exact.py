"""Exact exploitability of each bot, and CFR's convergence, at two players and three ranks.

python evaluation/exact.py [exact] [cfr]
"""

import sys

import pyspiel
from figures import markdown, publish

from gofish_env.go_fish.bots.registry import BOTS, STRONGEST
from gofish_env.openspiel.best_response import SMALL_DECK, exploitability
from gofish_env.openspiel.tree import expand

ITERATIONS = (1, 3, 10, 30, 100)


def bots() -> str:
    rows = []
    for bot in BOTS.names:
        if bot in (STRONGEST, "champion"):  # That bot reads the history.
            continue
        found = exploitability(bot, SMALL_DECK)
        shares = [f"{share:.2%}" for share in (found.win_share, *found.by_seat)]
        rows.append([f"`{bot}`", *shares, "exact" if found.exact else "sampled policy"])
    return markdown(["Policy", "Best response wins", "From seat 0", "From seat 1", "Method"], rows)


def cfr() -> str:
    game, nodes, states, _ = expand(SMALL_DECK)
    solver, rows = pyspiel.CFRPlusSolver(game), []
    for iteration in range(1, ITERATIONS[-1] + 1):
        solver.evaluate_and_update_policy()
        if iteration in ITERATIONS:
            gain = pyspiel.exploitability(game, solver.average_policy())
            rows.append([iteration, f"{(1 + gain) / 2:.3%}"])
    table = markdown(["Iterations", "Best response wins"], rows)
    return f"{table}\n\nThe tree has {nodes:,} nodes and {len(states):,} information states."


if __name__ == "__main__":
    parts = {"exact": bots, "cfr": cfr}
    for name in sys.argv[1:] or parts:
        publish("results/accuracy.md", name, parts[name]())
