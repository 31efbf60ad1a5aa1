"""Behaviour cloning: a small network learns from a data set of `champion`'s games at four players.

python training/clone_champion.py
"""

import argparse
import os
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torch.nn.functional import cross_entropy

import gofish_env
from gofish_env.learn import RankSharedNetwork

STEPS_A_GAME, EPOCHS, MINIBATCH, LEARNING_RATE = 14, 2, 256, 5e-3

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=200_000, help="about how many to learn from")
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
torch.manual_seed(args.seed)
torch.set_num_threads(1)

# To keep the data set, leave Minari's folder as it is.
rules, games = gofish_env.Rules(num_players=4), max(1, args.steps // STEPS_A_GAME)
with TemporaryDirectory() as os.environ["MINARI_DATASETS_PATH"]:
    data = gofish_env.write_dataset(
        "champion-v0", "gofish/champion-v0", "champion-v0", rules=rules, games=games, seed=args.seed
    )
    # An episode's last row shows the end of its game, where there is nothing to choose.
    episodes = [(e.observations, e.infos["action_mask"], e.infos["probabilities"]) for e in data]
observations, masks, probabilities = (
    torch.from_numpy(np.concatenate([rows[:-1] for rows in column]))
    for column in zip(*episodes, strict=True)
)

# The champion's probabilities say more than the one ask that it drew from them.
network = RankSharedNetwork(rules, width=32)
optimizer = torch.optim.Adam(network.parameters())
minibatches = torch.cat([torch.randperm(len(masks)) for _ in range(EPOCHS)]).split(MINIBATCH)
for number, rows in enumerate(minibatches):
    optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - number / len(minibatches))
    logits, _ = network(observations[rows])
    optimizer.zero_grad()
    cross_entropy(logits.masked_fill(masks[rows] == 0, -1e9), probabilities[rows]).backward()
    optimizer.step()

print(f"{len(masks):,} steps")
for opponents in "random", "memory", "champion-v0":
    print(gofish_env.evaluate(network, opponents, games=4000, seed=2026))
