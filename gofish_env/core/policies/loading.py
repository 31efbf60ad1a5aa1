"""Whatever a user calls a policy, as a Policy."""

import inspect
import os
import pkgutil
import re
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from gofish_env.core.checks import brief, nearest, require_extra, true_or_false, whole_number
from gofish_env.core.errors import PolicyError
from gofish_env.core.files import PathLike
from gofish_env.core.policies.function import FunctionPolicy
from gofish_env.core.policies.policy import Policy
from gofish_env.go_fish.bots.registry import BOTS, named_bot
from gofish_env.go_fish.observations.registry import find_encoding
from gofish_env.go_fish.rules import Rules, describe_rules
from gofish_env.nets.runner import load_network

PolicyLike: TypeAlias = Policy | PathLike | Callable[..., Any] | object
Opponents: TypeAlias = PolicyLike | Sequence[PolicyLike]

UNFINISHED = ".unfinished"  # is in a run's folder until its agent is saved
_MODULE_ATTRIBUTE = re.compile(r"[\w.]+:[\w.]+")


def load_policy(
    policy: PolicyLike,
    *,
    argmax: bool = False,
    observation: str = "tracked",
    vec_normalize: object = None,
) -> Policy:
    """Make a `Policy` of anything that can stand for one.

    Args:
        policy: A bot's name; a `policy.npz` or a run's folder; a Stable-Baselines3 model or its
            `.zip`, which is a pickle and can run any code; a `RankSharedNetwork`; a function from
            observation and mask to action; a `Policy`; or "module:attribute", which names one of
            these to import.
        argmax: Whether a network takes its best action, and does not sample.
        observation: The encoding that a plain function is given, in a `Pool` too. Every other
            kind of policy knows its own.
        vec_normalize: The `VecNormalize` that a Stable-Baselines3 model was trained under, or its
            `.pkl`, which is a pickle too. None takes a live model's own, or a file such as
            `agent_vecnormalize.pkl` beside `agent.zip`. Scoring never updates it.

    Returns:
        The policy, ready to seat.

    Raises:
        PolicyError: If `policy` is none of these, its file is damaged, or it was trained on
            observations that cannot be made again.
    """
    find_encoding(observation)
    try:
        loaded = _load(policy, observation, vec_normalize)
        find_encoding(loaded.encoding, "encoding")
        whole_number("memory_size", loaded.memory_size, 0, 2**20)
    except ValueError as error:
        raise PolicyError(str(error)) from error.__cause__
    if isinstance(getattr(loaded, "observation", None), str) and loaded.encoding == Policy.encoding:
        message = f"{loaded.name} sets `observation`, but a Policy's attribute is called `encoding`"
        warnings.warn(message, stacklevel=2)
    if observation != Policy.encoding and hasattr(loaded, "with_observation"):
        loaded = loaded.with_observation(observation)
    if true_or_false("argmax", argmax) and hasattr(loaded, "with_argmax"):
        loaded = loaded.with_argmax()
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
    # A model whose rules are a guess from its spaces has just warned of what those do tell.
    guessed = getattr(policy, "rules_are_guessed", False)
    if policy.training_rules not in (None, rules) and not guessed:
        assert policy.training_rules is not None
        warnings.warn(
            f"{policy.name} was trained on {describe_rules(policy.training_rules)}, "
            f"and is playing {describe_rules(rules)}",
            stacklevel=3,
        )
    return policy


def _load(policy: PolicyLike, encoding: str, vec_normalize: object) -> Policy:
    name = os.fspath(policy) if isinstance(policy, str | os.PathLike) else None
    thing = policy if name is None else _find(name)
    is_saved_model = isinstance(thing, Path) and thing.suffix.lower() == ".zip"
    is_live_model = hasattr(thing, "predict") and hasattr(thing, "policy")
    if is_saved_model or (is_live_model and not isinstance(thing, Policy | type)):
        require_extra("train", "an SB3 model", "torch", "stable_baselines3", "sb3_contrib")
        from gofish_env.learn.sb3_model import load_sb3_model

        return load_sb3_model(thing, name or type(thing).__name__, vec_normalize)
    if vec_normalize is not None:
        raise ValueError(
            f"vec_normalize is for a Stable-Baselines3 model or its .zip, not {brief(policy)}"
        )
    if isinstance(thing, Path):
        return load_network(thing, name or str(thing))
    return _adopt(thing, name, encoding)


def _find(text: str) -> object:
    """The bot, the file or the attribute that this text names."""
    if bot := named_bot(text):
        return bot
    path = Path(text)
    with suppress(RuntimeError):  # "~nobody" has no home, and so no such file.
        path = path.expanduser()
    if _is_file(path / "policy.npz"):
        path /= "policy.npz"
    elif _is_file(path / "settings.json"):
        raise ValueError(f"the run in {text} is unfinished; continue it with gofish train --resume")
    elif _is_file(path / "curve.png") and (run := min(path.glob("seed-*"), default=None)):
        raise ValueError(f"{text} is a sweep; give one of its runs, such as {run}")
    if path.suffix.lower() in (".npz", ".zip"):
        if not _is_file(path):
            raise ValueError(f"there is no policy file {text}")
        if path.name in ("policy.npz", "model.zip") and path.with_name(UNFINISHED).exists():
            warnings.warn(
                f"{text} is the agent from before its run was extended, as that is unfinished",
                stacklevel=2,
            )
        return path
    if _MODULE_ATTRIBUTE.fullmatch(text):
        return import_attribute(text)
    if _is_file(saved := Path(f"{path}.zip")):  # SB3 saves "agent" as agent.zip.
        return saved
    if len(path.parts) > 1:
        raise ValueError(f"there is no policy file or finished run at {brief(text)}")
    raise ValueError(
        f"unknown policy {brief(text)}{nearest(text, BOTS, 0.75)}; choose from {', '.join(BOTS)}, "
        "or give a run's folder, a .npz or .zip file, or module:attribute"
    )


def _is_file(path: Path) -> bool:
    with suppress(OSError):  # Such as text that is too long to be a path.
        return path.is_file()
    return False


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
    if hasattr(thing, "as_policy") and not isinstance(thing, type):
        network: Policy = thing.as_policy()
        network.name = name or network.name
        return network
    if hasattr(thing, "predict") and hasattr(thing, "set_training_mode"):
        raise ValueError("give the Stable-Baselines3 model itself, not its `policy`")
    if isinstance(thing, dict):
        raise ValueError(f"{brief(thing)} is not a policy; for a mix, give gofish_env.Pool(...)")
    if inspect.iscoroutinefunction(thing):
        raise ValueError(
            f"{name or brief(thing)} is async; if it answers prompts, give text_policy(...) of it"
        )
    if not callable(thing):
        raise ValueError(
            f"{name or brief(thing)} is not a policy; give a name, a file, a Policy, "
            "or a function from observation and mask to action"
        )
    return FunctionPolicy(thing, name or getattr(thing, "__name__", type(thing).__name__), encoding)
