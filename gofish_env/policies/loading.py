"""Whatever a user calls a policy, as a Policy."""

import copy
import os
import pkgutil
import re
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from gofish_env.bots.registry import BOTS, named_bot
from gofish_env.checks import (
    brief,
    require_extra,
    true_or_false,
    whole_number,
)
from gofish_env.errors import PolicyError
from gofish_env.files import PathLike
from gofish_env.game.rules import Rules, describe_rules
from gofish_env.nets.runner import Network, load_network
from gofish_env.observations.registry import find_encoding
from gofish_env.policies.function import FunctionPolicy
from gofish_env.policies.policy import Policy

PolicyLike: TypeAlias = Policy | PathLike | Callable[..., Any] | object
Opponents: TypeAlias = PolicyLike | Sequence[PolicyLike]

_MODULE_ATTRIBUTE = re.compile(r"[\w.]+:[\w.]+")


def load_policy(
    policy: PolicyLike, *, argmax: bool = False, observation: str = "tracked"
) -> Policy:
    """Make a `Policy` of anything that can stand for one.

    Args:
        policy: A bot's name; a `policy.npz` or a run's folder; a Stable-Baselines3 model or its
            `.zip`, which is a pickle and can run any code; a function from observation and mask
            to action; a `Policy`; or "module:attribute", which names one of these to import.
        argmax: Whether a network takes its best action, and does not sample.
        observation: The encoding that a plain function is given. Every other kind of policy
            knows its own.

    Returns:
        The policy, ready to seat.

    Raises:
        PolicyError: If `policy` is none of these, or its file is damaged.
    """
    find_encoding(observation)
    try:
        loaded = _load(policy, observation)
        find_encoding(loaded.encoding, "encoding")
        whole_number("memory_size", loaded.memory_size, 0, 2**20)
    except ValueError as error:
        raise PolicyError(str(error)) from error.__cause__
    if true_or_false("argmax", argmax) and isinstance(loaded, Network):
        loaded = copy.copy(loaded)
        loaded.action_selection = "argmax"
    return loaded


def load_opponents(opponents: Opponents, rules: Rules, **options: Any) -> list[Policy]:
    """One policy for each other seat, from the learner's left. Repeats share one object."""
    others = rules.num_players - 1
    given = list(opponents) if isinstance(opponents, list | tuple) else [opponents] * others
    if len(given) != others:
        raise PolicyError(
            f"{rules.num_players} players need one opponent, or a list of {others}, "
            f"not a list of {len(given)}"
        )
    keys = [each if isinstance(each, str | Path) else id(each) for each in given]
    distinct = dict(zip(keys, given, strict=True))
    loaded = {
        key: checked_for(load_policy(each, **options), rules) for key, each in distinct.items()
    }
    return [loaded[key] for key in keys]


def checked_for(policy: Policy, rules: Rules) -> Policy:
    """The policy, once it has been checked against the table that it is about to play at."""
    policy.check_rules(rules)
    if policy.training_rules not in (None, rules):
        assert policy.training_rules is not None
        warnings.warn(
            f"{policy.name} was trained on {describe_rules(policy.training_rules)}, "
            f"and is playing {describe_rules(rules)}",
            stacklevel=3,
        )
    return policy


def _load(policy: PolicyLike, encoding: str) -> Policy:
    if isinstance(policy, str | os.PathLike):
        return _load_text(os.fspath(policy), encoding)
    return _adopt(policy, None, encoding)


def _load_text(text: str, encoding: str) -> Policy:
    if bot := named_bot(text):
        return bot
    path = Path(text).expanduser()
    with suppress(OSError):  # Text that is too long to be a path is an unknown name.
        if (path / "policy.npz").is_file():
            path /= "policy.npz"
    if path.suffix.lower() in (".npz", ".zip"):
        if not path.is_file():
            raise ValueError(f"there is no policy file {text}")
        return load_network(path, text) if path.suffix.lower() == ".npz" else _from_sb3(path, text)
    if _MODULE_ATTRIBUTE.fullmatch(text):
        return _adopt(import_attribute(text), text, encoding)
    raise ValueError(
        f"unknown policy {brief(text)}; choose from {', '.join(BOTS)}, "
        "or give a .npz or .zip file, or module:attribute"
    )


def import_attribute(text: str) -> object:
    # An installed command, unlike `python -m`, does not look in the working folder by itself.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return pkgutil.resolve_name(text)
    except Exception as error:
        raise PolicyError(f"cannot load {text!r}: {type(error).__name__}: {error}") from error


def _adopt(thing: object, name: str | None, encoding: str) -> Policy:
    if isinstance(thing, type) and issubclass(thing, Policy):
        try:
            thing = thing()
        except Exception as error:
            raise ValueError(f"cannot make the policy {name or thing}: {error}") from error
    if isinstance(thing, Policy):
        return thing
    if hasattr(thing, "predict") and hasattr(thing, "policy"):
        return _from_sb3(thing, name or type(thing).__name__)
    if not callable(thing):
        raise ValueError(
            f"{name or brief(thing)} is not a policy; give a name, a file, a Policy, "
            "or a function from observation and mask to action"
        )
    return FunctionPolicy(thing, name or getattr(thing, "__name__", type(thing).__name__), encoding)


def _from_sb3(model: object, name: str) -> Policy:
    require_extra("train", "an SB3 model", "torch", "stable_baselines3", "sb3_contrib")
    from gofish_env.learn.sb3_model import load_sb3_model

    return load_sb3_model(model, name)
