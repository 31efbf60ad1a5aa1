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

import numpy as np

from gofish_env.bots.registry import BOTS, named_bot
from gofish_env.checks import (
    brief,
    one_of,
    require_extra,
    seed_or_entropy,
    true_or_false,
    whole_number,
)
from gofish_env.envs.lineup import turns_for
from gofish_env.errors import IllegalAskError, PolicyError
from gofish_env.files import PathLike
from gofish_env.game.actions import to_ask
from gofish_env.game.game import Game, checked_game
from gofish_env.game.observation import ENCODINGS
from gofish_env.game.rules import Rules, describe_rules
from gofish_env.game.state import clone
from gofish_env.nets.runner import Network, load_network
from gofish_env.policies.policy import FunctionPolicy, Policy, Turns, call_policy

PolicyLike: TypeAlias = Policy | PathLike | Callable[..., Any] | object
Opponents: TypeAlias = PolicyLike | Sequence[PolicyLike]

_MODULE_ATTRIBUTE = re.compile(r"[\w.]+:[\w.]+")


def load_policy(
    policy: PolicyLike, *, argmax: bool = False, observation: str = "tracked"
) -> Policy:
    """A policy from a bot's name, a saved file, "module:attribute", an SB3 model or a function.

    `argmax` makes a network take its best action and not sample. `observation` is the encoding
    that a plain function is given; every other kind of policy knows its own.
    """
    one_of("observation", observation, ENCODINGS)
    try:
        loaded = _load(policy, observation)
        one_of("encoding", loaded.encoding, ENCODINGS)
        whole_number("memory_size", loaded.memory_size, 0, 2**20)
    except ValueError as error:
        raise PolicyError(str(error)) from error.__cause__
    if true_or_false("argmax", argmax) and isinstance(loaded, Network):
        loaded = copy.copy(loaded)
        loaded._mode = "argmax"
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
    policy._check_rules(rules)
    if policy._trained_on not in (None, rules):
        assert policy._trained_on is not None
        warnings.warn(
            f"{policy.name} was trained on {describe_rules(policy._trained_on)}, "
            f"and is playing {describe_rules(rules)}",
            stacklevel=3,
        )
    return policy


def choose(policy: PolicyLike, game: Game, seed: int | None = None) -> tuple[int, int]:
    """The (target, rank) that the policy would ask, shown only the mover's view."""
    player = load_policy(policy)
    action = call_policy(player, turn_in(game, player, seed))[0]
    return to_ask(game.rules, game.current, int(action))


def turn_in(game: Game, policy: Policy, seed: int | None) -> Turns:
    """The mover's turn, as a batch of one. The game is left as it is."""
    if checked_game(game).over:
        raise IllegalAskError("the game is over")
    policy._check_rules(game.rules)
    games = clone(game._games)
    games["policy_rng"] = np.random.default_rng(seed_or_entropy(seed)).integers(2**63)
    games["called"] = False
    return turns_for(game.rules, policy, games, game._logs, np.zeros(1, np.int64))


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
