"""From a caller's keywords, or from a run's folder, to a whole `Config`."""

import os
import pkgutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

from gofish_env.checks import brief, nearest, one_of
from gofish_env.engine.rules import BaseRules
from gofish_env.learn.config import (
    CODE,
    SETTINGS,
    SIZES,
    Config,
    difference,
    every_table,
    weighted,
    with_defaults,
)
from gofish_env.nets.runner import saved_network
from gofish_env.policies.bots import bot_named
from gofish_env.policies.loading import import_attribute, load_policy
from gofish_env.storage.files import user_path
from gofish_env.storage.formats import reading
from gofish_env.storage.run_folder import RunFolder

_KEYWORDS = (*SETTINGS, "rules", "num_players")

# The Python objects among a caller's settings, of which a `Config` holds only names. A policy is
# under its name, and a class or a function under its setting's, such as "loss".
Objects: TypeAlias = Mapping[str, Any]


def load_config(run: RunFolder) -> Config:
    saved = run.read_settings()
    with reading(run.settings, "run settings"):
        for name in saved:
            one_of("setting", name, SETTINGS)
        return with_defaults(Config(**saved))


def shared_config(runs: Sequence[RunFolder], *ignored: str) -> Config:
    """The first run's config. The others' may differ from it only in the seed, and in these."""
    first, *others = map(load_config, runs)
    for run, config in zip(runs[1:], others, strict=True):
        if changed := difference(first, config, "seed", *ignored):
            setting, firsts, own = changed
            way_out = "; resume the sweep with --steps" if setting == "steps" else ""
            raise ValueError(
                f"{runs[0]} has {setting} {firsts} and {run} has {own}, so they are not seeds of "
                f"one sweep{way_out}"
            )
    return first


def resolve_config(
    config: Config | None, settings: Mapping[str, Any], resumed: RunFolder | None = None
) -> tuple[Config, Objects]:
    """Settings come first, then `config`, then those of the run that is resumed or started from."""
    if config is not None and not isinstance(config, Config):
        raise TypeError(f"config must be a Config, not {brief(config)}; give settings by name")
    for name in settings:
        if name not in _KEYWORDS:
            hint = nearest(name, _KEYWORDS)
            raise TypeError(f"unknown setting {name!r}{hint}; choose from {', '.join(_KEYWORDS)}")
    saved = load_config(resumed) if resumed else None
    changes, objects = _named(_with_tables(settings, saved))
    if saved is None:
        return _new_config(config or Config(), changes), objects
    return _resumed_config(saved, config or saved, changes), objects


def settings_of_start(start_from: Any, rules: BaseRules) -> dict[str, Any]:
    """The settings that a run takes from its start, unless it is given others."""
    path = user_path(start_from)
    if path.suffix == ".pt":
        return {}
    if path.suffix == ".onnx":
        raise ValueError(
            f"{start_from} can only be played; to start from it, give its run's folder"
        )
    run = RunFolder(path)
    if run.weights.is_file() and not bot_named(str(start_from), rules):
        config = load_config(run)
        return {name: getattr(config, name) for name in ("network", "observation", *SIZES)}
    design = saved_network(start_from, rules).design
    return {"observation": design.encoding} | {name: getattr(design, name) for name in SIZES}


def load_code(setting: str, config: Config, objects: Objects) -> Any:
    """The class or function that one of the `CODE` settings names, if it names any."""
    name = getattr(config, setting)
    if setting in objects or name is None:
        return objects.get(setting)
    if name.startswith("<"):
        raise ValueError(f"this run's {setting} {name} cannot be imported: give it again")
    if ":" not in name:
        raise ValueError(f"write the {setting} as module:attribute, not {brief(name)}")
    return import_attribute(name)


def _new_config(base: Config, changes: dict[str, Any]) -> Config:
    config = with_defaults(replace(base, **_inherited(base, changes) | changes))
    if config.idle_penalty:
        raise ValueError("a new network has no idle_penalty; the rule max_idle_asks limits waiting")
    return _with_versions(config)


def _resumed_config(saved: Config, given: Config, changes: dict[str, Any]) -> Config:
    """The saved config, with the steps that are asked for. Any other change is refused."""
    if saved.start_from:  # A caller's config may leave these to the start.
        from_start = {name: getattr(saved, name) for name in ("network", *SIZES)}
        changes = _unless_set(given, from_start) | changes
    asked = vars(replace(given, **changes))
    config = replace(saved, **{name: value for name, value in asked.items() if value is not None})
    if changed := difference(saved, _with_versions(config), "steps"):
        raise ValueError("this run has {} {}, and cannot resume with {}".format(*changed))
    return replace(saved, steps=config.steps)


