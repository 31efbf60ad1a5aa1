"""The VecNormalize statistics that a model reads its observations through."""

import pickle
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from stable_baselines3.common.running_mean_std import RunningMeanStd
from stable_baselines3.common.vec_env import VecEnvWrapper, VecNormalize

from gofish_env.checks import brief
from gofish_env.jit.records import Array

WRAPPED = (
    "was not trained on this package's own observations and actions, so a wrapper must have "
    "changed them; score it as a function or a Policy that makes the same change"
)


class Statistics(NamedTuple):
    """A VecNormalize's part in play. Scoring reads it, and never updates it."""

    moments: RunningMeanStd  # Shared with a live model, as its weights are.
    epsilon: float
    clip: float

    def normalise(self, observations: Array) -> Array:
        scaled = (observations - self.moments.mean) / np.sqrt(self.moments.var + self.epsilon)
        return np.asarray(np.clip(scaled, -self.clip, self.clip), np.float32)

    def fingerprint(self) -> object:
        return [self.moments.mean, self.moments.var, float(self.epsilon), float(self.clip)]


def statistics_for(
    data: Mapping[str, Any], name: str, given: object, path: Path | None
) -> list[Statistics]:
    """What to apply, in order. `data` is the model's attributes, whether live or saved.

    They are the ones `given`, where False is none, or else a live model's own, or else those in the
    file beside a saved one. The observation that the model last saw serves only to refuse them.
    """
    beside = path and path.with_name(f"{path.stem}_vecnormalize.pkl")
    if given is None and beside and beside.is_file():
        given = beside
    wrappers = _wrappers_of(data.get("env")) if given is None else []
    if given is not None and given is not False:
        wrappers = [_read(given)]
    if any(each.observation_space != data["observation_space"] for each in wrappers):
        raise ValueError(f"this VecNormalize was made for other observations than {name}'s")
    normalisers = [each for each in wrappers if each.norm_obs]
    # A new VecNormalize has seen at most one reset, so it cannot be what a trained model saw.
    if data.get("num_timesteps") and any(x.obs_rms.count < 1 + x.num_envs for x in normalisers):
        raise ValueError(
            f"{name} has a new VecNormalize, without the statistics that it was trained under; "
            "use VecNormalize.load, or load_policy(model, vec_normalize=...)"
        )
    way_out = "load_policy(model, vec_normalize=...)" + (f", or save them as {beside}" * bool(path))
    normalised = _saw_normalised(data, name)
    if normalised is None and given is None and not wrappers and data.get("num_timesteps"):
        raise ValueError(
            f"{name} was given a new environment, and may have been trained under VecNormalize; "
            f"give its statistics, or False for none, with {way_out}"
        )
    if normalised and not wrappers:
        raise ValueError(
            f"{name} was trained under VecNormalize; give its statistics with {way_out}"
        )
    if normalised not in (None, bool(normalisers)):
        raise ValueError(
            f"{name} was trained on {'normalised' if normalised else 'plain'} observations, but "
            f"this VecNormalize has norm_obs={not normalised}; give the one from its training"
        )
    return [_statistics_of(each, name) for each in normalisers]


def _saw_normalised(data: Mapping[str, Any], name: str) -> bool | None:
    """None if the model cannot tell, as when a new environment has erased its last observation."""
    space, last = data["observation_space"], data.get("_last_obs")
    original = data.get("_last_original_obs")  # kept under VecNormalize, or for a replay buffer
    raw = last if original is None else original
    if raw is not None and not _could_be_observed(raw, space):
        raise ValueError(f"{name} {WRAPPED}")
    if last is not None:
        return not _could_be_observed(last, space)
    return False if original is None and data.get("num_timesteps") else None


def _could_be_observed(observations: Array, space: Any) -> bool:
    """Whether an environment with this space can give these numbers."""
    are_counts = (space.high > 1).sum() > 1  # "sorted" has only the count of idle asks.
    inside = (space.low <= observations) & (observations <= space.high)
    return bool(inside.all()) and not (are_counts and (observations % 1).any())


def _statistics_of(wrapper: Any, name: str) -> Statistics:
    statistics = Statistics(wrapper.obs_rms, wrapper.epsilon, wrapper.clip_obs)
    probe = np.stack([wrapper.observation_space.low, wrapper.observation_space.high])
    if not np.allclose(statistics.normalise(probe), wrapper.normalize_obs(probe)):
        raise ValueError(f"{name} {WRAPPED}")  # A subclass with a formula of its own.
    return statistics


def _wrappers_of(env: object) -> list[Any]:
    """Each VecNormalize around the games, from the inside out."""
    if not isinstance(env, VecEnvWrapper):
        return []
    return _wrappers_of(env.venv) + [env] * isinstance(env, VecNormalize)


def _read(given: object) -> Any:
    found = given
    if isinstance(given, str | PathLike):
        try:
            found = pickle.loads(Path(given).expanduser().read_bytes())
        except Exception as error:
            raise ValueError(f"cannot read {given} as a VecNormalize: {error}") from error
    if not isinstance(found, VecNormalize):
        raise ValueError(
            f"vec_normalize must be a VecNormalize or the file that it saved, not {brief(given)}"
        )
    return found
