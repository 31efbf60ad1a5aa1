"""RLlib: multi-agent PPO on the AEC environment, with one network for all four seats.

    python training/rllib_multi_agent.py                      # starts a cluster on loopback
    python training/rllib_multi_agent.py --address HOST:PORT  # joins a real one

RLlib pins an older Gymnasium, so give it an environment of its own: `make .venv-rllib/ready`.
"""

import argparse
from typing import Any

import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune.registry import register_env

import gofish_env
from gofish_env.learn import RankSharedNetwork

RULES = gofish_env.Rules(num_players=4)
STEPS_AN_UPDATE = 2000


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    """Reads PettingZoo's own keys, so the environment needs no wrapper to rename them."""

    def setup(self) -> None:
        self.network = RankSharedNetwork(RULES, width=32)

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Any]:
        seen = batch[Columns.OBS]
        logits, _ = self.network(seen["observation"])
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(seen["action_mask"] == 0, -1e9)}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> Any:
        return self.network(batch[Columns.OBS]["observation"])[1]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--address", default="local")
parser.add_argument("--runners", type=int, default=2)
parser.add_argument("--steps", type=int, default=16_000)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
torch.set_num_threads(1)

config = (
    PPOConfig()
    .environment("gofish")
    .env_runners(
        num_env_runners=args.runners, num_envs_per_env_runner=8, batch_mode="complete_episodes"
    )
    .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
    .rl_module(rl_module_spec=RLModuleSpec(module_class=MaskedModule))
    .training(
        train_batch_size_per_learner=STEPS_AN_UPDATE,
        minibatch_size=250,
        num_epochs=2,
        lr=3e-3,
        gamma=1.0,
        lambda_=0.8,
        entropy_coeff=0.02,
    )
    .debugging(seed=args.seed)
)

with gofish_env.ray_cluster(args.address, num_cpus=args.runners + 1):
    register_env("gofish", lambda _: PettingZooEnv(gofish_env.env(rules=RULES, reward="books")))
    algorithm, steps = config.build_algo(), 0
    while steps < args.steps:
        steps = int(algorithm.train()["env_runners"]["num_env_steps_sampled_lifetime"])
    policy = algorithm.get_module("shared").network.as_policy()
    algorithm.stop()

print(f"{steps:,} steps")
print(gofish_env.evaluate(policy, "random", games=4000, seed=2026))
