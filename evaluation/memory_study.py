"""What memory is worth at four players: three learners, one training loop, equal steps.

python evaluation/memory_study.py
"""

from typing import Any

import gymnasium as gym
import torch
from figures import REPORTING_SEED, markdown, publish, share
from torch import Tensor, nn
from torch.distributions import Categorical

from gofish_env import Policy, Rules, Turns, evaluate, read_observation
from gofish_env.learn import RankSharedNetwork

RULES, OPPONENT = Rules(4), "memory"
STEPS, GAMES, HORIZON, MINIBATCHES = 3_000_000, 256, 32, 16
CELL = 8  # numbers that the recurrent learner carries for each seat and rank
LEARNERS = {
    "`tracked`": ("tracked", False),
    "`recent`": ("recent", False),
    "`recent`, recurrent": ("recent", True),
}


class Learner(nn.Module):
    """The rank-shared network. If recurrent, it also reads a GRU shared by seat and rank."""

    def __init__(self, encoding: str, recurrent: bool) -> None:
        super().__init__()
        self.network = RankSharedNetwork(RULES, observation=encoding, width=32)
        self.gru = nn.GRUCell(6, CELL) if recurrent else None
        self.memory_size = RULES.num_players * RULES.num_ranks * CELL * recurrent
        for name in ("ask", "rank") if recurrent else ():
            outputs, inputs = self.network._design.layers()[name]
            self.network.layers[name] = layer = nn.Linear(inputs + CELL, outputs)
            nn.init.orthogonal_(layer.weight)

    def forward(
        self, observations: Tensor, masks: Tensor, first: Tensor, memory: Tensor
    ) -> tuple[Categorical, Tensor, Tensor]:
        """Over [time, game]. Returns the asks, the values, and the memory after the last step."""
        features = self.network._design.features(torch, observations.flatten(0, 1), RULES)
        if self.gru:
            seen, kept = read_observation(observations, RULES, "recent"), []
            planes = [seen[name] for name in ("asked", "denied", "gave", "took")]
            planes += [
                seen[name][:, :, None].expand_as(planes[0]) / 4 for name in ("hand", "in_play")
            ]
            for heard, fresh in zip(torch.stack(planes, -1), first, strict=True):
                before = (memory * ~fresh[:, None]).reshape(-1, CELL)
                memory = self.gru(heard.flatten(0, 2), before).reshape(len(fresh), -1)
                kept.append(memory)
            cells = torch.cat(kept).unflatten(1, (RULES.num_players, -1, CELL)).movedim(-1, 0)
            asks = torch.cat([features.asks, cells[:, :, 1:]])
            features = features._replace(
                asks=asks, ranks=torch.cat([features.ranks, cells[:, :, 0]])
            )
        logits, values = self.network._forward_features(features)
        logits = logits.reshape(masks.shape).masked_fill(masks == 0, -1e9)
        return Categorical(logits=logits), values.reshape(first.shape), memory


class Player(Policy):
    def __init__(self, learner: Learner, encoding: str) -> None:
        self.learner, self.encoding, self.memory_size = learner, encoding, learner.memory_size

    @torch.no_grad()
    def act(self, turns: Turns) -> Any:
        now = (torch.tensor(x)[None] for x in (turns.observation, turns.action_mask, turns.first))
        asks, _, memory = self.learner(*now, torch.tensor(turns.memory))
        turns.memory = memory.numpy()
        return turns.sample(asks.probs[0].numpy())


def train(encoding: str, recurrent: bool) -> Learner:
    torch.manual_seed(0)
    learner, updates = Learner(encoding, recurrent), STEPS // (GAMES * HORIZON)
    optimizer = torch.optim.Adam(learner.parameters())
    options: dict[str, Any] = {"rules": RULES, "opponents": OPPONENT, "observation": encoding}
    envs = gym.make_vec("GoFish-v0", GAMES, autoreset_mode="SameStep", reward="books", **options)
    observation, info = envs.reset(seed=0)
    first, memory = torch.ones(GAMES, dtype=torch.bool), torch.zeros(GAMES, learner.memory_size)
    for update in range(updates):
        optimizer.param_groups[0]["lr"] = 4e-3 * (1 - update / updates)
        opening_memory, moves = memory, []
        with torch.no_grad():
            for step in range(HORIZON + 1):
                now = torch.tensor(observation), torch.tensor(info["action_mask"]), first
                asks, value, remembered = learner(*(x[None] for x in now), memory)
                if step == HORIZON:
                    break
                action, memory = asks.sample(), remembered
                observation, reward, terminated, truncated, info = envs.step(action[0].numpy())
                first = torch.tensor(terminated | truncated)
                made = action[0], asks.log_prob(action)[0], value[0], torch.tensor(reward).float()
                moves.append((*now, *made, first))
        *seen, actions, log_chances, values, rewards, ended = map(
            torch.stack, zip(*moves, strict=True)
        )
        returns, ahead = torch.zeros_like(values), value[0]
        for step in reversed(range(HORIZON)):
            returns[step] = rewards[step] + ahead * ~ended[step]
            ahead = torch.lerp(values[step], returns[step], 0.8)
        advantages = (returns - values) / (returns - values).std()
        for games in torch.randperm(GAMES).chunk(MINIBATCHES):
            asks, value, _ = learner(*(x[:, games] for x in seen), opening_memory[games])
            ratio = (asks.log_prob(actions[:, games]) - log_chances[:, games]).exp()
            gain = torch.min(
                ratio * advantages[:, games], ratio.clamp(0.8, 1.2) * advantages[:, games]
            )
            optimizer.zero_grad()
            ((value - returns[:, games]) ** 2 - gain - 0.01 * asks.entropy()).mean().backward()
            nn.utils.clip_grad_norm_(learner.parameters(), 1.0)
            optimizer.step()
    return learner


if __name__ == "__main__":
    torch.set_num_threads(1)
    rows = []
    for name, (encoding, recurrent) in LEARNERS.items():
        player = Player(train(encoding, recurrent), encoding)
        results = (evaluate(player, bot, 4, 10_000, REPORTING_SEED) for bot in (OPPONENT, "random"))
        rows.append([name, *map(share, results)])
        print(rows[-1], flush=True)
    publish("training.md", "memory", markdown(["Learner", f"v `{OPPONENT}`", "v `random`"], rows))
