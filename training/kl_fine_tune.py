"""Fine-tune Go Fish's champion against `memory`, with a KL penalty that keeps it near its start.

python training/kl_fine_tune.py
"""

import argparse

import torch
from torch import Tensor

import gofish_env
from gofish_env.learn import Batch, RankSharedNetwork, ppo_loss, train

START, KL_WEIGHT = "champion-v1", 0.02
reference = RankSharedNetwork.load(START, rules="standard")


def loss(network: RankSharedNetwork, batch: Batch) -> dict[str, Tensor]:
    logits, value = network(batch.observation, batch.action_mask)
    with torch.no_grad():
        reference_logits, _ = reference(batch.observation, batch.action_mask)
    # Given the mask, both networks put -1e9 on illegal actions, so those add nothing.
    log_probs, reference_log_probs = logits.log_softmax(1), reference_logits.log_softmax(1)
    kl = (log_probs.exp() * (log_probs - reference_log_probs)).sum(1).mean()
    batch.log["kl_to_start"] = kl
    return {"ppo": ppo_loss(logits, value, batch), "kl": KL_WEIGHT * kl}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=500_000)
    parser.add_argument("--out", help="a folder for the run")
    policy = train(start_from=START, loss=loss, opponents="memory", **vars(parser.parse_args()))
    for opponents in "memory", START:
        print(gofish_env.evaluate(policy, opponents, games=4000, seed=2026))
