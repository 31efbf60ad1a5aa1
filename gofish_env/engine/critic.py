"""What is never given to a policy: `state()` for a critic, and `hidden_hands()` for labels."""

import numpy as np

from gofish_env.engine.encoding import Encoding, find_encoding
from gofish_env.engine.store import GameStore
from gofish_env.jit.records import Array


def full_state(store: GameStore, seats: Array | None = None) -> Array:
    """[game, size], as `state_layout` has it, seen from these seats or else from seat 0."""
    seats = np.zeros(len(store), np.int64) if seats is None else seats
    hands = _hands_from(store, seats)
    seen, _ = find_encoding("tracked", store.rules).observations(store, seats)
    public = seen[:, hands.shape[2] :]
    return np.concatenate([hands.reshape(len(store), -1), public], axis=1, dtype=np.float32)


def hidden_hands(store: GameStore, seats: Array, encoding: Encoding) -> Array:
    """[game, seat from this one, rank or card], in the order that this seat is shown them."""
    hands = _hands_from(store, seats).astype(np.int64)
    if encoding.reorders:
        return np.take_along_axis(hands, encoding.orders(store, seats)[:, None], axis=2)
    return hands


def _hands_from(store: GameStore, seats: Array) -> Array:
    players = store.rules.num_players
    around = (seats[:, None] + np.arange(players)) % players
    hands: Array = store.definition.hands(store)[np.arange(len(store))[:, None], around]
    return hands
