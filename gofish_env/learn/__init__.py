"""Learning with torch and Stable-Baselines3. Nothing else in the package imports them."""

from typing import TYPE_CHECKING, Any

from gofish_env.checks import require_extra

if TYPE_CHECKING:
    from gofish_env.learn.network import RankSharedNetwork
    from gofish_env.learn.sb3_policy import RankSharedPolicy
    from gofish_env.learn.vec_env import make_vec_env

__all__ = ["RankSharedNetwork", "RankSharedPolicy", "make_vec_env"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        # The network needs torch alone, so that it can be used where SB3 is not installed.
        if name == "RankSharedNetwork":
            require_extra("train", name, "torch")
            from gofish_env.learn import network as home
        elif name in __all__:
            require_extra("train", name, "torch", "stable_baselines3", "sb3_contrib")
            from gofish_env.learn import sb3_policy, vec_env

            home = vec_env if name == "make_vec_env" else sb3_policy
        else:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(home, name)