def _inherited(base: Config, changes: Mapping[str, Any]) -> dict[str, Any]:
    start = changes.get("start_from", base.start_from)
    if not isinstance(start, str | os.PathLike):
        return {}
    rules = Config(tables=changes.get("tables", base.tables)).rules
    return _unless_set(base, settings_of_start(start, rules))


def _unless_set(config: Config, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the settings that the config leaves at their defaults."""
    return {k: v for k, v in settings.items() if getattr(config, k) == getattr(Config, k)}


def _with_versions(config: Config) -> Config:
    """With each bot under the name that will always mean it, as "champion-v1" for "champion"."""

    def versioned(name: Any) -> Any:
        if name is None or not bot_named(name, config.rules):
            return name
        return load_policy(name, rules=config.rules).name

    def mixes(settings: Any) -> dict[str, Any]:
        renamed: dict[str, Any] = {}
        for role in "opponents", "partners":
            for name, weight in (getattr(settings, role) or {}).items():
                renamed.setdefault(role, defaultdict(float))[versioned(name)] += weight
        return renamed

    return replace(
        config,
        tables=tuple(replace(table, **mixes(table)) for table in config.tables),
        start_from=versioned(config.start_from),
        curve_opponent=versioned(config.curve_opponent),
        **mixes(config),
    )


def _with_tables(settings: Mapping[str, Any], saved: Config | None) -> dict[str, Any]:
    """The settings, with `tables` in place of `rules` and `num_players`."""
    settings = dict(settings)
    if "rules" not in settings and "num_players" not in settings:
        return settings
    if "tables" in settings:
        raise ValueError("give tables, or rules and num_players, but not both")
    rules, players = settings.pop("rules", None), settings.pop("num_players", None)
    if saved and len(saved.tables) == 1:  # Either may be repeated without the other.
        players = players or saved.rules.num_players
        if rules is None and [count for count, _ in weighted(players)] == [saved.rules.num_players]:
            rules = saved.rules
    return settings | {"tables": every_table("standard" if rules is None else rules, players)}


def _named(settings: Mapping[str, Any]) -> tuple[dict[str, Any], Objects]:
    """The settings with a name in place of each Python object, and those objects."""
    named, objects = dict(settings), dict[str, Any]()
    for role in "opponents", "partners":
        if named.get(role) is not None:
            named[role] = defaultdict(float)
            for policy, weight in weighted(settings[role]):
                named[role][_policy_name(objects, policy)] += weight
    if named.get("curve_opponent") is not None:
        named["curve_opponent"] = _policy_name(objects, named["curve_opponent"])
    reward = named.get("reward")
    if callable(reward) or (isinstance(reward, str) and ":" in reward):
        named["reward_function"] = named.pop("reward")
    for setting in CODE:
        if callable(code := named.get(setting)):
            named[setting], objects[setting] = _code_name(code), code
    return named, objects


def _policy_name(objects: dict[str, Any], policy: Any) -> str:
    """An object is put in `objects`, under a name in angle brackets."""
    if isinstance(policy, str | os.PathLike):
        return str(os.fspath(policy))
    if known := [name for name, each in objects.items() if each is policy]:
        return known[0]
    name = load_policy(policy).name
    name = f"<{name} {len(objects) + 1}>" if f"<{name}>" in objects else f"<{name}>"
    objects[name] = policy
    return name


def _code_name(code: Any) -> str:
    """The name that imports a class or a function, or else one in angle brackets."""
    if isinstance(code, partial):
        keywords = [f"{name}={_argument_name(value)}" for name, value in code.keywords.items()]
        arguments = ", ".join([*map(_argument_name, code.args), *keywords])
        return f"<{_code_name(code.func).strip('<>')}({arguments})>"
    if not hasattr(code, "__qualname__"):
        return f"<{type(code).__name__}>"
    name = f"{code.__module__}:{code.__qualname__}"
    with suppress(ImportError, AttributeError, ValueError):
        if code.__module__ != "__main__" and pkgutil.resolve_name(name) is code:
            return name
    return f"<{code.__name__.strip('<>')}>"


def _argument_name(value: object) -> str:
    """The repr of most objects has an address, which would differ when the run is resumed."""
    return type(value).__name__ if "0x" in brief(value) else brief(value)
