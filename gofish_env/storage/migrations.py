"""Saved documents of earlier versions, in the form of the current ones."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

FORMER_BOT_NAMES = {"champion-v0": "champion"}  # up to version 3 of pairings


def current_match(saved: dict[str, Any]) -> dict[str, Any]:
    """A match in a results or pairing file. A count that it lacks is None unless it must be 0."""
    lacking: dict[str, int | None] = {"own_forfeits": None if saved.get("forfeits") else 0}
    for whose in "", "opponent_":
        at_fault = saved.get(f"{whose}unreadable_replies") or saved.get(f"{whose}illegal_asks")
        lacking[f"{whose}random_fallbacks"] = None if at_fault else 0
        lacking[f"{whose}replayed_calls"] = None if saved.get(f"{whose}calls") else 0
    return lacking | saved


def current_benchmark(saved: dict[str, Any]) -> dict[str, Any]:
    """Up to version 3 of results, the suites' "champion-v0" was called "champion"."""

    def renamed(match: dict[str, Any]) -> dict[str, Any]:
        if set(match["opponents"]) != {"champion"}:
            return match
        own = {
            name: mode for name, mode in dict(match["networks"]).items() if name == match["policy"]
        }
        opponent = "champion-v0 (opponent)" if own.get("champion-v0") == "argmax" else "champion-v0"
        return match | {
            "opponents": ["champion-v0"] * len(match["opponents"]),
            "networks": own | {opponent: "sampled"},
            "runs": list(map(renamed, match.get("runs", []))),
        }

    tracks = [each | {"results": list(map(renamed, each["results"]))} for each in saved["tracks"]]
    return saved | {"tracks": tracks}


def table_from_v1(saved: dict[str, Any]) -> dict[str, Any]:
    """A browser table. A person could take the bare name under which a seat's bots were scored."""
    bots = [seat["name"] for seat in saved["seats"] if not seat["device"]]
    rows = saved["scores"].items()
    return saved | {"scores": {f"{n} (any bot)" if n in bots else n: row for n, row in rows}}


def current_settings(saved: dict[str, Any]) -> dict[str, Any]:
    """A run's, with the values that its version fixed, so that any two can be compared."""
    if saved["version"] == 1:  # "self" meant the latest snapshot and an older one, a share each.
        opponents = dict(Counter(saved["opponents"]))
        opponents |= {"past": 2} if opponents.pop("self", 0) else {}
        table = {"rules": saved["rules"], "weight": 1.0, "opponents": None, "entropy_scale": 1.0}
        saved = {name: value for name, value in saved.items() if name != "rules"} | (
            {"tables": [table], "opponents": opponents, "reward": {"win": 0.5, "books": 0.1}}
            | {"start_from": None, "width": 32, "depth": 1, "attention": False, "belief": True}
            | {"optimizer": "adam", "learning_rate": 4e-3, "gae_lambda": 0.5, "clip": 0.2}
            | {"entropy": 0.11, "final_entropy": 0.0}
            | {"num_games": 512, "horizon": 32, "minibatches": 16, "epochs": 1}
        )
    if saved["version"] <= 2:
        saved = saved | (
            {"tables": [table | {"partners": None} for table in saved["tables"]], "network": None}
            | {"partners": {"self": 1.0}, "curve_opponent": "memory", "curve_games": 500}
        )
    if saved["version"] <= 3:
        is_literature = saved["tables"][0]["rules"].get("game") == "literature"
        saved = _with_first_champion(saved) | {
            "tables": list(map(_with_first_champion, saved["tables"])),
            "idle_penalty": is_literature and saved["network"] is None,
        }
        if is_literature:
            for table in saved["tables"]:
                table["rules"] = {"max_idle_asks": None} | table["rules"]
        saved |= {"loss": None, "reward_function": None}
        saved |= {"discount": 1.0, "value_weight": 1.0, "max_grad_norm": 1.0}
    return saved


def _with_first_champion(saved: dict[str, Any]) -> dict[str, Any]:
    """A run's settings or a table's, from when "champion" meant "champion-v0" in every game."""

    def renamed(name: str) -> str:
        return "champion-v0" if name == "champion" else name

    saved = dict(saved)
    for key in saved.keys() & {"start_from", "curve_opponent"}:
        saved[key] = renamed(saved[key])
    for key in filter(saved.get, ("opponents", "partners")):
        mix, saved[key] = saved[key], {}
        for name, weight in mix.items():
            saved[key][renamed(name)] = saved[key].get(renamed(name), 0) + weight
    return saved


def current_checkpoint(saved: dict[str, Any]) -> dict[str, Any]:
    """Up to version 3, the weights of a built-in network are left as one vector, "flat"."""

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
    if saved["version"] <= 3:
        if saved["config"]:
            saved["config"] = current_settings(saved["config"] | {"version": saved["version"]})
            del saved["config"]["version"]
        games = [{"random": saved["random"], "games": saved["games"]}] if "games" in saved else []
        probes = {"network": saved["probe"]} if "probe" in saved else {}
        saved |= {"processes": games, "probes": probes}
    return saved


def current_env_options(saved: Mapping[str, Any]) -> Mapping[str, Any]:
    """Those of a Gymnasium spec that has no `version`, as a data set holds one."""

    def versioned(names: object) -> object:
        if isinstance(names, list):
            return list(map(versioned, names))
        return "champion-v0" if isinstance(names, str) and names == "champion" else names

    seats = {side: versioned(saved[side]) for side in ("opponents", "partners") if side in saved}
    return {**saved, **seats, "version": 0}
