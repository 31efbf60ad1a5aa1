"""MaskablePPO, with the settings that suit this game."""

from collections.abc import Callable

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import LinearSchedule

from gofish_env.envs.config import VectorOptions
from gofish_env.game.rules import Rules
from gofish_env.learn.network import RankSharedNetwork
from gofish_env.learn.sb3_policy import RankSharedPolicy
from gofish_env.learn.vec_env import make_vec_env
from gofish_env.policies.loading import Opponents

GAMES, HORIZON, MINIBATCHES = 512, 32, 16
LEARNING_RATE = 4e-3
REWARD = {"win": 0.5, "books": 0.1}
DESIGN = {"width": 32}
# It falls to zero. With less, the policy settles on taking every sure hit before it finds better.
ENTROPY_BONUS = 0.11


class Trainer:
    """`steps` is rounded down to whole rollouts. `done` is how many an earlier sitting played."""

    def __init__(
        self,
        rules: Rules,
        opponents: Opponents,
        steps: int,
        seed: int,
        observation: str = "tracked",
        done: int = 0,
    ) -> None:
        games = min(GAMES, steps // HORIZON)
        rollouts = steps // (games * HORIZON)
        self.steps = rollouts * games * HORIZON
        options: VectorOptions = {
            "rules": rules,
            "opponents": opponents,
            "observation": observation,
            "reward": REWARD,
        }
        # Networks this small gain nothing from more threads, and one thread repeats exactly.
        torch.set_num_threads(1)
        self.model = MaskablePPO(
            RankSharedPolicy,
            make_vec_env(games, None, **options),
            learning_rate=LinearSchedule(LEARNING_RATE, LEARNING_RATE / rollouts, 1.0),
            n_steps=HORIZON,
            batch_size=games * HORIZON // MINIBATCHES,
            n_epochs=1,
            gamma=1.0,
            gae_lambda=0.5,
            vf_coef=1.0,
            policy_kwargs={"rules": rules, "design": DESIGN},
            # SB3 seeds game i with seed + i, so neighbouring seeds would share their deals.
            seed=int(np.random.SeedSequence([seed, done]).generate_state(1)[0]),
            device="cpu",
        )
        self.model.num_timesteps = done

    @property
    def network(self) -> RankSharedNetwork:
        assert isinstance(self.model.policy, RankSharedPolicy)
        return self.model.policy.network

    def learn(self, between_updates: Callable[[int], object]) -> None:
        """Train to the end, calling back with the steps so far whenever the model is at rest."""

        def at_rest(done: int) -> None:
            self.model.ent_coef = ENTROPY_BONUS * (1 - done / self.steps)
            between_updates(done)

        left = self.steps - self.model.num_timesteps
        if left > 0:
            self.model.learn(left, _AtRest(at_rest), reset_num_timesteps=False)


class _AtRest(BaseCallback):
    def __init__(self, call: Callable[[int], object]) -> None:
        super().__init__()
        self.call = call

    def _on_step(self) -> bool:
        return True

    def _on_rollout_start(self) -> None:
        self.call(self.model.num_timesteps)

    _on_training_end = _on_rollout_start
