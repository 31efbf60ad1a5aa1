"""Go Fish and Literature for RL. Importing the package registers the environments."""

import gymnasium
import lazy_loader
import pettingzoo

from gofish_env import registry

# The names are listed in __init__.pyi. Each is loaded on first use, so that importing the package
# pays for neither Numba nor SciPy.
__getattr__, _, _names = lazy_loader.attach_stub(__name__, __file__)
# These two need extras, so `import *` must not load them.
__all__ = [name for name in _names if name not in ("learn", "openspiel")]


def __dir__() -> list[str]:
    return __all__


for _game, _definition, _design in (
    ("go_fish", "GoFish", "RankShared"),
    ("literature", "Literature", "SetShared"),
):
    _folder = f"gofish_env.{_game}"
    registry.register_game(
        _game,
        rules=f"{_folder}.rules:Rules",
        definition=f"{_folder}.definition:{_definition}",
        bots=f"{_folder}.bots.registry:BOTS",
        wording=f"{_folder}.text.wording:WORDING",
        picture=f"{_folder}.picture:draw_scene",
        scoring=f"{_folder}.scoring:SCORING",
        move_columns=f"{_folder}.move_columns:MOVE_COLUMNS",
        learning=f"{_folder}.network.learning:LEARNING",
        design=f"{_folder}.network.design:{_design}",
        browser=f"{_folder}.browser:BROWSER",
    )

registry.LOADERS |= {
    ".npz": "gofish_env.nets.runner:load_network",
    ".onnx": "gofish_env.nets.onnx_policy:load_onnx",
    ".zip": "gofish_env.learn.sb3_model:load_sb3_model",  # and a live model
    "fishbot.json": "gofish_env.fishlab.host:PackagePolicy",  # a folder or zip that has one
}

_LITERATURE = {"game": "literature", "rules": "literature"}
for _game, _version, _text, _given in (
    ("GoFish", "v0", "v1", {"game": "go_fish", "version": 0}),
    ("Literature", "v0", "v0", {**_LITERATURE, "version": 0}),  # no limit on idle asks
    ("Literature", "v1", "v1", {**_LITERATURE, "version": 1}),
):
    gymnasium.register(
        f"{_game}-{_version}",
        entry_point="gofish_env.envs.single:GoFishEnv",
        vector_entry_point="gofish_env.envs.vector:GoFishVectorEnv",
        kwargs=_given,
    )
    gymnasium.register(f"{_game}Text-{_text}", "gofish_env.envs.text:GoFishTextEnv", kwargs=_given)
    for _form, _maker in ("aec", "env"), ("parallel", "parallel_env"):
        _name = f"gofish_env/{_game.lower()}-{_version}"
        pettingzoo.register(_form, _name, f"gofish_env.envs.aec:{_maker}", kwargs=_given)
