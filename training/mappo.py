"""MAPPO at Literature: the built-in network plays, and a critic that sees every hand judges it.

python training/mappo.py
"""

import argparse
from typing import Any

import torch
from torch import Tensor, nn

import gofish_env
from gofish_env.learn import RankSharedNetwork, train


class Mappo(RankSharedNetwork):
    """The critic shares its weights over the cards of a set, and over the sets."""

    def __init__(self, rules: Any, **design: Any) -> None:
        super().__init__(rules, **design)
        self.card = nn.Sequential(nn.LazyLinear(16), nn.ReLU())
        self.set = nn.Sequential(nn.LazyLinear(32), nn.ReLU(), nn.Linear(32, 32), nn.ReLU())
        self.table = nn.Sequential(nn.LazyLinear(32), nn.ReLU(), nn.Linear(32, 1))
        self.set_value = nn.Linear(32, 1)

    def critic(self, state: Tensor) -> Tensor:
        facts = gofish_env.read_observation(state, self.rules or "literature", "state")
        # Who has been named for each card of the set that is being claimed.
        named = (facts["named"][:, :, None] * facts["claiming"][:, None, :, None]).flatten(2)
        by_card = [facts["hands"], facts["possible"], facts["shown"][:, None], named]
        cards = self.card(torch.cat(by_card, 1).mT.contiguous()).unflatten(1, (-1, 6)).mean(2)
        by_set = [facts["holds_one"], facts["in_play"][:, None], facts["claiming"][:, None]]
        sets = self.set(torch.cat([cards, torch.cat(by_set, 1).mT], 2))
        sets = sets * facts["in_play"][:, :, None]
        table = self.table(torch.cat([sets.mean(1), facts["scores"] / 4], 1))
        value: Tensor = table[:, 0] + self.set_value(sets).mean((1, 2))
        return value


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--curve-games", type=int, default=100)
    parser.add_argument("--out", help="a folder for the run")
    policy = train(network=Mappo, rules="literature", **vars(parser.parse_args()))
    print(gofish_env.evaluate(policy, "belief", games=1000, seed=2026))
