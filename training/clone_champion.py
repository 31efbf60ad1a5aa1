"""Behaviour cloning: a small network learns from the games of `champion` at four players.

python training/clone_champion.py
"""

import argparse

import torch
from torch.nn.functional import cross_entropy

import gofish_env
from gofish_env.learn import RankSharedNetwork

GAMES, EPOCHS, MINIBATCH, LEARNING_RATE = 512, 2, 256, 5e-3

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=200_000)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
torch.manual_seed(args.seed)
torch.set_num_threads(1)

# The champion plays every seat. Each of its asks is a label for what that seat saw.
rules = gofish_env.Rules(num_players=4)
batch = gofish_env.GameBatch(rules, GAMES, seed=args.seed * GAMES)  # Game i has this seed plus i.
step, moves = batch.reset(), []
for _ in range(max(1, args.steps // GAMES)):
    chosen = batch.choose("champion")
    moves.append([torch.from_numpy(x) for x in (step.observation, step.action_mask, chosen)])
    step = batch.step(chosen)
observations, masks, actions = map(torch.cat, zip(*moves, strict=True))

network = RankSharedNetwork(rules, width=32)
optimizer = torch.optim.Adam(network.parameters())
minibatches = torch.cat([torch.randperm(len(actions)) for _ in range(EPOCHS)]).split(MINIBATCH)
for number, rows in enumerate(minibatches):
    optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - number / len(minibatches))
    logits, _ = network(observations[rows])
    optimizer.zero_grad()
    cross_entropy(logits.masked_fill(masks[rows] == 0, -1e9), actions[rows]).backward()
    optimizer.step()

print(f"{len(actions):,} steps")
for opponents in "random", "memory", "champion":
    print(gofish_env.evaluate(network, opponents, games=4000, seed=2026))
