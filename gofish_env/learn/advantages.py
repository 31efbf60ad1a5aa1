"""Generalised advantage estimation along each seat's own moves."""

from typing import NamedTuple

import numpy as np

from gofish_env.jit.records import Array


class Advantages(NamedTuple):
    """A move is *open* if its seat has not moved again, and its game has not ended, by the end."""

    advantages: Array  # [step, game], and 0 for an open move
    is_open: Array  # [step, game]
    earned: Array  # [game, place] since that place's open move


def estimate_advantages(
    values: Array, places: Array, rewards: Array, ended: Array, gae_lambda: float, discount: float
) -> Advantages:
    """A move is credited with all that its seat earns until its next move, whoever moves between.

    `values`, the movers' `places` and `ended` are [step, game]. `rewards` is [step, game, place].
    Where a game was cut off, its last rewards must include the value of what was left to play.
    The discount applies once from each of a seat's moves to its next.
    """
    games = np.arange(values.shape[1])
    advantages, is_open = np.zeros_like(values), np.zeros_like(ended)
    ahead, earned = np.zeros((2, *rewards.shape[1:]), values.dtype)  # ahead is the lambda-return
    settled = np.zeros(ahead.shape, bool)
    for step in reversed(range(len(values))):
        ahead = rewards[step] + np.where(ended[step, :, None], 0, ahead)
        settled |= ended[step, :, None]
        mover = games, places[step]
        is_open[step] = ~settled[mover]
        earned[mover] += ahead[mover] * is_open[step]
        advantages[step] = (ahead[mover] - values[step]) * settled[mover]
        ahead[mover] = discount * (values[step] + gae_lambda * advantages[step])
        settled[mover] = True
    return Advantages(advantages, is_open, earned)
