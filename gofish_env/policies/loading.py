"""Whatever a user calls a policy, as a Policy."""

import inspect
import os
import pkgutil
import re
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias, cast
from zipfile import is_zipfile

from gofish_env.checks import brief, nearest, require_extra, true_or_false, whole_number
from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.rules import RulesLike, resolve_rules
from gofish_env.errors import PolicyError
from gofish_env.policies.bots import NamedBot, bots_of, is_bot_name
from gofish_env.policies.function import FunctionPolicy
from gofish_env.policies.package import MANIFEST, is_package
from gofish_env.policies.policy import Factory, Policy
from gofish_env.registry import GAMES, LOADERS, find_loader
from gofish_env.storage.files import PathLike, user_path
from gofish_env.storage.run_folder import RunFolder

PolicyLike: TypeAlias = Policy | PathLike | Callable[..., Any] | object

_MODULE_ATTRIBUTE = re.compile(r"[\w.]+:[\w.]+")
# Those of `Path` raise on text that is too long to be a path.
_is_file, _is_folder = os.path.isfile, os.path.isdir


def load_policy(
    policy: PolicyLike,
    *,
    rules: RulesLike | None = None,
    argmax: bool = False,
    observation: str = "tracked",
    vec_normalize: object = None,
) -> Policy:
    """Make a `Policy` of anything that can stand for one.

    Args:
        policy: A bot's name; a run's folder, `.npz` or `.onnx`; a Stable-Baselines3 model or its
            `.zip`, which is a pickle and can run any code; a package, which is a folder or zip with
            a `fishbot.json`, and runs a program; a `RankSharedNetwork`; a function from observation
            and mask to action; a `Policy`; a class, or a function of no arguments, that makes one
            of these for each seat; or "module:attribute", which names one to import.
        rules: The game whose bot a name means. With None, a name stands for the bot of that name
            in whichever game it is asked to play.
        argmax: Whether a network takes its best action, and does not sample.
        observation: The encoding that a plain function is given, in a `Pool` too. Every other
            kind of policy knows its own.
        vec_normalize: The `VecNormalize` that a Stable-Baselines3 model was trained under, or its
            `.pkl`, which is a pickle too. None takes a live model's own, or the file
            `agent_vecnormalize.pkl` beside `agent.zip`. False says that there was none.

    Returns:
        The policy, ready to seat.

    Raises:
        PolicyError: If `policy` is none of these, its file is damaged, or it was trained on
            observations that cannot be made again.
    """
    find_encoding(observation, None)
    try:
        name = os.fspath(policy) if isinstance(policy, str | os.PathLike) else None
        thing = policy if name is None else _find(name, may_be_bot=isinstance(policy, str))
        loaded = _load(
            _make(thing, name) if _is_factory(thing) else thing, name, observation, vec_normalize
        )
        find_encoding(loaded.encoding, None, "encoding")
        whole_number("memory_size", loaded.memory_size, 0, 2**20)
    except ValueError as error:
        raise PolicyError(str(error)) from error.__cause__
    if isinstance(getattr(loaded, "observation", None), str) and loaded.encoding == Policy.encoding:
        message = f"{loaded.name} sets `observation`, but a Policy's attribute is called `encoding`"
        warnings.warn(message, stacklevel=2)
    if observation != Policy.encoding:
        loaded = loaded.with_observation(observation)
    if true_or_false("argmax", argmax):
        loaded = loaded.with_argmax()
    if _is_factory(thing):
        again = partial(load_policy, thing, argmax=argmax, observation=observation)
        loaded.made_by = Factory(again)
    return loaded if rules is None else loaded.for_rules(resolve_rules(rules))


def _load(thing: object, name: str | None, encoding: str, vec_normalize: object) -> Policy:
    if isinstance(thing, Path) and vec_normalize is None and is_package(thing):
        return cast(Policy, find_loader(MANIFEST)(thing, name or str(thing)))
    is_saved_model = isinstance(thing, Path) and thing.suffix.lower() == ".zip"
    is_live_model = hasattr(thing, "predict") and hasattr(thing, "policy")
    if is_saved_model or (is_live_model and not isinstance(thing, Policy)):
        require_extra("train", "an SB3 model", "torch", "stable_baselines3", "sb3_contrib")
        load = find_loader(".zip")
        return cast(Policy, load(thing, name or type(thing).__name__, vec_normalize))
    if vec_normalize is not None:
        given = brief(name or thing)
        raise ValueError(f"vec_normalize is for a Stable-Baselines3 model or its .zip, not {given}")
    if isinstance(thing, Path):
        load = find_loader(thing.suffix.lower())
        return cast(Policy, load(thing, name or str(thing)))
    return _adopt(thing, name, encoding)


