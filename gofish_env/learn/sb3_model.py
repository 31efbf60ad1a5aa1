"""Any Stable-Baselines3 model as a policy."""

import inspect
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from sb3_contrib.ars.policies import ARSPolicy
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.utils import ConstantSchedule

from gofish_env.engine.rules import BaseRules, describe_rules, first_version
from gofish_env.errors import PolicyError
from gofish_env.jit.records import Array
from gofish_env.learn.network import is_hooked
from gofish_env.learn.sb3_policy import RankSharedPolicy
from gofish_env.learn.sb3_statistics import WRAPPED, Statistics, statistics_for
from gofish_env.learn.spaces import Origin, recognise, recorded_rules
from gofish_env.nets.runner import Network, spaces_of
from gofish_env.policies.turns import Turns

_KNOWN_CODE = ("torch.nn.", "stable_baselines3.", "sb3_contrib.", "gofish_env.")
# A model keeps its last distribution, and gives the same object to every caller.
_ONE_AT_A_TIME = threading.Lock()


class SB3Model(Network):
    """`rules` are those that it was trained on, or None if nothing records them."""

    def __init__(
        self,
        module: Any,
        name: str,
        origin: Origin,
        statistics: list[Statistics],
        rules: BaseRules | None,
    ) -> None:
        self.module, self.name, self.origin, self.statistics = module, name, origin, statistics
        self.encoding, self.training_rules = origin.encoding, rules
        self.learned_with_mask = "action_masks" in inspect.signature(module.predict).parameters
        if not self.learned_with_mask:
            self.settings = {"mask": "trained without one; applied unless on_illegal is random"}
        if not isinstance(module, RankSharedPolicy):
            self.tie = 0.0  # It shares no weights between ranks, so its best action is its own.
        if hasattr(module, "lstm_actor"):
            self.memory_size = 2 * module.lstm_actor.num_layers * module.lstm_actor.hidden_size
        if not hasattr(module, "get_distribution"):
            self.action_selection = "argmax"  # Q-values are not logits.

    @property
    def restrictions(self) -> Mapping[str, Any]:
        """With no rules on record, the bounds of its observations may still show a limit."""
        example = self.origin.example
        if self.training_rules or self.origin.fits(first_version(example)):
            return super().restrictions
        return {"max_idle_asks": example.restrictions()["max_idle_asks"]}

    def check_rules(self, rules: BaseRules) -> None:
        if own := self.training_rules:  # Other rules of the same size bring the usual warning.
            if spaces_of(self.encoding, rules) != spaces_of(self.encoding, own):
                raise PolicyError(
                    f"{self.name} was made for {describe_rules(own)}, and cannot play "
                    f"{describe_rules(rules)}, which has other observations or actions"
                )
        elif not self.origin.fits(rules.restricted(self.restrictions)):
            raise PolicyError(
                f"{self.name} was not made for {describe_rules(rules)}. This model does not "
                "record its rules, so give those that it was trained on; its spaces fit "
                f"{describe_rules(self.origin.example)!r}, among others"
            )

    def fingerprint(self) -> object:
        module = self.module
        if not all(_is_known_code(part) for part in module.modules()):
            return None
        facts = [weights.cpu().numpy() for weights in module.state_dict().values()]
        facts += [each.fingerprint() for each in self.statistics]
        # Only what differs from the default is added, so that stored pairings keep their keys.
        default = inspect.signature(type(module)).parameters.get("activation_fn")
        if default and module.activation_fn is not default.default:
            facts.append(repr(module))
        if self.encoding not in ("tracked", "recent"):
            facts.append(self.encoding)
        return facts

    @torch.no_grad()
    def logits(self, turns: Turns) -> Array:
        module = self.module
        module.set_training_mode(False)
        seen = turns.observation
        for each in self.statistics:
            seen = each.normalise(seen)
        observations = torch.tensor(seen, device=module.device)
        with _ONE_AT_A_TIME:
            if self.memory_size:
                scores = self._recurrent_logits(observations, turns)
            elif hasattr(module, "get_distribution"):
                scores = module.get_distribution(observations).distribution.logits
            elif hasattr(module, "quantile_net"):
                scores = module.quantile_net(observations).mean(1)
            elif hasattr(module, "q_net"):
                scores = module.q_net(observations)
            else:  # ARS
                scores = module.action_net(module.features_extractor(observations))
        logits: Array = scores.cpu().numpy()
        return logits

    def _recurrent_logits(self, observations: torch.Tensor, turns: Turns) -> Any:
        shape = (len(turns), 2, self.module.lstm_actor.num_layers, -1)
        memory = observations.new_tensor(turns.memory).reshape(shape).permute(1, 2, 0, 3)
        starts = observations.new_tensor(turns.first)
        asks, state = self.module.get_distribution(observations, tuple(memory.contiguous()), starts)
        turns.memory = torch.stack(state).permute(2, 0, 1, 3).flatten(1).cpu().numpy()
        return asks.distribution.logits


def _is_known_code(part: torch.nn.Module) -> bool:
    """Whether a layer's class is a library's, with no hook and no method replaced."""
    own, kind = vars(part), type(part)
    patched = any(inspect.isfunction(getattr(kind, name, None)) for name in own)
    return kind.__module__.startswith(_KNOWN_CODE) and not is_hooked(part) and not patched


def load_sb3_model(model: Any, name: str, vec_normalize: object = None) -> SB3Model:
    """From a live model, or from the path of a saved one, which is a pickle and can run code."""
    path = model if isinstance(model, Path) else None
    module, data = _read(path, name) if path else (model.policy, vars(model))
    origin = recognise(module.observation_space, module.action_space)
    if origin is None:
        raise ValueError(f"{name} {WRAPPED}")
    data = {**data, "observation_space": module.observation_space}
    stated = module.network.rules if isinstance(module, RankSharedPolicy) else None
    sources = _rules_of(data.get("env")), recorded_rules(module.observation_space), stated
    known = (rules for rules in sources if rules and origin.fits(rules))
    statistics = statistics_for(data, name, vec_normalize, path)
    return SB3Model(module, name, origin, statistics, next(known, None))


def _rules_of(env: Any) -> BaseRules | None:
    """The rules of a live model's environment, which say more than its spaces do."""
    inner: Any = getattr(env, "unwrapped", None)
    games = [each.unwrapped for each in inner.envs] if hasattr(inner, "envs") else [inner]
    first, *others = (getattr(each, "rules", None) for each in games)
    return first if isinstance(first, BaseRules) and all(x == first for x in others) else None


def _read(path: Path, name: str) -> tuple[Any, Mapping[str, Any]]:
    try:
        data: Any
        data, parameters, _ = load_from_zip_file(path, device="cpu")
        spaces = data["observation_space"], data["action_space"]
        is_ars = issubclass(data["policy_class"], ARSPolicy)
        schedule = [] if is_ars else [ConstantSchedule(0.0)]
        module = data["policy_class"](*spaces, *schedule, **data["policy_kwargs"])
        module.load_state_dict(parameters["policy"])
    except Exception as error:
        raise ValueError(f"cannot read {name} as a Stable-Baselines3 model: {error}") from error
    return module, data
