"""The recipe for `champion`: one network, trained by PPO on every preset and table size.

    python training/champion.py --out runs/base
    python training/champion.py --out runs/champion --start-from runs/base --steps 14000000 \\
        --learning-rate 1.2e-3 --first-entropy 0.04 --first-self-play 0.25 --last-self-play 0.25

Each update plays a few tables drawn from the mix below, against a scripted bot or against itself.
The first stage works up to much self-play, and the second widens the margin over `memory`.
The flags select the other designs that were tried; `evaluation/designs.py` compares them.
"""

import argparse
import csv
import time
from ast import literal_eval
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from torch import Tensor, nn

from gofish_env import GameBatch, Rules, evaluate, load_policy
from gofish_env.learn import RankSharedNetwork

GAMES, HORIZON, TABLES_AN_UPDATE, MINIBATCHES = 512, 32, 2, 32
REWARD = {"win": 0.5, "books": 0.1}
GAE_LAMBDA, CLIP = 0.55, 0.2

# Each opponent's share of a table's games, at two players and at more. Self-play keeps the
# network hard to exploit, but alone it barely beats `memory`.
DUEL = {"self": 9, "memory": 10, "belief": 0.8, "discreet": 0.4, "forgetful": 0.4, "random": 0.4}
CROWD = {"self": 2, "belief": 5, "discreet": 2, "memory": 1}
# (preset, players): the table's share of training. play_to_end is standard but at three players.
# The large tables of pairs and authors get more, because `belief` is hardest to match there.
TABLES = {
    ("standard", 2): 46,
    ("standard", 4): 7,
    **{("standard", players): 2 for players in (3, 5, 6)},
    ("play_to_end", 3): 1,
    **{("quick", players): 1.6 for players in range(2, 7)},
    **{("pairs", players): 4 for players in range(2, 7)},
    **{("authors", players): players - 1.5 for players in range(3, 7)},
}
# A crowd has more asks to choose from, and the duel's full bonus would keep its play diffuse.
CROWD_ENTROPY = 0.3
# Self-play's share moves from its first value to its last over this part of the run.
SELF_PLAY_RAMP = 0.7


@dataclass
class Rollout:
    rules: Rules
    observations: Tensor
    masks: Tensor
    hidden: Tensor
    actions: Tensor
    log_chances: Tensor
    advantages: Tensor
    returns: Tensor


class Batch:
    """A batch of games. In self-play the learner has every seat; against a bot, only one."""

    def __init__(self, rules: Rules, opponent: str, seed: int) -> None:
        self.rules, self.self_play = rules, opponent == "self"
        self.games: Any
        if self.self_play:
            self.games = GameBatch(rules, GAMES, seed, reward=REWARD)
            self.observation, self.mask, self.seat, *_ = self.games.reset()
        else:
            options: dict[str, Any] = {"rules": rules, "opponents": opponent, "reward": REWARD}
            self.games = gym.make_vec("GoFish-v0", GAMES, autoreset_mode="SameStep", **options)
            self.observation, info = self.games.reset(seed=seed)
            self.mask, self.seat = info["action_mask"], info["seat"]

    def step(self, actions: Tensor) -> tuple[Tensor, Tensor]:
        """Returns rewards [game, seat], and which games ended."""
        if self.self_play:
            step = self.games.step(actions.numpy())
            self.observation, self.mask, self.seat, rewards, terminated, truncated, _ = step
        else:
            self.observation, reward, terminated, truncated, info = self.games.step(actions.numpy())
            rewards = reward[:, None] * (self.seat[:, None] == np.arange(self.rules.num_players))
            self.mask, self.seat = info["action_mask"], info["seat"]
        return torch.tensor(rewards, dtype=torch.float32), torch.tensor(terminated | truncated)

    def hidden_hands(self) -> Tensor:
        """[game, rank, 2]: how many of each rank the mover and all the others really hold."""
        players, ranks = self.rules.num_players, self.rules.num_ranks
        hands = self.games.state()[:, : players * ranks].reshape(GAMES, players, ranks)
        own = hands[np.arange(GAMES), self.seat]
        return torch.tensor(np.stack([own, hands.sum(1) - own], -1))


