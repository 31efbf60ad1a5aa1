"""Learning with torch and Stable-Baselines3. Nothing else in the package imports them."""

from typing import Any

import lazy_loader

from gofish_env.checks import require_extra

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    if name in __all__:
        # The rest need torch alone, so that they can be used where SB3 is not installed.
        for_sb3 = name in ("RankSharedPolicy", "make_vec_env")
        sb3 = ("stable_baselines3", "sb3_contrib") if for_sb3 else ()
        require_extra("train", name, "torch", *sb3)
    return _load(name)
