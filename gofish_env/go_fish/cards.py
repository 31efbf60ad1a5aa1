"""The names of the ranks, and the check of a deck."""

from collections.abc import Sequence

import numpy as np

from gofish_env.core.checks import brief, whole_number
from gofish_env.go_fish.rules import SUITS, Rules

SYMBOLS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
SINGULARS = (
    "ace", "two", "three", "four", "five", "six", "seven",
    "eight", "nine", "ten", "jack", "queen", "king",
)  # fmt: skip
PLURALS = tuple(word + ("es" if word == "six" else "s") for word in SINGULARS)


def checked_deck(deck: object, rules: Rules) -> list[int]:
    cards = deck.tolist() if isinstance(deck, np.ndarray) else deck
    if not isinstance(cards, Sequence) or isinstance(cards, str):
        raise ValueError(f"a deck is a list of ranks, not {brief(deck)}")
    if len(cards) != rules.deck_size:
        raise ValueError(f"the deck must have {rules.deck_size} cards, not {len(cards)}")
    ranks = [
        whole_number(f"card {place} of the deck", card, 0, rules.num_ranks - 1)
        for place, card in enumerate(cards)
    ]
    for rank in range(rules.num_ranks):
        if ranks.count(rank) != SUITS:
            raise ValueError(
                f"the deck must have {SUITS} cards of each rank, "
                f"but has {ranks.count(rank)} of rank {rank} ({PLURALS[rank]})"
            )
    return ranks
