"""Masked recurrent PPO on the "history" observation, against `memory` at four players.

python training/recurrent_ppo.py --out recurrent.pt
"""

import argparse
from pathlib import Path
from typing import Any

import gymnasium as gym
import torch
from torch import Tensor, nn
from torch.distributions import Categorical

import gofish_env

# The network reads only the rows that are new, so it needs few of the old ones.
RULES, ENCODING = gofish_env.Rules(num_players=4), "history:64"
SEATS, RANKS, KINDS, WIDTH = RULES.num_players, RULES.num_ranks, 9, 32
GAMES, HORIZON, MINIBATCHES = 256, 16, 8
GAE_LAMBDA, CLIP, ENTROPY_BONUS, LEARNING_RATE = 0.7, 0.2, 0.01, 6e-3


class Network(nn.Module):
    """One GRU, shared by the ranks. Each rank has a state of its own, and hears its own events."""

    def __init__(self) -> None:
        super().__init__()
        self.event = nn.Embedding(KINDS * (SEATS + 1) ** 2, WIDTH)
        self.card = nn.Embedding(KINDS * (SEATS + 1) ** 2, WIDTH)
        nn.init.normal_(self.event.weight, std=0.3)
        nn.init.normal_(self.card.weight, std=0.3)
        self.unranked = nn.Linear(WIDTH, WIDTH, bias=False)
        self.gru = nn.GRUCell(WIDTH, WIDTH)
        self.hidden = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU())
        self.ask, self.value = nn.Linear(WIDTH, SEATS - 1), nn.Linear(WIDTH, 1)

    def hear(self, observations: Tensor) -> Tensor:
        """[time, game, rank, width]: the sum of each rank's new rows, embedded."""
        new = gofish_env.read_observation(observations, RULES, ENCODING)["new"] > 0
        row = gofish_env.read_observation(observations[new].long(), RULES, ENCODING)
        token = (row["kind"] * (SEATS + 1) + row["seat"]) * (SEATS + 1) + row["target"]
        embedded = self.event(token) + self.card(token) * row["count"][:, None]
        time, game, _ = new.nonzero(as_tuple=True)
        sums = torch.zeros(*new.shape[:2], RANKS + 1, WIDTH)
        sums.index_put_((time, game, row["rank"]), embedded, accumulate=True)
        # Rank 0 is a card that another seat drew. It could be of any rank, so all of them hear it.
        unranked: Tensor = self.unranked(sums[:, :, :1])
        return sums[:, :, 1:] + 0.3 * unranked

    def forward(
        self, observations: Tensor, masks: Tensor, firsts: Tensor, state: Tensor
    ) -> tuple[Categorical, Tensor, Tensor]:
        """Over [time, game]. Returns the asks, the values, and the state after the last turn."""
        states = []
        for heard, first in zip(self.hear(observations), firsts, strict=True):
            kept = state * ~first[:, None]
            state = self.gru(heard.reshape(-1, WIDTH), kept.reshape(-1, WIDTH)).reshape(kept.shape)
            states.append(state)
        by_rank = self.hidden(torch.stack(states).unflatten(2, (RANKS, WIDTH)))
        logits = self.ask(by_rank).transpose(2, 3).flatten(2).masked_fill(masks == 0, -1e9)
        return Categorical(logits=logits), self.value(by_rank).mean((2, 3)), state


class Recurrent(gofish_env.Policy):
    """The saved network as a policy. The arena keeps its state, in `turns.memory`."""

    encoding, memory_size, training_rules = ENCODING, RANKS * WIDTH, RULES
    action_selection = "sampled"

    def __init__(self, file: Path) -> None:
        self.network = Network()
        self.network.load_state_dict(torch.load(file))

    @torch.no_grad()
    def act(self, turns: gofish_env.Turns) -> Any:
        now = (torch.tensor(x)[None] for x in (turns.observation, turns.action_mask, turns.first))
        asks, _, state = self.network(*now, torch.tensor(turns.memory))
        turns.memory = state.numpy()
        return turns.sample(asks.probs[0].numpy())


def train(updates: int, seed: int) -> Network:
    torch.manual_seed(seed)
    network = Network()
    optimizer = torch.optim.Adam(network.parameters())
    options: dict[str, Any] = {"rules": RULES, "observation": ENCODING, "reward": "books"}
    envs = gym.make_vec("gofish_env:GoFish-v0", GAMES, autoreset_mode="SameStep", **options)
    observation, info = envs.reset(seed=seed * GAMES)  # Game i is seeded with this plus i.
    first, state = torch.ones(GAMES, dtype=torch.bool), torch.zeros(GAMES, RANKS * WIDTH)

    for update in range(updates):
        opening_state, moves = state, []
        with torch.no_grad():
            for step in range(HORIZON + 1):
                now = torch.tensor(observation), torch.tensor(info["action_mask"]), first
                asks, value, next_state = network(*(x[None] for x in now), state)
                if step == HORIZON:  # This turn gives only its value. The next rollout plays it.
                    break
                action, state = asks.sample(), next_state
                observation, reward, terminated, truncated, info = envs.step(action[0].numpy())
                first = torch.tensor(terminated | truncated)
                chosen = action[0], asks.log_prob(action)[0], value[0]
                moves.append((*now, *chosen, torch.tensor(reward).float(), first))
        columns = map(torch.stack, zip(*moves, strict=True))
        *seen, actions, log_chances, values, rewards, ended = columns

        returns, ahead = torch.zeros_like(values), value[0]
        for step in reversed(range(HORIZON)):
            returns[step] = rewards[step] + ahead * ~ended[step]
            ahead = torch.lerp(values[step], returns[step], GAE_LAMBDA)
        advantages = (returns - values) / (returns - values).std()

        # A minibatch is some of the games with all their turns, so the recurrence can run again.
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        for games in torch.randperm(GAMES).chunk(MINIBATCHES):
            asks, value, _ = network(*(x[:, games] for x in seen), opening_state[games])
            ratio = (asks.log_prob(actions[:, games]) - log_chances[:, games]).exp()
            advantage, error = advantages[:, games], value - returns[:, games]
            gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
            optimizer.zero_grad()
            (error**2 - gain - ENTROPY_BONUS * asks.entropy()).mean().backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
    return network


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=500_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("recurrent.pt"))
    args = parser.parse_args()
    if args.out.exists() or not args.out.parent.is_dir():
        parser.error(f"--out must be a new file in a folder that exists, not {args.out}")
    torch.set_num_threads(1)

    updates = max(1, args.steps // (GAMES * HORIZON))
    torch.save(train(updates, args.seed).state_dict(), args.out)

    print(f"{updates * GAMES * HORIZON:,} steps")
    for opponents in "random", "memory":
        print(gofish_env.evaluate(Recurrent(args.out), opponents, games=4000, seed=2026))
