"""TorchRL: its multi-agent PPO fine-tunes a team of Literature, with a critic of every hand.

python training/torchrl_mappo.py
"""

import argparse

import torch
from tensordict.nn import TensorDictModule
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives.multiagent import MAPPOLoss
from torchrl.objectives.value.functional import generalized_advantage_estimate

import gofish_env
from gofish_env.learn import RankSharedNetwork

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=5000)
updates = max(1, parser.parse_args().steps // 500)
torch.manual_seed(0)
torch.set_num_threads(1)

game = gofish_env.parallel_env(
    6, "literature", opponents="belief", observation="summary", reward="sets"
)
team = {"team": game.possible_agents}
env = PettingZooWrapper(game, use_mask=True, return_state=True, group_map=team, seed=0)

# One game at a time is too slow to learn Literature from nothing, so it starts from a bot.
network = RankSharedNetwork.load("novice", rules="literature")
body = TensorDictModule(network, [("observation", "observation")], ["logits", "_"])
inputs = {"logits": "logits", "mask": "action_mask"}
actor = ProbabilisticActor(body, inputs, distribution_class=MaskedCategorical, return_log_prob=True)
critic = TensorDictModule(MLP(game.state_space.shape[0], 1, 2, 64), ["state"], ["state_value"])
mappo = MAPPOLoss(actor, critic, normalize_advantage_exclude_dims=(), functional=False)
groups = [{"params": actor.parameters(), "lr": 5e-5}, {"params": critic.parameters()}]
optimizer = torch.optim.Adam(groups, lr=1e-3)

for _ in range(updates):
    with torch.no_grad():
        policy = lambda step: step.set("team", actor(step["team"]))  # noqa: E731
        steps = env.rollout(500, policy, break_when_any_done=False, trust_policy=True)
        now, then = critic(steps.select("state")), critic(steps["next"])
        # The team shares one reward, and only the mover chose anything in a step.
        moves = steps["team"][steps["team", "info", "to_move"].bool()].update(now)
        moves["advantage"], moves["value_target"] = generalized_advantage_estimate(
            *(1.0, 0.9, now["state_value"], then["state_value"]),
            *(then["team", "reward"][:, 0], then["done"], then["terminated"]),
        )
    for rows in torch.cat([torch.randperm(500) for _ in range(2)]).split(125):
        losses = mappo(moves[rows])
        optimizer.zero_grad()
        (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
        optimizer.step()

print(f"{updates * 500:,} steps")
print(gofish_env.evaluate(network, "belief", games=1000, seed=2026))
