"""Stable-Baselines3: MaskablePPO against `memory` at four players.

python training/sb3_maskable_ppo.py              # on the fast VecEnv
python training/sb3_maskable_ppo.py --env gym    # on plain gym.make environments
"""

import argparse
from functools import partial
from typing import Any

import gymnasium as gym
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv

import gofish_env
from gofish_env.learn import RankSharedPolicy, make_vec_env

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--env", choices=["fast", "gym"], default="fast")
parser.add_argument("--steps", type=int, default=100_000)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
torch.set_num_threads(1)

rules = gofish_env.Rules(num_players=4)
options: dict[str, Any] = {"rules": rules, "opponents": "memory", "reward": "books"}
envs: VecEnv
if args.env == "fast":
    envs = make_vec_env(num_envs=64, **options)
else:
    envs = DummyVecEnv([partial(gym.make, "gofish_env:GoFish-v0", **options)] * 64)

# MaskablePPO finds the mask by itself, through the environments' action_masks().
model = MaskablePPO(
    RankSharedPolicy,
    envs,
    policy_kwargs={"design": {"width": 32}},
    learning_rate=LinearSchedule(3e-3, 3e-4, end_fraction=1.0),
    n_steps=32,
    batch_size=256,
    n_epochs=1,
    gamma=1.0,
    gae_lambda=0.8,
    ent_coef=0.01,
    seed=args.seed,
    device="cpu",
)
model.learn(args.steps)

print(f"{model.num_timesteps:,} steps")
print(gofish_env.evaluate(model, "random", rules=rules, games=4000, seed=2026))
