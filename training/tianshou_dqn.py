"""Tianshou: DQN through its PettingZoo wrapper, with one network for all four seats.

python training/tianshou_dqn.py
"""

import argparse
from typing import Any

import numpy as np
import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.trainer import OffPolicyTrainerParams

import gofish_env
from gofish_env.learn import RankSharedNetwork

RULES = gofish_env.Rules(num_players=4)
ENVS = 32


class QNetwork(torch.nn.Module):
    """A duelling head. Tianshou's DQN applies the mask itself."""

    def __init__(self) -> None:
        super().__init__()
        self.network = RankSharedNetwork(RULES, width=32)

    def forward(self, observation: Any, state: Any = None, info: Any = None) -> tuple[Any, Any]:
        advantages, value = self.network(torch.as_tensor(observation))
        return value[:, None] + advantages, state


def make_env() -> Any:
    return PettingZooEnv(gofish_env.env(rules=RULES, reward="books"))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=32_000)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
np.random.seed(args.seed)  # noqa: NPY002 (Tianshou explores with the global generator)
torch.manual_seed(args.seed)
torch.set_num_threads(1)

model, env = QNetwork(), make_env()
dqn = DQN(
    policy=DiscreteQLearningPolicy(model=model, action_space=env.action_space, eps_training=0.3),
    optim=AdamOptimizerFactory(lr=2e-3),
    # Tianshou bootstraps from whoever moves n asks later, which is seldom the same seat.
    # A long horizon under a steep discount leaves that term next to no weight.
    gamma=0.75,
    n_step_return_horizon=16,
)
table = MultiAgentOffPolicyAlgorithm(algorithms=[dqn] * RULES.num_players, env=env)
envs = DummyVectorEnv([make_env] * ENVS)
envs.seed(args.seed * ENVS)
collector = Collector(table, envs, VectorReplayBuffer(50_000, ENVS), exploration_noise=True)
table.run_training(
    OffPolicyTrainerParams(
        training_collector=collector,
        max_epochs=1,
        epoch_num_steps=args.steps,
        collection_step_num_env_steps=20 * ENVS,
        batch_size=512,
        update_step_num_gradient_steps_per_sample=1 / 160,
        show_progress=False,
        verbose=False,
    )
)

print(f"{collector.collect_step:,} steps")
greedy = gofish_env.load_policy(model.network.as_policy(), argmax=True)
print(gofish_env.evaluate(greedy, "random", games=4000, seed=2026))
