"""The bots that have names. A name's play never changes: a new way to play gets a new version."""

import re
from pathlib import Path

from gofish_env.go_fish.bots.scripted import ScriptedBot
from gofish_env.go_fish.bots.search import DEFAULT_BUDGET, MAX_BUDGET, SearchBot
from gofish_env.go_fish.bots.styles import STYLES
from gofish_env.nets.runner import load_network
from gofish_env.policies.bots import Bots, budget_of
from gofish_env.policies.policy import Policy

# The benchmark's own opponents. No network that comes with the package may train against them.
HELD_OUT_BOTS = ("hoarder", "scout", "stubborn")
SCRIPTED_BOTS = tuple(
    bot
    for bot in dict.fromkeys(["random", "greedy", "forgetful", *STYLES])
    if bot not in HELD_OUT_BOTS
)
STRONGEST = "champion-v1"
_NAMES = (*SCRIPTED_BOTS, *HELD_OUT_BOTS, "search", "champion", "champion-v0", STRONGEST)
DEFAULT_RECALL = 0.5

_NAME = re.compile(rf"({'|'.join(_NAMES)})(?:(?<!\d)-v0)?(?::(.*))?")


def named_bot(name: str) -> Policy | None:
    """The bot that `memory`, `memory-v0` or `forgetful:0.3` stands for; None for other text."""
    name = STRONGEST if name == "champion" else name
    match = _NAME.fullmatch(name)
    if not match:
        return None
    bot, setting = match.groups()
    if bot == "forgetful":
        return ScriptedBot(name, "memory", _recall(setting))
    if bot == "search":
        return SearchBot(name, budget_of(setting, DEFAULT_BUDGET, MAX_BUDGET))
    if setting is not None:
        raise ValueError(f"{bot} takes no setting, so {name!r} names no policy")
    if bot.startswith("champion"):
        return load_network(Path(__file__).parents[1] / "network" / f"{name}.npz", name)
    return ScriptedBot(name, bot)


def _recall(setting: str | None) -> float:
    try:
        recall = DEFAULT_RECALL if setting is None else float(setting)
    except ValueError:
        recall = -1.0
    if not 0 <= recall <= 1:
        raise ValueError(f"recall must be from 0 to 1, as in forgetful:0.3, not {setting!r}")
    return recall


BOTS = Bots(_NAMES, named_bot)
