"""What Stable-Baselines3's plain `MlpPolicy` learns, from three training seeds each.

python evaluation/stock_agents.py
"""

from typing import Any

import torch
from figures import REPORTING_SEED, markdown, publish
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO

from gofish_env import Policy, evaluate, load_policy
from gofish_env.learn import make_vec_env

STEPS, GAMES, SCORED_GAMES = 300_000, 64, 20_000
SEEDS = (1000, 2000, 3000)  # Further apart than GAMES, so that no two runs share a deal.
REWARD = {"win": 0.5, "books": 0.1}
_PPO = {"n_steps": 64, "batch_size": 512, "n_epochs": 4, "learning_rate": 1e-3, "gae_lambda": 0.8}
SETTINGS: dict[Any, dict[str, Any]] = {
    MaskablePPO: _PPO,
    PPO: _PPO,
    DQN: {"batch_size": 256, "learning_rate": 5e-4},
}
# (algorithm, observation, players)
AGENTS = [
    (MaskablePPO, "tracked", 2),
    (MaskablePPO, "sorted", 2),
    (PPO, "sorted", 2),
    (DQN, "sorted", 2),
    (MaskablePPO, "sorted", 4),
    (PPO, "sorted", 4),
]


def train(algorithm: Any, seed: int, **options: Any) -> Policy:
    envs = make_vec_env(GAMES, opponents="memory", reward=REWARD, **options)
    model = algorithm("MlpPolicy", envs, seed=seed, device="cpu", **SETTINGS[algorithm])
    envs.seed(list(range(seed, seed + GAMES)))
    return load_policy(model.learn(STEPS), argmax=True)


def measure(algorithm: Any, observation: str, players: int) -> list[object]:
    on_illegal = "refuse" if algorithm is MaskablePPO else "random"
    terms: dict[str, Any] = {"num_players": players, "on_illegal": on_illegal}
    policies = [train(algorithm, seed, observation=observation, **terms) for seed in SEEDS]
    row: list[object] = [algorithm.__name__, f'`"{observation}"`', players]
    for opponents in "random", "memory":
        summary = evaluate(policies, opponents, games=SCORED_GAMES, seed=REPORTING_SEED, **terms)
        low, high = summary.interval
        row.append(f"**{100 * summary.win_share:.1f}** ({100 * low:.1f} to {100 * high:.1f})")
        row.append(", ".join(f"{100 * result.win_share:.1f}" for result in summary.runs))
    print(row, flush=True)
    return row


if __name__ == "__main__":
    torch.set_num_threads(1)
    header = ["Algorithm", "Observation", "Players"]
    header += ["v `random`", "Each seed", "v `memory`", "Each seed"]
    publish("results/training.md", "stock", markdown(header, [measure(*agent) for agent in AGENTS]))