def _find(text: str, may_be_bot: bool) -> object:
    """The bot, the file or the attribute that this text names."""
    is_bot = may_be_bot and is_bot_name(text)
    if is_bot and not _is_folder(text):
        return NamedBot(text)
    path = user_path(text)
    folder = RunFolder(path)
    saved, is_run, runs = folder.find_policy(), folder.is_run, folder.sweep_runs()
    if is_bot:
        if saved or is_run or runs or is_package(path):
            kind = "package" if is_package(path) else "run"
            raise ValueError(
                f"{text!r} names both a bot and a {kind} in this folder; give ./{text} for the "
                f"{kind}, or rename the {kind} to play the bot"
            )
        return NamedBot(text)
    if is_package(path):
        return path
    if path.name == MANIFEST and is_package(path.parent):
        return path.parent
    if saved:
        path = saved
    elif runs:
        raise ValueError(f"{text} is a sweep; give one of its runs, such as {runs[0]}")
    elif is_run and _is_file(folder.weights) and not folder.is_unfinished:
        raise ValueError(f"the network in {text} has no policy.onnx; load its weights.pt in torch")
    elif is_run:
        out = folder.resumed_from
        raise ValueError(
            f"the run in {text} is unfinished; continue it with gofish train --resume --out {out}"
        )
    elif path.suffix == ".pt" and _is_file(path):
        raise ValueError(
            f"{text} has only a module's weights; give its run's folder, or to start from the "
            "file, give --network too"
        )
    if path.suffix.lower() in LOADERS:
        if not _is_file(path):
            raise ValueError(f"there is no policy file {text}")
        if path.suffix.lower() == ".zip" and not is_zipfile(path):
            raise ValueError(f"cannot read {text}: it is no zip, or has been cut short")
        if RunFolder.of_agent(path).is_unfinished:
            warnings.warn(
                f"{text} is the agent from before its run was extended, as that is unfinished",
                stacklevel=2,
            )
        return path
    if _MODULE_ATTRIBUTE.fullmatch(text):
        return import_attribute(text)
    if _is_file(f"{path}.zip"):  # SB3 saves "agent" as agent.zip.
        raise ValueError(
            f"unknown policy {brief(text)}; to load {text}.zip, which is a pickle and can run any "
            "code, give its whole name"
        )
    if len(path.parts) > 1 or not may_be_bot:
        raise ValueError(f"there is no policy file or finished run at {brief(text)}")
    bots = dict.fromkeys(bot for game in GAMES for bot in bots_of(game).names)
    raise ValueError(
        f"unknown policy {brief(text)}{nearest(text, bots, 0.75)}; choose from {', '.join(bots)}, "
        f"or give a run's folder, a package or file ({', '.join(LOADERS)}), or module:attribute"
    )


def import_attribute(text: str) -> object:
    # An installed command, unlike `python -m`, does not look in the working folder by itself.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return pkgutil.resolve_name(text)
    except Exception as error:
        raise PolicyError(f"cannot load {text!r}: {type(error).__name__}: {error}") from error


def _is_factory(thing: Any) -> bool:
    """Whether it is a class, or a function that takes no arguments."""
    if isinstance(thing, type):
        return True
    is_plain = inspect.isfunction(thing) or inspect.ismethod(thing) or isinstance(thing, partial)
    parameters = inspect.signature(thing).parameters.values() if is_plain else ()
    return is_plain and all(each.kind is each.KEYWORD_ONLY for each in parameters)


def _make(factory: Any, name: str | None) -> object:
    try:
        made = factory()
    except Exception as error:
        raise ValueError(f"cannot make the policy {name or factory}: {error}") from error
    return _find(made, may_be_bot=True) if isinstance(made, str) else made


def _adopt(thing: object, name: str | None, encoding: str) -> Policy:
    if isinstance(thing, Policy):
        return thing
    if hasattr(thing, "as_policy"):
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
