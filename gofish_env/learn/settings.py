"""From a caller's settings to a whole config, and `settings.json`, which holds one."""

import os
import pkgutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from gofish_env.checks import brief, one_of
from gofish_env.engine.rules import BaseRules
from gofish_env.keywords import suggesting
from gofish_env.learn.config import (
    SETTINGS,
    SIZES,
    Config,
    difference,
    every_table,
    filled_in,
    weighted,
)
from gofish_env.nets.runner import saved_network
from gofish_env.policies.bots import bot_named
from gofish_env.policies.loading import load_policy
from gofish_env.storage.files import user_path
from gofish_env.storage.formats import Format, reading
from gofish_env.storage.migrations import current_settings
from gofish_env.version import __version__

FILE_NAME, WEIGHTS_FILE = "settings.json", "weights.pt"
FORMAT: Format[dict[str, Any]] = Format("run", 3, dict)
_SHORTHANDS = "rules", "num_players"

Given: TypeAlias = Mapping[str, Any]  # by the name that a config has for it, each Python object


def save_settings(folder: Path, config: Config) -> None:
    FORMAT.write(folder / FILE_NAME, {"package_version": __version__, **asdict(config)})


def load_settings(folder: Path) -> Config:
    path = folder / FILE_NAME
    if not path.is_file():
        raise ValueError(f"there is no run in {folder}: it has no {FILE_NAME}")
    with reading(path, "run settings"):
        saved = current_settings(FORMAT.read(path))
        for name in "format", "version", "package_version":
            saved.pop(name, None)
        return filled_in(Config(**{one_of("setting", k, SETTINGS): v for k, v in saved.items()}))


def shared_config(runs: Sequence[Path], *ignored: str) -> Config:
    """The first run's config. The others' may differ from it only in the seed, and in these."""
    first, *others = map(load_settings, runs)
    for run, config in zip(runs[1:], others, strict=True):
        if changed := difference(first, config, "seed", *ignored):
            way_out = "; resume the sweep with --steps" * (changed[0] == "steps")
            raise ValueError(
                f"{runs[0]} has {changed[0]} {changed[1]} and {run} has {changed[2]}, so they "
                f"are not seeds of one sweep{way_out}"
            )
    return first


with_settings = partial(suggesting, also=(*SETTINGS, *_SHORTHANDS))


def configured(
    config: Config | None, settings: Mapping[str, Any], resumed: Path | None = None
) -> tuple[Config, Given]:
    """Settings come first, then `config`, then those of the run that is resumed or started from."""
    if config is not None and not isinstance(config, Config):
        raise TypeError(f"config must be a Config, not {brief(config)}; give settings by name")
    saved = load_settings(resumed) if resumed else None
    base, (changes, given) = config or saved or Config(), _by_name(settings, saved)
    start = changes.get("start_from", base.start_from)
    if isinstance(start, str | os.PathLike) and base is not saved:
        rules = Config(tables=changes.get("tables", base.tables)).rules
        inherited = vars(saved) if saved else inherited_settings(start, rules)
        if inherited and changes.get("network", base.network) and not inherited.get("network"):
            raise ValueError(f"{start} has a game's own network, so it cannot start another kind")
        for name in inherited.keys() & {*SIZES, "network", "observation"}:
            if getattr(base, name) == getattr(Config, name):
                changes.setdefault(name, inherited[name])
    config = replace(base, **changes)
    if saved is None:
        return filled_in(config), given
    config = replace(saved, **{k: v for k, v in vars(config).items() if v is not None})
    if changed := difference(saved, config, "steps"):
        raise ValueError("this run has {} {}, and cannot resume with {}".format(*changed))
    return config, given


def inherited_settings(start_from: Any, rules: BaseRules) -> dict[str, Any]:
    """The settings that a run takes from its start, unless it is given others."""
    path = user_path(start_from)
    if path.suffix == ".pt":
        return {}
    if path.suffix == ".onnx":
        raise ValueError(
            f"{start_from} can only be played; to start from it, give its run's folder"
        )
    if (path / WEIGHTS_FILE).is_file() and not bot_named(str(start_from), rules):
        saved = load_settings(path)
        return {"network": saved.network, "observation": saved.observation}
    design = asdict(saved_network(start_from, rules).design)
    return {"observation": design.pop("encoding"), **design}


def _by_name(settings: Mapping[str, Any], saved: Config | None) -> tuple[dict[str, Any], Given]:
    """The settings as a `Config` takes them, and the Python objects that were among them."""
    named, given = dict(settings), dict[str, Any]()
    if named.keys() & _SHORTHANDS:
        if "tables" in named:
            raise ValueError("give tables, or rules and num_players, but not both")
        rules, players = named.pop("rules", None), named.pop("num_players", None)
        if saved and len(saved.tables) == 1:  # Either may be repeated without the other.
            own = saved.rules
            same_size = [count for count, _ in weighted(players)] in ([None], [own.num_players])
            rules, players = rules or (own if same_size else None), players or own.num_players
        named["tables"] = every_table("standard" if rules is None else rules, players)
    for role in "opponents", "partners":
        if named.get(role) is not None:
            named[role] = defaultdict(float)
            for policy, weight in weighted(settings[role]):
                named[role][_policy_name(given, policy)] += weight
    if "curve_opponent" in named:
        named["curve_opponent"] = _policy_name(given, named["curve_opponent"])
    if callable(network := named.get("network")):
        named["network"] = _network_name(network)
        given[named["network"]] = network
    return named, given


def _policy_name(given: dict[str, Any], policy: Any) -> str:
    """An object is put in `given`, under a name in angle brackets."""
    if isinstance(policy, str | os.PathLike):
        return str(os.fspath(policy))
    if known := [name for name, each in given.items() if each is policy]:
        return known[0]
    name = load_policy(policy).name
    name = f"<{name} {len(given) + 1}>" if f"<{name}>" in given else f"<{name}>"
    given[name] = policy
    return name


def _network_name(network: Any) -> str:
    """A name that imports it, if it has one."""
    if isinstance(network, partial):
        keywords = [f"{name}={brief(value)}" for name, value in network.keywords.items()]
        options = ", ".join([*map(brief, network.args), *keywords])
        return f"<{_network_name(network.func).strip('<>')}({options})>"
    if not hasattr(network, "__qualname__"):
        raise ValueError(f"network must be a module's class, not a {type(network).__name__} itself")
    name = f"{network.__module__}:{network.__qualname__}"
    with suppress(ImportError, AttributeError, ValueError):
        if network.__module__ != "__main__" and pkgutil.resolve_name(name) is network:
            return name
    return f"<{network.__name__}>"
