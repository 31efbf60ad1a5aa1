"""The cards and their sets. Compiled code holds any group of cards as one number, a bit a card."""

import numpy as np

from gofish_env.jit.bits import bit_writer, lowest_bit
from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array
from gofish_env.literature.rules import MAX_SETS, SET_SIZE, Rules

_SUITS = {"♣": "clubs", "♦": "diamonds", "♥": "hearts", "♠": "spades"}
_RANKS = "2", "3", "4", "5", "6", "7", "9", "10", "J", "Q", "K", "A"

CARD_NAMES = (
    *(rank + suit for suit in _SUITS for rank in _RANKS),
    *("8" + suit for suit in _SUITS),
    *("red joker", "black joker"),
)
SET_NAMES = (
    *(f"{half} {suit}" for suit in _SUITS.values() for half in ("low", "high")),
    "eights and jokers",
)

_FIRST_SET = (1 << SET_SIZE) - 1
FIRST_CARDS = sum(1 << SET_SIZE * each for each in range(MAX_SETS))
_USUAL_SETS = 8
_USUAL_DECK = _USUAL_SETS * SET_SIZE
_write_usual_sets = bit_writer(_USUAL_SETS)
_write_usual_deck, write_set = bit_writer(_USUAL_DECK), bit_writer(SET_SIZE)


@compiled
def cards_of(set_: int) -> int:
    return _FIRST_SET << SET_SIZE * set_


@compiled
def whole_sets(cards: int) -> int:
    """All six cards of each set that has one among these."""
    pairs = cards | cards >> 1
    return ((pairs | pairs >> 2 | pairs >> 4) & FIRST_CARDS) * _FIRST_SET


@compiled
def sets_with_several(cards: int) -> int:
    """All six cards of each set that has two or more among these."""
    return whole_sets(cards & cards - (whole_sets(cards) & FIRST_CARDS))


@compiled
def first_set(cards: int) -> int:
    """The lowest set that has a card among these."""
    set_: int = lowest_bit(cards) // SET_SIZE
    return set_


@compiled
def has(cards: int, card: int) -> bool:
    return bool(cards >> card & 1)


@compiled
def write_cards(out: Array, at: int, cards: int, num_cards: int) -> int:
    """Write a 0 or a 1 for each card of the deck. Returns the place after them."""
    _write_usual_deck(out, at, cards)
    if num_cards > _USUAL_DECK:
        write_set(out, at + _USUAL_DECK, cards >> _USUAL_DECK)
    return at + num_cards


@compiled
def write_sets(out: Array, at: int, cards: int, num_sets: int) -> int:
    """The same for each set, by its first card."""
    packed = cards & FIRST_CARDS
    packed = (packed | packed >> 5) & 0x3003003003  # Neighbours close up, into twos and then fours.
    packed = (packed | packed >> 10) & 0xF00000F
    _write_usual_sets(out, at, packed | packed >> 20)
    if num_sets > _USUAL_SETS:
        out[at + _USUAL_SETS] = has(cards, _USUAL_DECK)
    return at + num_sets


def as_flags(groups: Array, rules: Rules) -> Array:
    """[..., card]: which cards are in each group."""
    return np.asarray(np.asarray(groups)[..., None] >> np.arange(rules.num_cards) & 1, bool)
