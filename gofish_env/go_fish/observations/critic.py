"""What is never given to a policy: `state()` for a critic, and `hidden_hands()` for labels."""

import numpy as np

from gofish_env.core.encoding import Encoding, Field
from gofish_env.core.store import GameStore
from gofish_env.go_fish.observations import tracked
from gofish_env.go_fish.observations.sorted import rank_orders
from gofish_env.go_fish.rules import Rules
from gofish_env.jit.records import Array


def layout(rules: Rules) -> tuple[Field, ...]:
    hand, *public = tracked.ENCODING.layout(rules)
    return Field("hands", (rules.num_players, *hand.shape), hand.high), *public


def full_state(store: GameStore) -> Array:
    """[game, size]: every hand by seat, then the rest of seat 0's "tracked" observation."""
    seats, ranks = store.rules.num_players, store.rules.num_ranks
    hands = store.games["hands"][:, :seats, :ranks].reshape(len(store), -1)
    seen, _ = tracked.ENCODING.observations(store, np.zeros(len(store)))
    return np.concatenate([hands, seen[:, ranks:]], axis=1, dtype=np.float32)


def hidden_hands(store: GameStore, seats: Array, encoding: Encoding) -> Array:
    """[game, seat from this one, rank], with the ranks in the order that this seat is shown."""
    rules, rows = store.rules, np.arange(len(store))[:, None]
    around = (seats[:, None] + np.arange(rules.num_players)) % rules.num_players
    hands: Array = store.games["hands"][rows, around, : rules.num_ranks].astype(np.int64)
    if encoding.reorders:
        return np.take_along_axis(hands, rank_orders(store, seats)[:, None], axis=2)
    return hands
