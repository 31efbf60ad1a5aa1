"""Go Fish for reinforcement learning. Importing it registers the environments."""

import gymnasium
import lazy_loader
import pettingzoo

# The names are listed in __init__.pyi. Each is loaded on first use, so that importing the package
# pays for neither Numba nor SciPy.
__getattr__, _, _names = lazy_loader.attach_stub(__name__, __file__)
# These two need extras, so `import *` must not load them.
__all__ = [name for name in _names if name not in ("learn", "openspiel")]


def __dir__() -> list[str]:
    return __all__


gymnasium.register(
    "GoFish-v0",
    entry_point="gofish_env.envs.single:GoFishEnv",
    vector_entry_point="gofish_env.envs.vector:GoFishVectorEnv",
)
gymnasium.register("GoFishText-v1", entry_point="gofish_env.envs.text:GoFishTextEnv")
pettingzoo.register("aec", "gofish_env/gofish-v0", "gofish_env.envs.aec:env")
pettingzoo.register("parallel", "gofish_env/gofish-v0", "gofish_env.envs.aec:parallel_env")

gymnasium.register(
    "Literature-v0",
    entry_point="gofish_env.envs.single:GoFishEnv",
    vector_entry_point="gofish_env.envs.vector:GoFishVectorEnv",
    kwargs={"rules": "literature"},
)
gymnasium.register(
    "LiteratureText-v0", "gofish_env.envs.text:GoFishTextEnv", kwargs={"rules": "literature"}
)
pettingzoo.register(
    "aec", "gofish_env/literature-v0", "gofish_env.envs.aec:env", kwargs={"rules": "literature"}
)
pettingzoo.register(
    "parallel",
    "gofish_env/literature-v0",
    "gofish_env.envs.aec:parallel_env",
    kwargs={"rules": "literature"},
)
