"""TorchRL: PPO through its PettingZoo wrapper, with one network for all four seats.

python training/torchrl_ppo.py
"""

import argparse
from typing import Any

import torch
from tensordict.nn import TensorDictModule
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value.functional import generalized_advantage_estimate

import gofish_env
from gofish_env.learn import RankSharedNetwork

STEPS_AN_UPDATE, EPOCHS, MINIBATCHES = 1000, 2, 4

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=8_000)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
torch.manual_seed(args.seed)
torch.set_num_threads(1)

game = gofish_env.env(num_players=4, reward="books")
seats = {"seats": game.possible_agents}
env = PettingZooWrapper(game, use_mask=True, group_map=seats, seed=args.seed)

network = RankSharedNetwork(game.rules, width=32)
body = TensorDictModule(network, [("observation", "observation")], ["logits", "state_value"])
actor = ProbabilisticActor(
    body,
    in_keys={"logits": "logits", "mask": "action_mask"},
    distribution_class=MaskedCategorical,
    return_log_prob=True,
)
critic = TensorDictModule(lambda seen: network(seen)[1][..., None], body.in_keys, ["state_value"])
ppo = ClipPPOLoss(actor, critic, entropy_coeff=0.02, normalize_advantage=True, functional=False)
optimizer = torch.optim.Adam(network.parameters(), lr=3e-3)


def play(step: Any) -> Any:
    actor(step["seats"])
    return step


updates = max(1, args.steps // STEPS_AN_UPDATE)
for _ in range(updates):
    with torch.no_grad():
        rollout = env.rollout(STEPS_AN_UPDATE, play, break_when_any_done=False, trust_policy=True)
        # Every seat has an observation and a reward at every ask, so each gets its own GAE.
        now, then = critic(rollout["seats"]), critic(rollout["next", "seats"])
        now["advantage"], now["value_target"] = generalized_advantage_estimate(
            *(1.0, 0.9, now["state_value"], then["state_value"]),
            *(then["reward"], then["done"], then["terminated"]),
            time_dim=0,
        )
    moves = now[now["mask"]]  # only the seat that was to move chose anything
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(moves)).chunk(MINIBATCHES):
            losses = ppo(moves[rows])
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimizer.step()

print(f"{updates * STEPS_AN_UPDATE:,} steps")
print(gofish_env.evaluate(network.as_policy(), "random", games=4000, seed=2026))
