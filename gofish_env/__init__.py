"""Go Fish for reinforcement learning. Importing it registers the environments."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

from gofish_env.errors import IllegalAskError, IllegalAskWarning, PolicyError
from gofish_env.game.rules import Rules
from gofish_env.version import __version__

if TYPE_CHECKING:
    from gofish_env import learn as learn
    from gofish_env import openspiel as openspiel
    from gofish_env.arena.cluster import ray_cluster
    from gofish_env.arena.comparison import compare, summarize
    from gofish_env.arena.evaluation import evaluate
    from gofish_env.arena.replay import arena_game
    from gofish_env.arena.result_files import load_results, save_results
    from gofish_env.arena.tournament import tournament
    from gofish_env.envs.aec import env, parallel_env, raw_env
    from gofish_env.envs.batch import GameBatch
    from gofish_env.game.game import Game
    from gofish_env.game.observation import read_observation
    from gofish_env.game.record import load_record, save_record
    from gofish_env.policies.loading import choose, load_policy
    from gofish_env.policies.policy import Policy, Turns
    from gofish_env.policies.text import text_policy

__all__ = [
    "Game",
    "GameBatch",
    "IllegalAskError",
    "IllegalAskWarning",
    "Policy",
    "PolicyError",
    "Rules",
    "Turns",
    "__version__",
    "arena_game",
    "choose",
    "compare",
    "env",
    "evaluate",
    "load_policy",
    "load_record",
    "load_results",
    "parallel_env",
    "raw_env",
    "ray_cluster",
    "read_observation",
    "save_record",
    "save_results",
    "summarize",
    "text_policy",
    "tournament",
]

# Loaded on first use, so that importing the package pays for neither Numba nor SciPy.
_HOMES = {
    "arena.cluster": ("ray_cluster",),
    "arena.comparison": ("compare", "summarize"),
    "arena.evaluation": ("evaluate",),
    "arena.replay": ("arena_game",),
    "arena.result_files": ("load_results", "save_results"),
    "policies.text": ("text_policy",),
    "arena.tournament": ("tournament",),
    "policies.loading": ("choose", "load_policy"),
    "policies.policy": ("Policy", "Turns"),
    "envs.aec": ("env", "parallel_env", "raw_env"),
    "envs.batch": ("GameBatch",),
    "game.game": ("Game",),
    "game.observation": ("read_observation",),
    "game.record": ("load_record", "save_record"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in ("learn", "openspiel"):
            return import_module(f"{__name__}.{name}")
        for module, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


gymnasium.register(
    "GoFish-v0",
    entry_point="gofish_env.envs.single:GoFishEnv",
    vector_entry_point="gofish_env.envs.vector:GoFishVectorEnv",
)
pettingzoo.register("aec", "gofish_env/gofish-v0", "gofish_env.envs.aec:env")
pettingzoo.register("parallel", "gofish_env/gofish-v0", "gofish_env.envs.aec:parallel_env")
