"""Plain PyTorch: self-play PPO on GameBatch at four players. One network plays every seat.

python training/torch_self_play.py
"""

import argparse

import torch
from torch import Tensor
from torch.distributions import Categorical

import gofish_env
from gofish_env.learn import RankSharedNetwork

GAMES, HORIZON, MINIBATCHES = 128, 64, 16
GAE_LAMBDA, CLIP, ENTROPY_BONUS, LEARNING_RATE = 0.8, 0.2, 0.03, 3e-3

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=200_000)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
torch.manual_seed(args.seed)
torch.set_num_threads(1)

rules = gofish_env.Rules(num_players=4)
batch = gofish_env.GameBatch(rules, GAMES, args.seed * GAMES, reward="books")
network = RankSharedNetwork(rules, width=32)
optimizer = torch.optim.Adam(network.parameters())


def judge(observation: Tensor, mask: Tensor) -> tuple[Categorical, Tensor]:
    logits, value = network(observation)
    return Categorical(logits=logits.masked_fill(mask == 0, -1e9)), value


def advantages_by_seat(
    values: Tensor, seats: Tensor, rewards: Tensor, ended: Tensor
) -> tuple[Tensor, Tensor]:
    """GAE along each seat's own moves, with all that the seat earned between them.

    Also says which moves are usable: a seat's last one in the rollout has no sequel to learn from.
    """
    advantages, usable = torch.zeros_like(values), torch.zeros_like(ended)
    ahead = torch.zeros_like(rewards[0])  # [game, seat]: the lambda-return from here on
    known = torch.zeros_like(ahead, dtype=torch.bool)
    for step in reversed(range(HORIZON)):
        ahead = rewards[step] + ahead * ~ended[step, :, None]
        known |= ended[step, :, None]
        mover = torch.arange(GAMES), seats[step]
        usable[step] = known[mover]
        advantages[step] = (ahead[mover] - values[step]) * usable[step]
        ahead[mover], known[mover] = values[step] + GAE_LAMBDA * advantages[step], True
    return advantages, usable


step, updates = batch.reset(), max(1, args.steps // (GAMES * HORIZON))
for update in range(updates):
    optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
    moves = []
    with torch.no_grad():
        for _ in range(HORIZON):
            observation, mask, seat = map(torch.from_numpy, step[:3])
            asks, value = judge(observation, mask)
            action = asks.sample()
            step = batch.step(action.numpy())
            outcome = map(torch.from_numpy, (step.rewards, step.terminated | step.truncated))
            moves.append((observation, mask, action, asks.log_prob(action), value, seat, *outcome))
    *seen, values, seats, rewards, ended = map(torch.stack, zip(*moves, strict=True))
    advantages, usable = advantages_by_seat(values, seats, rewards, ended)
    data = [column[usable] for column in (*seen, advantages, advantages + values)]

    for rows in torch.randperm(len(data[0])).chunk(MINIBATCHES):
        observation, mask, action, log_chance, advantage, target = (column[rows] for column in data)
        asks, value = judge(observation, mask)
        ratio, advantage = (asks.log_prob(action) - log_chance).exp(), advantage / advantage.std()
        gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
        optimizer.zero_grad()
        ((value - target) ** 2 - gain - ENTROPY_BONUS * asks.entropy()).mean().backward()
        optimizer.step()

print(f"{updates * GAMES * HORIZON:,} steps")
print(gofish_env.evaluate(network.as_policy(), "random", games=4000, seed=2026))
