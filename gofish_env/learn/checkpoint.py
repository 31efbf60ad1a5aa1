"""`checkpoint.pt`: all that a run needs to go on, as plain values and tensors."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from boltons.iterutils import remap

from gofish_env.engine.rules import describe_rules
from gofish_env.learn.config import Config, difference, filled_in
from gofish_env.learn.settings import WEIGHTS_FILE
from gofish_env.policies.loading import load_policy
from gofish_env.storage.files import replacing
from gofish_env.storage.formats import Format, reading
from gofish_env.storage.migrations import current_checkpoint

FILE_NAME = "checkpoint.pt"
FORMAT: Format[dict[str, Any]] = Format("checkpoint", 3, dict)
_WAY_OUT = "put that back, or start a new run from this one with --start-from"


def write_checkpoint(folder: Path, state: dict[str, Any]) -> None:
    with replacing(folder / FILE_NAME) as file:
        torch.save(_converted(FORMAT.stamped(state), np.ndarray, torch.from_numpy), file)


def read_checkpoint(folder: Path, config: Config) -> dict[str, Any] | None:
    """The folder's checkpoint, if it has one. It must have been trained with this config."""
    path = folder / FILE_NAME
    agents = [file for name in ("policy.npz", "model.zip") if (file := folder / name).exists()]
    if not path.exists():
        if agents or (folder / WEIGHTS_FILE).exists():
            raise ValueError(
                f"{folder} has an agent but no {FILE_NAME}, so it cannot be resumed; to train "
                "it further, start a new run with --start-from"
            )
        return None
    with reading(path, "checkpoint"):
        try:
            saved = torch.load(path, weights_only=True)
        except Exception as error:
            raise ValueError(f"it is damaged ({type(error).__name__})") from None
        saved = _converted(FORMAT.convert(saved), torch.Tensor, torch.Tensor.numpy)
        saved = current_checkpoint(saved)
        recorded, steps = saved["config"] and filled_in(Config(**saved["config"])), saved["steps"]
    if steps > config.steps:
        raise ValueError(f"{folder} has made {steps:,} steps, so it cannot stop sooner")
    if not recorded:  # Version 1 has no config, but a finished run's agent knows its rules.
        for rules in {load_policy(file).training_rules for file in agents} - {None, config.rules}:
            raise ValueError(
                f"{folder} was trained on {describe_rules(rules)}, but its settings.json now says "
                f"otherwise; {_WAY_OUT}"
            )
        message = f"{path} does not record its settings, so settings.json is taken to be unedited"
        warnings.warn(message, stacklevel=1)
    elif changed := difference(recorded, config, "steps"):
        raise ValueError(
            f"{folder} was trained with {changed[0]} {changed[1]}, but its settings.json now says "
            f"{changed[2]}; {_WAY_OUT}"
        )
    return saved


def _converted(tree: Any, kind: type, convert: Any) -> Any:
    return remap(
        tree, lambda _, key, leaf: (key, convert(leaf) if isinstance(leaf, kind) else leaf)
    )
