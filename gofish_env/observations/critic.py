"""What only a critic may see: `state()`, which has every hand."""

import numpy as np

from gofish_env.game.rules import Rules
from gofish_env.game.state import Array
from gofish_env.game.store import GameStore
from gofish_env.observations import tracked


def full_state(store: GameStore) -> Array:
    """[game, size]: every hand by seat, then the rest of seat 0's "tracked" observation."""
    seats, ranks = store.rules.num_players, store.rules.num_ranks
    hands = store.games["hands"][:, :seats, :ranks].reshape(len(store), -1)
    seen, _ = tracked.ENCODING.observations(store, np.zeros(len(store)))
    return np.concatenate([hands, seen[:, ranks:]], axis=1, dtype=np.float32)


def state_upper_bounds(rules: Rules) -> Array:
    bounds = tracked.ENCODING.upper_bounds(rules)
    return np.concatenate([np.tile(bounds[: rules.num_ranks], rules.num_players - 1), bounds])
