"""`checkpoint.pt`: all that a run needs to go on, as plain values and tensors."""

import warnings
from typing import Any

import numpy as np
import torch
from boltons.iterutils import remap

from gofish_env.engine.rules import describe_rules
from gofish_env.learn.config import Config, design_of, difference
from gofish_env.policies.loading import load_policy
from gofish_env.storage.files import replacing
from gofish_env.storage.formats import Format, reading
from gofish_env.storage.migrations import current_checkpoint
from gofish_env.storage.run_folder import RunFolder

FORMAT: Format[dict[str, Any]] = Format("checkpoint", 4, dict)
_WAY_OUT = "put that back, or start a new run from this one with --start-from"


def write_checkpoint(run: RunFolder, state: dict[str, Any]) -> None:
    with replacing(run.checkpoint) as file:
        torch.save(_with_tensors(FORMAT.stamped(state)), file)


def read_checkpoint(run: RunFolder, config: Config) -> dict[str, Any] | None:
    """The run's checkpoint, if it has one. It must have been trained with this config."""
    if not run.checkpoint.exists():
        if run.has_agent:
            raise ValueError(
                f"{run} has an agent but no {run.checkpoint.name}, so it cannot be resumed; to "
                "train it further, start a new run with --start-from"
            )
        return None
    with reading(run.checkpoint, "checkpoint"):
        try:
            saved = torch.load(run.checkpoint, weights_only=True)
        except Exception as error:
            raise ValueError(f"it is damaged ({type(error).__name__})") from None
        saved = current_checkpoint(FORMAT.convert(saved))
        recorded, steps = saved["config"] and Config(**saved["config"]), saved["steps"]
    if steps > config.steps:
        raise ValueError(f"{run} has made {steps:,} steps, so it cannot stop sooner")
    if not recorded:
        _check_rules_of_agent(run, config)
    elif changed := difference(recorded, config, "steps"):
        setting, then, now = changed
        raise ValueError(
            f"{run} was trained with {setting} {then}, but its settings.json now says {now}; "
            f"{_WAY_OUT}"
        )
    if saved["version"] <= 3 and config.network is None:
        with reading(run.checkpoint, "checkpoint"):
            saved["weights"] = _by_layer(saved["weights"], config)
            saved["snapshots"] = [_by_layer(each, config) for each in saved["snapshots"]]
    return saved


def _check_rules_of_agent(run: RunFolder, config: Config) -> None:
    """Version 1 has no config, but a finished run's agent knows its rules."""
    agents = [load_policy(file) for file in (run.npz, run.sb3_model) if file.exists()]
    for rules in {agent.training_rules for agent in agents} - {None, config.rules}:
        raise ValueError(
            f"{run} was trained on {describe_rules(rules)}, but its settings.json now says "
            f"otherwise; {_WAY_OUT}"
        )
    warnings.warn(
        f"{run.checkpoint} does not record its settings, so settings.json is taken to be unedited",
        stacklevel=1,
    )


def _by_layer(weights: dict[str, Any], config: Config) -> dict[str, torch.Tensor]:
    """Up to version 3, a built-in network's weights are one vector."""
    design = design_of(config)
    layers = design.unflatten(np.asarray(weights["flat"]).reshape(design.size))
    return {f"layers.{name}": torch.tensor(layer) for name, layer in layers.items()}


def _with_tensors(tree: Any) -> Any:
    """Loading an array would need pickle."""

    def convert(path: object, key: object, leaf: object) -> tuple[object, object]:
        return key, torch.from_numpy(leaf) if isinstance(leaf, np.ndarray) else leaf

    return remap(tree, convert)