class Agent(nn.Module):
    """The network, and if asked, a correction to its value from the cards that it cannot see."""

    def __init__(self, args: argparse.Namespace) -> None:
        super().__init__()
        self.network = RankSharedNetwork(
            None, width=args.width, depth=args.depth, attention=args.attention, belief=args.belief
        )
        if args.start_from:
            earlier: Any = load_policy(args.start_from)
            weights = {name: torch.tensor(array) for name, array in earlier.weights.items()}
            self.network.layers.load_state_dict(weights)
        self.peek = (
            nn.Sequential(nn.Linear(25, 32), nn.ReLU(), nn.Linear(32, 1)) if args.peek else None
        )

    def forward(
        self, rules: Rules, observation: Tensor, mask: Tensor, hidden: Tensor
    ) -> tuple[Tensor, Tensor]:
        logits, value = self.network(observation, rules)
        if self.peek:
            splits = nn.functional.one_hot((5 * hidden[..., 0] + hidden[..., 1]).long(), 25)
            value = value + self.peek(splits.float().mean(1))[:, 0]
        return logits.masked_fill(mask == 0, -1e9).log_softmax(-1), value


@torch.no_grad()
def collect(agent: Agent, table: Batch) -> Rollout:
    steps = []
    for _ in range(HORIZON):
        observation, mask, seat = map(torch.tensor, (table.observation, table.mask, table.seat))
        hidden = table.hidden_hands() if agent.peek else torch.zeros(GAMES)
        log_chances, value = agent(table.rules, observation, mask, hidden)
        action = torch.multinomial(log_chances.exp(), 1)
        log_chance = log_chances.gather(1, action)[:, 0]
        outcome = table.step(action[:, 0])
        steps.append((observation, mask, hidden, action, log_chance, value, seat, *outcome))
    *seen, values, seats, rewards, ended = map(torch.stack, zip(*steps, strict=True))
    advantages, usable = advantages_by_seat(values, seats, rewards, ended)
    return Rollout(table.rules, *(x[usable] for x in (*seen, advantages, advantages + values)))


def advantages_by_seat(
    values: Tensor, seats: Tensor, rewards: Tensor, ended: Tensor
) -> tuple[Tensor, Tensor]:
    """GAE along each seat's own moves. A move whose sequel is past the horizon is unusable."""
    rows = torch.arange(GAMES)
    advantages, usable = torch.zeros_like(values), torch.zeros_like(ended)
    ahead = torch.zeros_like(rewards[0])  # [game, seat]: the lambda-return from here on
    known = torch.zeros_like(ahead, dtype=torch.bool)
    for step in reversed(range(HORIZON)):
        ahead = rewards[step] + ahead * ~ended[step, :, None]
        known |= ended[step, :, None]
        mover = rows, seats[step]
        usable[step] = known[mover]
        advantages[step] = (ahead[mover] - values[step]) * usable[step]
        ahead[mover], known[mover] = values[step] + GAE_LAMBDA * advantages[step], True
    return advantages, usable


def ppo_loss(agent: Agent, rollout: Rollout, rows: Tensor, entropy_bonus: float) -> Tensor:
    seen = rollout.observations[rows], rollout.masks[rows], rollout.hidden[rows]
    log_chances, values = agent(rollout.rules, *seen)
    ratio = (log_chances.gather(1, rollout.actions[rows])[:, 0] - rollout.log_chances[rows]).exp()
    advantage = rollout.advantages[rows] / rollout.advantages.std()
    gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
    entropy = -(log_chances.exp() * log_chances).sum(-1)
    error = (values - rollout.returns[rows]) ** 2
    scale = 1 if rollout.rules.num_players == 2 else CROWD_ENTROPY
    return torch.mean(error - gain - scale * entropy_bonus * entropy)


def shares_of_training(duel_only: bool, self_play: float) -> dict[tuple[str, int, str], float]:
    """By (preset, players, opponent), with self-play scaled down to `self_play` of its weight."""
    shares = {}
    for (preset, players), weight in ({("standard", 2): 1} if duel_only else TABLES).items():
        mix = dict(DUEL if players == 2 else CROWD)
        mix["self"] *= self_play
        for opponent, share in mix.items():
            shares[preset, players, opponent] = weight * share / sum(mix.values())
    return {table: share / sum(shares.values()) for table, share in shares.items()}


