"""Any Stable-Baselines3 model as a policy, masked whether or not it trained with a mask."""

from pathlib import Path
from typing import Any

import torch
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.utils import ConstantSchedule

from gofish_env.errors import PolicyError
from gofish_env.game.rules import Rules
from gofish_env.game.state import Array
from gofish_env.learn.sb3_policy import RankSharedPolicy
from gofish_env.nets.runner import Network
from gofish_env.observations.registry import encoding_of
from gofish_env.policies.turns import Turns


class SB3Model(Network):
    def __init__(self, module: Any, name: str) -> None:
        self.module, self.name = module, name
        if isinstance(module, RankSharedPolicy):
            self.training_rules = module.network.rules
        if hasattr(module, "lstm_actor"):
            self.memory_size = 2 * module.lstm_actor.num_layers * module.lstm_actor.hidden_size
        if not hasattr(module, "get_distribution"):
            self.action_selection = "argmax"  # Q-values are not logits.

    def check_rules(self, rules: Rules) -> None:
        try:
            self.encoding = encoding_of(self.module.observation_space.shape, rules)
        except ValueError as error:
            raise PolicyError(f"{self.name} was made for another table: {error}") from None

    def fingerprint(self) -> object:
        return [weights.cpu().numpy() for weights in self.module.state_dict().values()]

    @torch.no_grad()
    def logits(self, turns: Turns) -> Array:
        module = self.module
        module.set_training_mode(False)
        observations = torch.tensor(turns.observation, device=module.device)
        if self.memory_size:
            scores = self._recurrent_logits(observations, turns)
        elif hasattr(module, "get_distribution"):
            scores = module.get_distribution(observations).distribution.logits
        elif hasattr(module, "quantile_net"):
            scores = module.quantile_net(observations).mean(1)
        else:
            scores = module.q_net(observations)
        logits: Array = scores.cpu().numpy()
        return logits

    def _recurrent_logits(self, observations: torch.Tensor, turns: Turns) -> Any:
        shape = (len(turns), 2, self.module.lstm_actor.num_layers, -1)
        memory = observations.new_tensor(turns.memory).reshape(shape).permute(1, 2, 0, 3)
        starts = observations.new_tensor(turns.first)
        asks, state = self.module.get_distribution(observations, tuple(memory.contiguous()), starts)
        turns.memory = torch.stack(state).permute(2, 0, 1, 3).flatten(1).cpu().numpy()
        return asks.distribution.logits


def load_sb3_model(model: Any, name: str) -> SB3Model:
    """From a live model, or from the path of a saved one, which is a pickle and can run code."""
    if not isinstance(model, Path):
        return SB3Model(model.policy, name)
    try:
        data: Any
        data, parameters, _ = load_from_zip_file(model, device="cpu")
        spaces = data["observation_space"], data["action_space"]
        module = data["policy_class"](*spaces, ConstantSchedule(0.0), **data["policy_kwargs"])
        module.load_state_dict(parameters["policy"])
    except Exception as error:
        raise ValueError(f"cannot read {name} as a Stable-Baselines3 model: {error}") from error
    return SB3Model(module, name)
