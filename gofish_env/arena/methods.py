"""A method: the policies that one way of training gave, one for each seed."""

import json
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from itertools import combinations
from math import inf
from os.path import realpath
from pathlib import Path
from typing import Any, NamedTuple

from gofish_env.arena.results import COUNTS, Result, share_of, total
from gofish_env.arena.statistics import Estimate, over_seeds
from gofish_env.checks import brief
from gofish_env.engine.rules import BaseRules
from gofish_env.policies.bots import is_bot_name
from gofish_env.policies.loading import PolicyLike, load_policy
from gofish_env.policies.policy import Policy
from gofish_env.storage.files import user_path
from gofish_env.storage.formats import reading
from gofish_env.storage.migrations import current_settings
from gofish_env.storage.run_folder import RunFolder


class Method(NamedTuple):
    name: str  # If it is "", results take the names that its runs play under.
    runs: list[Policy]  # A lone policy is a method with one.


def load_method(given: PolicyLike, **options: Any) -> Method:
    """From a sweep's folder, a list of one method's runs, or any one policy."""
    if isinstance(given, Method):
        return given
    runs = [run for each in _as_list(given) for run in _sweep_runs(each) or [each]]
    if not runs:
        raise ValueError("a method needs one or more policies, not an empty list")
    policies = [load_policy(run, **options) for run in runs]
    if len(runs) > 1:
        _check_no_bots(runs)
        _check_alike(policies)
        _check_distinct(runs, policies)
    return Method(str(given) if _sweep_runs(given) else "", policies)


def load_entrants(given: object, purpose: str) -> list[Policy]:
    """Two or more policies. A sweep stands for its runs."""
    if isinstance(given, Mapping):
        policies = []
        for name, each in given.items():
            runs = list(map(copy, load_method(each).runs))  # The caller's own keep their names.
            for run in runs:
                run.name = f"{name} ({run.name})" if len(runs) > 1 else str(name)
            policies += runs
    else:
        policies = [run for each in _as_list(given) for run in load_method(each).runs]
    if len(policies) < 2:
        raise ValueError(f"{purpose} needs two or more policies, not {brief(given)}")
    return policies


def check_names_differ(entrants: Sequence[Policy], rules: BaseRules) -> None:
    names = [policy.for_rules(rules).name for policy in entrants]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"two policies are called {repeated[0]!r}; each needs a name of its own")


def pooled(runs: Sequence[Result], name: str) -> Result:
    """One result for a method's runs: each figure is their mean, and each count their sum."""
    name = name or ", ".join(run.policy for run in runs)
    if len(runs) == 1:
        return replace(runs[0], policy=name)

    def mean(figures: Iterable[Estimate | None], least: float = 0, most: float = 1) -> Any:
        measured = [each for each in figures if each]
        return over_seeds(measured, least, most) if measured else None

    def merged(by_policy: Iterable[dict[str, Any]]) -> dict[str, Any]:
        """With the method's name in place of each run's."""
        run_names = {run.policy for run in runs}
        items = (item for each in by_policy for item in each.items())
        return {name if policy in run_names else policy: value for policy, value in items}

    first = runs[0]
    share = mean(map(share_of, runs))
    habits = zip(*(vars(run.habits).values() for run in runs if run.habits), strict=True)
    counts: dict[str, Any] = {count: total(runs, count) for count in COUNTS}
    return replace(
        first,
        policy=name,
        networks=merged(run.networks for run in runs),
        settings=merged(run.settings for run in runs),
        win_share=share.mean,
        interval=(share.low, share.high),
        book_margin=mean([run.book_margin for run in runs], -inf, inf),
        by_seat=tuple(map(mean, zip(*(run.by_seat for run in runs), strict=True))),
        per_game={key: mean([r.per_game[key] for r in runs], 0, inf) for key in first.per_game},
        habits=first.habits and type(first.habits)(*map(mean, habits)),
        deals_replayed=all(run.deals_replayed for run in runs),
        variance_saved=None,
        outcomes=None,
        runs=tuple(runs),
        **counts,
    )


def _as_list(given: object) -> Sequence[Any]:
    return given if isinstance(given, list | tuple) else [given]


def _sweep_runs(given: object) -> list[str]:
    """The runs' paths, if it is a sweep. One with a bot's name is for `load_policy` to refuse."""
    runs = RunFolder(user_path(given)).sweep_runs() if isinstance(given, str | Path) else []
    return [] if runs and isinstance(given, str) and is_bot_name(given) else list(map(str, runs))


def _check_no_bots(runs: Sequence[object]) -> None:
    for run in runs:
        if isinstance(run, str) and is_bot_name(run):
            raise ValueError(
                f"a list is one method's training seeds, and {run!r} is a bot; score each by "
                "itself, or for a mixed team give partners="
            )


def _check_distinct(runs: Sequence[object], policies: Sequence[Policy]) -> None:
    sources = [realpath(run) if isinstance(run, str | Path) else id(run) for run in runs]
    for number, policy in enumerate(policies):
        if sources[number] in sources[:number]:
            raise ValueError(
                f"{policy.name} is given twice, but a method has one policy for each seed"
            )


def _check_alike(policies: Sequence[Policy]) -> None:
    """Runs of a method have the same settings, and each its own seed."""
    by_encoding = {policy.encoding: policy.name for policy in policies}
    if len(by_encoding) > 1:
        found = " and ".join(f"{name} reads {encoding!r}" for encoding, name in by_encoding.items())
        raise ValueError(f"{found}, so they are not seeds of one method")
    known = [(policy.name, settings) for policy in policies if (settings := _settings_of(policy))]
    for (name, settings), (other, other_settings) in combinations(known, 2):
        for key in sorted({*settings, *other_settings} - {"seed", "version", "package_version"}):
            if settings.get(key) != other_settings.get(key):
                raise ValueError(
                    f"{name} has {key} {brief(settings.get(key))} and {other} has "
                    f"{brief(other_settings.get(key))}, so they are not seeds of one method; "
                    "score them one by one, or compare them"
                )
        if "seed" in settings and settings["seed"] == other_settings.get("seed"):
            raise ValueError(f"{name} and {other} have the same training seed")


def _settings_of(policy: Policy) -> dict[str, Any]:
    """With those of its run, if it was loaded from one."""
    run = RunFolder.of_agent(user_path(policy.name))
    if not run.is_run:
        return dict(policy.settings)
    with reading(run.settings, "run settings"):
        saved = dict(json.loads(run.settings.read_bytes()))
        saved = current_settings(saved) if saved.get("format") == "gofish-run" else saved
    return saved | dict(policy.settings)