def train(args: argparse.Namespace) -> Agent:
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(args.seed)
    random = np.random.default_rng(args.seed)
    agent = Agent(args)
    optimizer = torch.optim.Adam(agent.parameters(), betas=(0.9, 0.99), eps=1e-5, fused=True)
    tables = [
        Batch(Rules.preset(preset, players), opponent, int(random.integers(2**62)))
        for preset, players, opponent in shares_of_training(args.duel_only, 1)
    ]
    steps_an_update = GAMES * HORIZON * TABLES_AN_UPDATE
    updates, started = max(1, args.steps // steps_an_update), time.process_time()
    curve = read_curve(args.start_from) if args.start_from else []
    earlier = curve[-1] if curve else {"steps": 0, "cpu_seconds": 0}
    for update in range(1, updates + 1):
        left = 1 - (update - 1) / updates
        optimizer.param_groups[0]["lr"] = args.learning_rate * left
        entropy_bonus = args.last_entropy + left * (args.first_entropy - args.last_entropy)
        self_play = np.interp(
            1 - left, [0, SELF_PLAY_RAMP], [args.first_self_play, args.last_self_play]
        )
        shares = list(shares_of_training(args.duel_only, float(self_play)).values())
        drawn = random.choice(len(tables), TABLES_AN_UPDATE, p=shares)
        rollouts = [collect(agent, tables[index]) for index in drawn]
        splits = [torch.randperm(len(each.actions)).tensor_split(MINIBATCHES) for each in rollouts]
        for minibatch in zip(*splits, strict=True):
            optimizer.zero_grad()
            for rollout, rows in zip(rollouts, minibatch, strict=True):
                loss = ppo_loss(agent, rollout, rows, entropy_bonus) / TABLES_AN_UPDATE
                loss.backward()
            nn.utils.clip_grad_norm_(agent.parameters(), 1.0)
            optimizer.step()
        if args.out and (update % 64 == 0 or update == updates):
            steps = int(earlier["steps"]) + update * steps_an_update
            seconds = earlier["cpu_seconds"] + time.process_time() - started
            curve.append(progress(agent, steps, seconds))
            save(agent, curve, args.out)
    return agent


def progress(agent: Agent, steps: int, seconds: float) -> dict[str, float]:
    """Win shares on seed 1, the tuning seed."""
    point: dict[str, float] = {"steps": steps, "cpu_seconds": round(seconds)}
    for opponent, players in ("memory", 2), ("belief", 4):
        result = evaluate(agent.network.as_policy(), opponent, players, games=2000, seed=1)
        point[f"{opponent}_{players}"] = round(result.win_share, 4)
    print(point, flush=True)
    return point


def read_curve(folder: Path) -> list[dict[str, float]]:
    with (folder / "curve.csv").open() as file:
        return [{name: literal_eval(row[name]) for name in row} for row in csv.DictReader(file)]


def save(agent: Agent, curve: list[dict[str, float]], out: Path) -> None:
    agent.network.save(out / "policy.npz")
    with (out / "curve.draft").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(curve[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(curve)
    (out / "curve.draft").replace(out / "curve.csv")


def options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, help="a new folder for policy.npz and curve.csv")
    parser.add_argument("--start-from", type=Path, help="the folder of an earlier stage")
    parser.add_argument("--steps", type=int, default=44_000_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--width", type=int, default=48)
    parser.add_argument("--depth", type=int, default=2)
    parser.add_argument("--attention", action=argparse.BooleanOptionalAction, default=False)
    parser.add_argument("--belief", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--peek", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--learning-rate", type=float, default=2e-3)
    parser.add_argument("--first-entropy", type=float, default=0.05)
    parser.add_argument("--last-entropy", type=float, default=0.0)
    parser.add_argument("--first-self-play", type=float, default=0.15, help="of its full share")
    parser.add_argument("--last-self-play", type=float, default=1.0)
    parser.add_argument("--duel-only", action="store_true", help="standard two-player games only")
    return parser


if __name__ == "__main__":
    arguments = options().parse_args()
    if arguments.out and arguments.out.exists():
        raise SystemExit(f"{arguments.out} already exists; choose another --out")
    if arguments.start_from and not (arguments.start_from / "curve.csv").is_file():
        raise SystemExit(f"{arguments.start_from} holds no earlier stage: it has no curve.csv")
    policy = train(arguments).network.as_policy("champion")
    print(evaluate(policy, "memory", games=20_000, seed=1))
