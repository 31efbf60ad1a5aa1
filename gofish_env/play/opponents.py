"""The opponents that people may choose from, by names that a family can read."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gofish_env.checks import brief
from gofish_env.engine.definition import definition_named
from gofish_env.policies.bots import is_bot_name
from gofish_env.policies.fitting import only_game_of
from gofish_env.policies.loading import load_policy
from gofish_env.policies.policy import Policy
from gofish_env.registry import DEFAULT_GAME

# From the easiest to the hardest. The bot's name in the registry: (its label, how it plays).
LADDER = {
    "forgetful:0.1": ("Tiddler", "Forgets nearly everything"),
    "forgetful": ("Minnow", "Remembers about half"),
    "memory": ("Pike", "Never forgets an ask"),
    "champion-v1": ("Champion", "Trained by playing"),
}

_NAME_AND_SPEC = re.compile(r"([\w.-]{1,24})=(.+)")


class Opponent(NamedTuple):
    label: str
    about: str
    level: int | None  # its step on the ladder, from 1
    policy: Policy
    is_for_review: bool = False  # whether it is offered only there


def offered_opponents(
    listed: Sequence[str] = (), observation: str = "tracked"
) -> dict[str, Opponent]:
    """The ladder of bots, each policy that is listed as "NAME=SPEC", and the first champion."""
    offered = {
        name: Opponent(label, about, level, load_policy(name))
        for level, (name, (label, about)) in enumerate(LADDER.items(), start=1)
    }
    for text in listed:
        if not (match := _NAME_AND_SPEC.fullmatch(text)):
            raise ValueError(
                "--policy takes NAME=SPEC, as in mine=runs/first, where NAME is up to 24 letters, "
                f"digits, dots and dashes; not {brief(text)}"
            )
        name, spec = match.groups()
        policy = load_policy(spec, observation=observation)
        if (game := only_game_of(policy)) not in (None, DEFAULT_GAME):
            raise ValueError(
                f"{spec} plays {definition_named(game).title}, and the browser has only Go Fish; "
                f"to play against it, use gofish play --opponents {spec}"
            )
        # Records credit a seat by this name, so only a bot itself may have a bot's.
        is_that_bot = is_bot_name(spec) and spec.partition(":")[0] == name != "champion"
        taken = [*offered, *(each.label.lower() for each in offered.values())]
        if name.lower() in taken or (is_bot_name(name.lower()) and not is_that_bot):
            raise ValueError(f"there is already an opponent called {name}; choose another name")
        offered[name] = Opponent(name, "Added on this server", None, policy)
    first = Opponent("champion-v0", "The first champion", None, load_policy("champion-v0"), True)
    offered.setdefault(first.label, first)
    return offered
