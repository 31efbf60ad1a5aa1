"""Where the network's features are read from, in an observation."""

from math import prod
from typing import Protocol

import numpy as np

from gofish_env.engine.encoding import find_encoding
from gofish_env.jit.records import Array, dtype_of
from gofish_env.literature.rules import Rules


class FeatureLayout(Protocol):
    num_seats: int
    num_sets: int
    num_cards: int
    wrong_claims_lose: bool  # whether the opponents score every wrong claim
    idle_penalty: bool
    # The rest say where the observation's field of that name starts.
    hand: int
    located: int
    holds_one: int
    in_play: int
    claiming: int
    named: int
    hand_sizes: int
    scores: int
    asks_used: int
    may_hold: int
    chances: int
    asks: int
    passed_over: int
    turns_since_own_ask: int
    turns_since_any_ask: int
    idle_asks: int
    beliefs: int  # These two are 0 in "summary", which lacks them.
    habits: int


FEATURE_LAYOUT = dtype_of(FeatureLayout)


def feature_layout(rules: Rules, encoding: str, idle_penalty: bool) -> Array:
    values = {
        "num_seats": rules.num_players,
        "num_sets": rules.num_sets,
        "num_cards": rules.num_cards,
        "wrong_claims_lose": rules.wrong_claim == "opponents",
        "idle_penalty": idle_penalty,
        "beliefs": 0,
        "habits": 0,
    }
    start = 0
    for field in find_encoding(encoding, rules).layout(rules):
        values[field.name] = start
        start += prod(field.shape)
    return np.array([tuple(values[name] for name in FEATURE_LAYOUT.names or ())], FEATURE_LAYOUT)
