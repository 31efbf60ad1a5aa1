"""`checkpoint.pt`: all that a run needs to go on."""

import warnings
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import msgspec
import torch

from gofish_env.core.files import replacing
from gofish_env.core.formats import Count, Format, reading
from gofish_env.go_fish.network.design import Design
from gofish_env.jit.records import Array
from gofish_env.learn.config import Config, design_of, difference
from gofish_env.learn.curve import CurvePoint

FILE_NAME = "checkpoint.pt"
FORMAT: Format[dict[str, Any]] = Format("checkpoint", 2, dict)


@dataclass
class Checkpoint:
    config: Config | None  # None in version 1
    steps: Count
    weights: Any  # flat, as is each snapshot
    optimizer: dict[str, Any]
    snapshots: list[Any]
    curve: list[CurvePoint]


def write_checkpoint(folder: Path, checkpoint: Checkpoint) -> None:
    assert checkpoint.config is not None
    plain: dict[str, Any] = {
        "config": asdict(checkpoint.config),
        "curve": list(map(list, checkpoint.curve)),
    }
    plain["weights"] = torch.tensor(checkpoint.weights)
    plain["snapshots"] = list(map(torch.tensor, checkpoint.snapshots))
    with replacing(folder / FILE_NAME) as file:
        torch.save(FORMAT.stamped(vars(checkpoint) | plain), file)


def read_checkpoint(folder: Path, config: Config) -> Checkpoint | None:
    """The folder's checkpoint, if it has one. It must have been trained with this config."""
    path, design = folder / FILE_NAME, design_of(config)
    if not path.exists():
        if any((folder / name).exists() for name in ("policy.npz", "model.zip")):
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
        saved = FORMAT.convert(saved)
        found = msgspec.convert(_upgraded(saved) if saved["version"] == 1 else saved, Checkpoint)
    if found.config is None:
        warnings.warn(
            f"{path} is of version 1, which does not record its settings, so settings.json is "
            "taken to be unedited",
            stacklevel=1,
        )
    elif changed := difference(found.config, config, "steps"):
        raise ValueError(
            f"{folder} was trained with {changed[0]} {changed[1]}, but its settings.json now says "
            f"{changed[2]}; put that back, or start a new run from this one with --start-from"
        )
    found.weights, *found.snapshots = (
        _checked(each, design, path) for each in (found.weights, *found.snapshots)
    )
    return found


def _checked(weights: object, design: Design, path: Path) -> Array:
    if not isinstance(weights, torch.Tensor) or weights.shape != (design.size,):
        raise ValueError(f"{path} does not belong to this run's settings")
    return weights.float().numpy()


def _upgraded(saved: dict[str, Any]) -> dict[str, Any]:
    """Version 1 kept each layer by itself, in the order that they have in the flat vector."""

    def flat(tensors: Any) -> torch.Tensor:
        return torch.cat([torch.as_tensor(each).flatten() for each in tensors])

    states = [state for _, state in sorted(saved["optimizer"]["state"].items())]
    moments = ("exp_avg", "exp_avg_sq") if states else ()
    optimizer = {name: flat(state[name] for state in states) for name in moments}
    return saved | {
        "config": None,
        "weights": flat(saved["policy"].values()),
        "optimizer": optimizer | ({"step": states[0]["step"]} if states else {}),
        "snapshots": [flat(snapshot.values()) for snapshot in saved["snapshots"]],
    }
