"""From a run's settings to its learner, with the weights that it starts from."""

import inspect
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from torch import nn

from gofish_env.checks import brief, one_of
from gofish_env.engine.encoding import bounds_of, find_encoding, state_layout
from gofish_env.jit.records import Array
from gofish_env.learn.built_in import BuiltInLearner, take_layers
from gofish_env.learn.config import EXAMPLES, SIZES, Config, design_of
from gofish_env.learn.examples import GRU, MLP, Transformer
from gofish_env.learn.faults import blaming
from gofish_env.learn.learner import Learner
from gofish_env.learn.network import RankSharedNetwork, initialise
from gofish_env.learn.settings import Objects, load_code


def make_learner(
    config: Config, objects: Objects, start: Path | str | None, seed: int, device: str
) -> Learner:
    """`seed` gives the built-in network's first weights. A module draws from torch's generator."""
    from_weights = bool(config.network) and isinstance(start, Path) and start.suffix == ".pt"
    if config.network is None:
        module: nn.Module = _built_in(config, seed)
    else:
        module = _own_module(config, objects, starts_built_in=bool(start) and not from_weights)
    if start and not from_weights:
        assert isinstance(module, RankSharedNetwork)
        take_layers(module, start, config.rules)
    loss = load_code("loss", config, objects)
    learner: Learner
    if isinstance(module, RankSharedNetwork) and module.plays_as_built_in:
        learner = BuiltInLearner(module, config, loss, device)
    else:
        learner = Learner(module, config, loss, device)
    if start and from_weights:
        try:
            learner.restore(torch.load(start, "cpu", weights_only=True))
        except Exception as error:
            reason = " ".join(str(error).split())[:300]
            raise ValueError(f"{start} has no weights for this network: {reason}") from None
    return learner


def _built_in(config: Config, seed: int) -> RankSharedNetwork:
    sizes = {name: getattr(config, name) for name in SIZES}
    network = RankSharedNetwork(config.rules, observation=config.observation, **sizes)
    network.design = design_of(config)  # That of an old run has its idle penalty.
    initialise(dict(network.layers.named_parameters()), torch.Generator().manual_seed(seed))
    return network


def _own_module(config: Config, objects: Objects, starts_built_in: bool) -> nn.Module:
    make, sizes = _constructor(config, objects), {name: getattr(config, name) for name in SIZES}
    kind = getattr(make, "func", make)  # of a `functools.partial`
    extends_built_in = isinstance(kind, type) and issubclass(kind, RankSharedNetwork)
    if not extends_built_in:
        if starts_built_in:
            raise ValueError(
                f"{config.start_from} has a built-in network, so it cannot start another kind; to "
                "add to that network, subclass RankSharedNetwork"
            )
        for name in SIZES:
            if sizes[name] != getattr(Config, name):
                raise ValueError(f"{name} shapes only a built-in network, so leave it out")
    with blaming(f"the network {config.network} fails"):
        if extends_built_in:
            module = make(config.rules, observation=config.observation, **sizes)
        else:
            module = _from_spaces(make, config)
        if not isinstance(module, nn.Module):
            raise ValueError(f"it makes {brief(module)}, which is no torch.nn.Module")
    return module


def _constructor(config: Config, objects: Objects) -> Any:
    name = str(config.network)
    if ":" not in name and not name.startswith("<"):
        examples = dict(zip(EXAMPLES, (MLP, GRU, Transformer), strict=True))
        return examples[one_of("network", name, [*examples, "module:Class"])]
    make = load_code("network", config, objects)
    if isinstance(make, nn.Module):
        raise ValueError(f"network must be a module's class, not a {type(make).__name__} itself")
    return make


def _from_spaces(make: Any, config: Config) -> Any:
    rules = config.rules
    observations = _box(find_encoding(config.observation, rules).upper_bounds(rules))
    offered = {"rules": rules, "state_space": _box(bounds_of(state_layout(rules)))}
    wanted = offered.keys() & inspect.signature(make).parameters
    return make(observations, spaces.Discrete(rules.num_actions), **{x: offered[x] for x in wanted})


def _box(high: Array) -> spaces.Box:
    return spaces.Box(np.zeros_like(high), high)
