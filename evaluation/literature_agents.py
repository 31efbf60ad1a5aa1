"""How strong Literature's bots are, and what a stock MaskablePPO learns beside `random`.

python evaluation/literature_agents.py bots
python evaluation/literature_agents.py stock    # about ten CPU minutes
"""

import sys
from typing import Any

import torch
from figures import REPORTING_SEED, markdown, publish, share
from sb3_contrib import MaskablePPO

from gofish_env import evaluate
from gofish_env.learn import make_vec_env
from gofish_env.literature import Rules

GAMES = 10_000
STEPS, SEEDS = 1_000_000, (1000, 2000)
ONE_SEAT: dict[str, Any] = {
    "rules": Rules(auto_claim=True, max_idle_asks=None),
    "partners": "random",
    "opponents": "random",
}


def train(seed: int) -> MaskablePPO:
    envs = make_vec_env(64, observation="sorted", reward={"win": 0.5, "sets": 0.1}, **ONE_SEAT)
    model = MaskablePPO(
        "MlpPolicy",
        envs,
        n_steps=64,
        batch_size=512,
        n_epochs=4,
        learning_rate=1e-3,
        gae_lambda=0.8,
        seed=seed,
        device="cpu",
    )
    return model.learn(STEPS)


def bots() -> str:
    pairs = [("random", "random"), ("memory", "memory"), ("belief", "belief")]
    pairs = [("memory", "random"), ("belief", "memory"), *pairs]
    matches = [("literature", *pair) for pair in pairs]
    others = "literature, 4 players", "literature, 8 players", "canadian_fish", "club"
    rows = []
    for rules, team, opponents in matches + [(rules, "belief", "memory") for rules in others]:
        result = evaluate(team, opponents, games=GAMES, seed=REPORTING_SEED, rules=rules)
        counts = [
            f"{result.per_game[name].mean:.2f}" for name in ("sets", "mistakes", "sets_given_up")
        ]
        win, asks = "" if team == opponents else share(result), result.table_asks / result.games
        rows.append(
            [rules, f"`{team}` v `{opponents}`", win, *counts, f"{asks:.0f}", result.cut_off]
        )
    header = ["Rules", "Teams", "Win share", "Sets", "Mistakes", "Sets given up"]
    return markdown([*header, "Asks a game", "Games cut off"], rows)


def stock(models: list[MaskablePPO]) -> str:
    rows = []
    for name, policy in ("`random`", "random"), ("MaskablePPO", models), ("`memory`", "memory"):
        result = evaluate(policy, games=GAMES, seed=REPORTING_SEED, **ONE_SEAT)
        rows.append([name, share(result), ", ".join(share(run) for run in result.runs or ())])
    return markdown(["In the seat", "Its team's win share", "Each training seed"], rows)


if __name__ == "__main__":
    torch.set_num_threads(1)
    if "bots" in sys.argv:
        publish("results/leaderboard.md", "scripted", bots())
    if "stock" in sys.argv:
        publish("results/training.md", "literature-stock", stock([train(seed) for seed in SEEDS]))
