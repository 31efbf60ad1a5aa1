"""Starting a run from a saved network."""

from typing import Any

import numpy as np

from gofish_env.jit.records import Array
from gofish_env.learn.config import Config, design_of
from gofish_env.learn.network import load_saved_network


def inherited_settings(start_from: object) -> dict[str, Any]:
    """The settings that a run takes from the network, unless it is given others."""
    design = dict(vars(load_saved_network(start_from).design))
    return {"observation": design.pop("encoding"), **design}


def starting_weights(config: Config) -> Array | None:
    """A network of "tracked" may go on to read "summary": the new inputs start with no weight."""
    if config.start_from is None:
        return None
    saved, design = load_saved_network(config.start_from), design_of(config)
    for name, value in vars(design).items():
        theirs = vars(saved.design)[name]
        if value != theirs and (theirs, value) != ("tracked", "summary"):
            setting = "observation" if name == "encoding" else name
            raise ValueError(
                f"{saved.name} has {setting} {theirs}, so it cannot go on with {value}"
            )
    vector = np.zeros(design.size, np.float32)
    for name, weights in design.unflatten(vector).items():
        weights[..., : saved.weights[name].shape[-1]] = saved.weights[name]
    return vector
