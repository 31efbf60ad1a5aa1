"""The bots that have names. A name's play never changes: a new way to play gets a new version."""

import re
from pathlib import Path

from gofish_env.literature.bots.belief import Manner
from gofish_env.literature.bots.forgetful import ForgetfulBot
from gofish_env.literature.bots.scripted import STYLES, ScriptedBot
from gofish_env.literature.bots.search import DEFAULT_BUDGET, MAX_BUDGET, SearchBot
from gofish_env.nets.runner import SavedNetwork, load_network
from gofish_env.policies.bots import Bots, budget_of
from gofish_env.policies.policy import Policy

SCRIPTED_BOTS = tuple(STYLES)
STRONGEST = "champion-v1"
LADDER = ("novice", "adept", "champion-v0", STRONGEST)  # from the weakest network up
_MANNERS = {
    "gambler": Manner(per_card_at_risk=0.0, showing_a_set=0.3, claims_above=0.5),
    "miser": Manner(per_card_at_risk=-0.3, telling=-0.3, showing_a_set=-0.6),
}
_HELD_OUT_NETWORKS = ("outsider", "recluse")
# The benchmark's own partners. No other network that comes with the package may train with them.
HELD_OUT_BOTS = (*_MANNERS, *_HELD_OUT_NETWORKS)


def named_bot(name: str) -> Policy | None:
    """The bot that `memory` or `memory-v0` stands for; None for other text."""
    name = STRONGEST if name == "champion" else name
    if search := re.fullmatch(r"search(?:-v0)?(?::(.*))?", name):
        budget = budget_of(search[1], DEFAULT_BUDGET, MAX_BUDGET)
        return SearchBot(name, _network("champion-v1", name), budget)
    bot = name if name in LADDER else name.removesuffix("-v0")
    if bot in STYLES:
        return ScriptedBot(name, bot, Manner())
    if bot == "forgetful":
        return ForgetfulBot(name)
    if bot in _MANNERS:
        return ScriptedBot(name, "belief", _MANNERS[bot])
    if bot in (*LADDER, *_HELD_OUT_NETWORKS):
        return _network(bot, name)
    return None


def _network(bot: str, name: str) -> SavedNetwork:
    network = load_network(Path(__file__).parents[1] / "network" / f"{bot}.npz", name)
    network.training_rules = None  # A bot plays any table, and does not choose the rules.
    return network


BOTS = Bots((*SCRIPTED_BOTS, "forgetful", "champion", *LADDER, "search", *HELD_OUT_BOTS), named_bot)
