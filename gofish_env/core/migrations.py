"""Saved documents of earlier versions, in the form of the current ones."""

from collections import Counter
from typing import Any

import numpy as np


def current_match(saved: dict[str, Any]) -> dict[str, Any]:
    """A match in a results or pairing file. A count that it lacks is None unless it must be 0."""
    lacking: dict[str, int | None] = {"own_forfeits": None if saved.get("forfeits") else 0}
    for whose in "", "opponent_":
        at_fault = saved.get(f"{whose}unreadable_replies") or saved.get(f"{whose}illegal_asks")
        lacking[f"{whose}random_fallbacks"] = None if at_fault else 0
    return lacking | saved


def table_from_v1(saved: dict[str, Any]) -> dict[str, Any]:
    """A browser table. A bot's score was under its bare name, which a person could take."""
    labels = {
        "forgetful:0.1": "Tiddler",
        "forgetful": "Minnow",
        "memory": "Pike",
        "champion-v1": "Champion",
    }
    bots = {seat["name"]: seat["bot"] for seat in saved["seats"] if not seat["device"]}
    names = {name: f"{name} ({labels.get(bot, bot)})" for name, bot in bots.items()}
    return saved | {"scores": {names.get(name, name): row for name, row in saved["scores"].items()}}


def current_settings(saved: dict[str, Any]) -> dict[str, Any]:
    """A run's. Those that version 3 added have defaults that mean what version 2 did."""
    if saved["version"] > 1:
        return saved
    # There, "self" meant the latest snapshot and an older one, with a share each.
    opponents = dict(Counter(saved["opponents"]))
    opponents |= {"past": 2} if opponents.pop("self", 0) else {}
    return {name: value for name, value in saved.items() if name != "rules"} | {
        "tables": [{"rules": saved["rules"]}],
        "opponents": opponents,
        # These were fixed.
        "reward": {"win": 0.5, "books": 0.1},
        "optimizer": "adam",
        "entropy": 0.11,
        "horizon": 32,
        "minibatches": 16,
    }


def current_checkpoint(saved: dict[str, Any]) -> dict[str, Any]:
    """With arrays in place of its tensors."""

    def flat(arrays: Any) -> Any:
        return np.concatenate([np.ravel(each) for each in arrays])

    if saved["version"] == 1:  # It has each layer by itself, in the order of the flat vector.
        states = [state for _, state in sorted(saved["optimizer"]["state"].items())]
        moments = ("exp_avg", "exp_avg_sq") if states else ()
        optimizer = {name: flat(state[name] for state in states) for name in moments}
        saved |= {
            "config": None,
            "weights": flat(saved["policy"].values()),
            "optimizer": optimizer | ({"step": states[0]["step"]} if states else {}),
            "snapshots": [flat(snapshot.values()) for snapshot in saved["snapshots"]],
        }
    if saved["version"] <= 2:
        snapshots = [{"flat": each} for each in saved["snapshots"]]
        saved |= {"weights": {"flat": saved["weights"]}, "snapshots": snapshots, "seconds": np.nan}
    return saved
