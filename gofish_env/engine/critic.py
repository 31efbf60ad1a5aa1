"""What is never given to a policy: `state()` for a critic, and `hidden_hands()` for labels."""

import numpy as np

from gofish_env.engine.encoding import Encoding, find_encoding
from gofish_env.engine.store import GameStore
from gofish_env.jit.records import Array


def full_state(store: GameStore) -> Array:
    """[game, size], as `state_layout` has it."""
    hands = store.definition.hands(store)
    seen, _ = find_encoding("tracked", store.rules).observations(store, np.zeros(len(store)))
    public = seen[:, hands.shape[2] :]
    return np.concatenate([hands.reshape(len(store), -1), public], axis=1, dtype=np.float32)


def hidden_hands(store: GameStore, seats: Array, encoding: Encoding) -> Array:
    """[game, seat from this one, rank or card], in the order that this seat is shown them."""
    game, players = store.definition, store.rules.num_players
    around = (seats[:, None] + np.arange(players)) % players
    hands: Array = game.hands(store)[np.arange(len(store))[:, None], around].astype(np.int64)
    if encoding.reorders:
        return np.take_along_axis(hands, encoding.orders(store, seats)[:, None], axis=2)
    return hands
