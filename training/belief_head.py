"""A belief head at Literature: the built-in network also learns which opponent has each card.

python training/belief_head.py
"""

import argparse
from typing import Any

from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

import gofish_env
from gofish_env.learn import Batch, RankSharedNetwork, ppo_loss, train

BELIEF_WEIGHT = 1.0


class WithBelief(RankSharedNetwork):
    """The head reads the policy's own embeddings, so its loss shapes those too."""

    def __init__(self, rules: Any, **design: Any) -> None:
        super().__init__(rules, **design)
        self.head = nn.LazyLinear(1 + self.design.layers()["ask"][1])

    def guess(self, activations: dict[str, Tensor]) -> Tensor:
        """[move, opponent, card] logits. An opponent and a set weigh the features of each ask."""
        weights = self.head(activations["ask_query"])  # [move, opponent, set, 1, channel]
        logits: Tensor = weights[..., 0] + (weights[..., 1:] * activations["ask"]).sum(-1)
        return logits.flatten(2)


def loss(network: WithBelief, batch: Batch) -> dict[str, Tensor]:
    logits, value, activations = network.with_activations(batch.observation, batch.action_mask)
    opponents_hands = batch.hidden_hands[:, 1::2]
    belief = binary_cross_entropy_with_logits(network.guess(activations), opponents_hands)
    return {"ppo": ppo_loss(logits, value, batch), "belief": BELIEF_WEIGHT * belief}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--curve-games", type=int, default=100)
    parser.add_argument("--out", help="a folder for the run")
    policy = train(network=WithBelief, loss=loss, rules="literature", **vars(parser.parse_args()))
    print(gofish_env.evaluate(policy, "belief", games=1000, seed=2026))
