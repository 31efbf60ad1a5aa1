"""A trained network as a `model.zip` that MaskablePPO can load and train on."""

from pathlib import Path

import torch
from sb3_contrib import MaskablePPO

from gofish_env.core.files import replacing
from gofish_env.learn.config import Config
from gofish_env.learn.sb3_policy import RankSharedPolicy
from gofish_env.learn.vec_env import make_vec_env
from gofish_env.nets.runner import SavedNetwork

GAMES, HORIZON = 32, 32


def save_sb3_model(path: Path, network: SavedNetwork, config: Config, steps: int) -> None:
    """It is made for the run's first table, with settings that suit a network that is trained."""
    rules, design = config.tables[0].rules, dict(vars(network.design))
    envs = make_vec_env(GAMES, rules=rules, opponents="random", observation=design.pop("encoding"))
    with torch.random.fork_rng(devices=[]):
        model = MaskablePPO(
            RankSharedPolicy,
            envs,
            n_steps=HORIZON,
            batch_size=GAMES * HORIZON,
            n_epochs=1,
            gamma=1.0,
            gae_lambda=config.gae_lambda,
            vf_coef=1.0,
            policy_kwargs={"rules": rules, "design": design},
            device="cpu",
        )
    assert isinstance(model.policy, RankSharedPolicy)
    weights = {name: torch.tensor(array) for name, array in network.weights.items()}
    model.policy.network.layers.load_state_dict(weights)
    model.num_timesteps = steps
    with replacing(path) as file:
        model.save(file)  # type: ignore[arg-type]
