"""Literature's learned belief, fitted to the true hands in the games of several kinds of player.

python training/literature_belief.py --out belief.npz
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

import gofish_env

GAMES_AT_ONCE, STEPS_APART, BATCH_SIZE, EPOCHS = 256, 5, 256, 5


class Positions(NamedTuple):
    """Each starts with the axes [position, other seat]."""

    clues: Tensor  # [..., set, clue]
    card_classes: Tensor  # [..., card], as are the next two
    chances: Tensor  # These two are 0 for a card that is located.
    hands: Tensor
    room: Tensor  # [..., 1] each hand's cards that are not located


class Table(NamedTuple):
    """Each seat draws a policy of its side. The positions are those that ours[0] is to move in."""

    rules: str
    ours: list[str]
    theirs: list[str]
    share: float


def tables(team: str, others: list[str]) -> list[Table]:
    """No bot here is held out."""
    mixed = [team, "belief"]
    return [
        Table("literature", [team], [team], 0.22),
        Table("literature", [team], ["belief"], 0.2),
        Table("literature", [team], ["champion-v0"], 0.14),
        Table("literature", [team], ["memory"], 0.03),
        Table("literature", [team, "belief", "belief"], ["belief"], 0.08),
        *(Table("literature", [team, team, each], [each], 0.16 / len(others)) for each in others),
        Table("literature,num_players=4", [team], mixed, 0.05),
        Table("literature,num_players=8", [team], mixed, 0.05),
        Table("club", [team], mixed, 0.07),
    ]


def positions_at(table: Table, count: int, seed: int) -> Positions:
    rules, ours, theirs, _ = table
    batch = gofish_env.GameBatch(rules, GAMES_AT_ONCE, seed, observation="clues", keep_games=True)
    step, rows, named = batch.reset(), np.arange(GAMES_AT_ONCE), {*ours, *theirs}
    sides, random = [ours, theirs] * (batch.rules.num_players // 2), np.random.default_rng(seed)
    seating = np.transpose([random.choice(side, len(rows)) for side in sides])
    parts: list[list[Tensor]] = []
    while sum(len(part[0]) for part in parts) < count:
        for _ in range(STEPS_APART):
            movers = [seating[rows, step.seat] == policy for policy in named]
            step = batch.step(np.select(movers, [batch.choose(each) for each in named]))
        seen = gofish_env.read_observation(step.observation, rules, "clues")
        # In a claim, the chances take the holders named so far as true.
        kept = ~seen["claiming"].any(1) & (seen["located"].sum(1) < 6 * seen["in_play"].sum(1))
        kept &= seating[rows, step.seat] == ours[0]
        chances = seen["chances"] * (1 - seen["located"][:, None])
        hands = batch.hidden_hands() * (1 - seen["located"][:, None])
        fields = seen["clues"], seen["card_classes"], chances, hands, hands.sum(2, keepdims=True)
        parts.append([torch.tensor(each[kept, 1:]).half() for each in fields])
    return Positions(*map(torch.cat, zip(*parts, strict=True)))


class Belief(nn.Module):
    def __init__(self, num_clues: int, width: int = 32, card_classes: int = 8) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(num_clues, width), nn.Linear(width, width)
        self.from_set, self.from_seat = nn.Linear(2 * width, width), nn.Linear(width, width)
        self.last = nn.Linear(width, card_classes)
        for layer in self.from_set, self.from_seat, self.last:
            nn.init.zeros_(layer.weight)

    def forward(self, clues: Tensor, card_classes: Tensor, chances: Tensor, room: Tensor) -> Tensor:
        """[position, other seat, card] probabilities, which are 0 for a card that is located."""
        is_unsure = chances.unflatten(2, (-1, 6)).sum(3, keepdim=True) > 0
        first = self.first(clues).relu() * is_unsure  # [position, other seat, set, channel]
        teams = [first[:, start::2].sum(1, keepdim=True) for start in (0, 1)]
        context = self.from_set(torch.cat(teams, 3)) + self.from_seat(first.sum(2, keepdim=True))
        by_class = self.last((self.second(first) + context).relu())
        log_factors = by_class.gather(3, card_classes.long().unflatten(2, (-1, 6))).flatten(2)
        beliefs = _normalised(chances * log_factors.exp(), 1)
        for _ in range(4):  # Fit the hand sizes.
            beliefs = _normalised(_normalised(beliefs, 2) * room, 1)
        return beliefs


def _normalised(weights: Tensor, axis: int) -> Tensor:
    return weights / (weights.sum(axis, keepdim=True) + 1e-9)


def log_loss(belief: Belief, positions: Positions) -> Tensor:
    """For each card that is not located."""
    clues, card_classes, chances, hands, room = (each.float() for each in positions)
    beliefs: Tensor = belief(clues, card_classes, chances, room)
    return -(hands * (beliefs + 1e-6).log()).sum() / hands.sum()


def collect(team: str, others: list[str], count: int, seed: int) -> list[Positions]:
    return [
        positions_at(table, max(round(count * table.share), 1), table_seed)
        for table_seed, table in enumerate(tables(team, others), 100 * seed)
    ]


def fit(collected: list[Positions], seed: int) -> Belief:
    torch.manual_seed(seed)
    batches = [
        (positions, rows)
        for positions in collected * EPOCHS
        for rows in torch.randperm(len(positions.hands)).split(BATCH_SIZE)
    ]
    belief = Belief(collected[0].clues.shape[-1])
    optimizer = torch.optim.AdamW(belief.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1e-2, len(batches), pct_start=0.05)
    for number in torch.randperm(len(batches)).tolist():
        positions, rows = batches[number]
        optimizer.zero_grad()
        log_loss(belief, Positions(*(each[rows] for each in positions))).backward()
        nn.utils.clip_grad_norm_(belief.parameters(), 0.3)
        optimizer.step()
        schedule.step()
    return belief


def save(belief: Belief, path: Path) -> None:
    """As the package reads it: each layer by [input, output], with its bias as one more row."""
    layers = {
        name: torch.cat([layer.weight.T, layer.bias[None]]).detach().numpy()
        for name, layer in belief.named_children()
        if isinstance(layer, nn.Linear)
    }
    with path.open("xb") as file:
        np.savez(file, allow_pickle=False, **layers)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="a new .npz file")
    parser.add_argument("--team", default="champion-v1", help="the policy to learn most from")
    parser.add_argument("--others", nargs="+", default=["adept"], help="policies with other ways")
    parser.add_argument("--positions", type=int, default=300_000)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    collected = collect(given.team, given.others, given.positions, given.seed)
    save(fit(collected, given.seed), given.out)
