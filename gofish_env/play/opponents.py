"""The opponents that people may choose from, by names that a family can read."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from gofish_env.checks import brief
from gofish_env.engine.rules import resolve_rules
from gofish_env.errors import PolicyError
from gofish_env.play.browser_game import browser_game, browser_games
from gofish_env.policies.bots import is_bot_name
from gofish_env.policies.fitting import only_game_of
from gofish_env.policies.loading import load_policy
from gofish_env.policies.policy import Policy

_NAME_AND_SPEC = re.compile(r"([\w.-]{1,24})=(.+)")


class Opponent(NamedTuple):
    label: str
    about: str
    level: int | None  # its step on the ladder, from 1
    policy: Policy
    is_for_review: bool = False  # whether it is offered only there


Opponents: TypeAlias = Mapping[str, Mapping[str, Opponent]]  # by game, and then by name


def offered_opponents(listed: Sequence[str] = (), observation: str = "tracked") -> Opponents:
    """Each game's ladder of bots, each policy that is listed as "NAME=SPEC", and older bots."""
    offered = {
        game: {
            name: Opponent(*rung, level, load_policy(name))
            for level, (name, rung) in enumerate(browser_game(game).ladder.items(), start=1)
        }
        for game in browser_games()
    }
    for text in listed:
        if not (match := _NAME_AND_SPEC.fullmatch(text)):
            raise ValueError(
                "--policy takes NAME=SPEC, as in mine=runs/first, where NAME is up to 24 letters, "
                f"digits, dots and dashes; not {brief(text)}"
            )
        name, spec = match.groups()
        policy = load_policy(spec, observation=observation)
        # Records credit a seat by this name, so only a bot itself may have a bot's.
        is_that_bot = is_bot_name(spec) and spec.partition(":")[0] == name != "champion"
        games = [game for game in offered if _plays(policy, game) and _is_free(name, offered[game])]
        if not games or (is_bot_name(name.lower()) and not is_that_bot):
            raise ValueError(f"there is already an opponent called {name}; choose another name")
        for game in games:
            offered[game][name] = Opponent(name, "Added on this server", None, policy)
    for game, opponents in offered.items():
        for name in browser_game(game).for_review:
            opponents.setdefault(name, Opponent(name, "", None, load_policy(name), True))
    return offered


def _plays(policy: Policy, game: str) -> bool:
    if only_game := only_game_of(policy):
        return only_game == game
    try:
        policy.for_rules(resolve_rules({"game": game}))
    except PolicyError:  # It is the name of a bot that only other games have.
        return False
    return True


def _is_free(name: str, opponents: Mapping[str, Opponent]) -> bool:
    return name.lower() not in [*opponents, *(each.label.lower() for each in opponents.values())]
