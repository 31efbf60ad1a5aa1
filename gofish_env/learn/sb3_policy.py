"""The rank-shared network as a policy class for MaskablePPO, and as a `model.zip`."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from gofish_env.checks import one_of
from gofish_env.engine.encoding import encoding_of
from gofish_env.engine.rules import RulesLike, describe_rules, first_version, game_of, resolve_rules
from gofish_env.learn.config import SIZES, Config
from gofish_env.learn.network import RankSharedNetwork
from gofish_env.learn.spaces import recognise, recorded_rules
from gofish_env.learn.vec_env import make_vec_env
from gofish_env.nets.runner import SavedNetwork
from gofish_env.storage.files import replacing

# SB3's options that shape its own network, with the values that mean "left alone".
_NOT_OURS: dict[str, tuple[object, ...]] = {
    "net_arch": (None, {"pi": [64, 64], "vf": [64, 64]}),
    "activation_fn": (nn.Tanh,),
    "ortho_init": (True,),
    "features_extractor_class": (FlattenExtractor,),
}


class RankSharedPolicy(MaskableActorCriticPolicy):
    """The rank-shared network as a policy class for sb3-contrib's `MaskablePPO`.

    Give the class to the algorithm, and any arguments in its `policy_kwargs`.

    Args:
        observation_space: Given by the algorithm.
        action_space: Given by the algorithm.
        lr_schedule: Given by the algorithm.
        rules: The environment's rules. They are needed only if a wrapper has replaced its
            observation space.
        design: `width`, `depth`, `attention` or `belief`, as for `RankSharedNetwork`.
        **options: Options of `MaskableActorCriticPolicy`, such as `optimizer_class`. Those that
            shape SB3's own network, such as `net_arch`, bring a warning: use `design`.

    Raises:
        ValueError: If the observation space does not fit the rules.
    """

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Space[Any],
        lr_schedule: Schedule,
        rules: RulesLike | None = None,
        design: dict[str, Any] | None = None,
        **options: Any,
    ) -> None:
        self._rules = resolve_rules(rules or recorded_rules(observation_space) or "standard")
        self._design = design or {}
        for name in self._design:
            one_of("key of design", name, SIZES)
        if "use_sde" in options:
            raise TypeError("RankSharedPolicy needs masks: use it with sb3-contrib's MaskablePPO")
        for name, defaults in _NOT_OURS.items():
            if options.get(name, defaults[0]) not in defaults:
                warnings.warn(
                    f"{name} does not shape RankSharedPolicy's network, so leave it out; set "
                    "its size with policy_kwargs={'design': {'width': 64, 'depth': 2}}",
                    stacklevel=2,
                )
        super().__init__(observation_space, action_space, lr_schedule, **options)

    @property
    def network(self) -> RankSharedNetwork:
        """The network that is being trained."""
        network: Any = self.mlp_extractor.network
        return network  # type: ignore[no-any-return]

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *args: Any) -> None:
        """Literature's weights from release 0.3 have no `idle_penalty`, and keep the penalty."""
        if game_of(self._rules) == "literature":
            penalty = bool(state_dict.setdefault(prefix + "idle_penalty", torch.tensor(True)))
            self.network.design = replace(self.network.design, idle_penalty=penalty)
        super()._load_from_state_dict(state_dict, prefix, *args)

    def _build(self, lr_schedule: Schedule) -> None:
        encoding = self._encoding()
        network = RankSharedNetwork(self._rules, observation=encoding, **self._design)
        if game_of(self._rules) == "literature":
            self.register_buffer("idle_penalty", torch.tensor(False))
        # The network ends in logits and a value. SB3's dense heads would break its symmetry.
        heads: Any = (_Heads(network), nn.Identity(), nn.Identity())
        self.mlp_extractor, self.action_net, self.value_net = heads
        settings = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    def _encoding(self) -> str:
        way_out = "pass policy_kwargs={'rules': env.rules}, and do not wrap the observations"
        origin = recognise(self.observation_space, self.action_space)
        for rules in self._rules, first_version(self._rules):  # A -v0 environment plays the second.
            if origin and origin.fits(rules):
                self._rules = rules
                return origin.encoding
        try:
            encoding = encoding_of(self.observation_space.shape, self._rules)
        except ValueError as error:
            raise ValueError(f"{error}; {way_out}") from None
        # Not an error, because a model that was saved like this must load, and play as it learned.
        warnings.warn(
            f"RankSharedPolicy reads observations as {describe_rules(self._rules)}, but this "
            f"environment's have other bounds; {way_out}",
            stacklevel=2,
        )
        return origin.encoding if origin else encoding

    def _get_constructor_parameters(self) -> dict[str, Any]:
        ours = {"rules": self._rules, "design": self._design}
        return super()._get_constructor_parameters() | ours


class _Heads(nn.Module):
    """The network, behind the methods of SB3's MlpExtractor."""

    def __init__(self, network: RankSharedNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        logits, values = self.network(observation)
        return logits, values[:, None]

    def forward_actor(self, observation: Tensor) -> Tensor:
        return self.forward(observation)[0]

    def forward_critic(self, observation: Tensor) -> Tensor:
        return self.forward(observation)[1]


def save_sb3_model(path: Path, network: SavedNetwork, config: Config, steps: int) -> None:
    """It is made for the run's first table, with settings that suit a network that is trained."""
    envs = make_vec_env(32, rules=config.rules, opponents="random", observation=network.encoding)
    sizes = {name: getattr(network.design, name) for name in SIZES}
    with torch.random.fork_rng(devices=[]):
        model: Any = MaskablePPO(
            RankSharedPolicy,
            envs,
            n_steps=32,
            batch_size=1024,
            n_epochs=1,
            gamma=config.discount,
            gae_lambda=config.gae_lambda,
            vf_coef=config.value_weight,
            policy_kwargs={"rules": config.rules, "design": sizes},
            device="cpu",
        )
    weights = {name: torch.tensor(array) for name, array in network.weights.items()}
    model.policy.network.layers.load_state_dict(weights)
    if network.design.idle_penalty:
        model.policy.idle_penalty.fill_(True)
    model.num_timesteps = steps
    with replacing(path) as file:
        model.save(file)
