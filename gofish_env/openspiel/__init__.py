"""This game as an OpenSpiel game, so that OpenSpiel's algorithms can play and solve it."""

from gofish_env.checks import require_extra

require_extra("openspiel", "the OpenSpiel bridge", "pyspiel")

from gofish_env.openspiel.best_response import Exploitability, exploitability  # noqa: E402
from gofish_env.openspiel.bridge import load_game  # noqa: E402

__all__ = ["Exploitability", "exploitability", "load_game"]
