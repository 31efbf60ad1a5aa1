"""What is never given to a policy: `state()` for a critic, and `hidden_hands()` for labels."""

import numpy as np

from gofish_env.core.encoding import Encoding, Field
from gofish_env.core.store import GameStore
from gofish_env.jit.records import Array
from gofish_env.literature.cards import as_flags
from gofish_env.literature.observations import tracked
from gofish_env.literature.observations.sorted import card_orders
from gofish_env.literature.rules import Rules


def layout(rules: Rules) -> tuple[Field, ...]:
    hand, *others = tracked.ENCODING.layout(rules)
    return Field("hands", (rules.num_players, *hand.shape), hand.high), *others


def full_state(store: GameStore) -> Array:
    """[game, size]: every hand by seat, then the rest of seat 0's "tracked" observation."""
    rules, seats = store.rules, np.zeros(len(store), np.int64)
    hands = hidden_hands(store, seats, tracked.ENCODING).reshape(len(store), -1)
    seen, _ = tracked.ENCODING.observations(store, seats)
    return np.concatenate([hands, seen[:, rules.num_cards :]], axis=1, dtype=np.float32)


def hidden_hands(store: GameStore, seats: Array, encoding: Encoding) -> Array:
    """[game, seat from this one, card], with the cards in the order that this seat is shown."""
    rules, rows = store.rules, np.arange(len(store))[:, None]
    around = (seats[:, None] + np.arange(rules.num_players)) % rules.num_players
    hands = as_flags(store.games["hands"][rows, around], rules).astype(np.int64)
    if encoding.reorders:
        return np.take_along_axis(hands, card_orders(store, seats)[:, None], axis=2)
    return hands
