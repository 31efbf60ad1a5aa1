"""The mover's estimate of where each card is."""

from gofish_env.core.state import NOBODY
from gofish_env.jit.bits import lowest_bit
from gofish_env.jit.compiling import compiled_apart
from gofish_env.jit.pointers import local_record
from gofish_env.jit.records import Array, record_dtype
from gofish_env.literature.cards import has
from gofish_env.literature.knowledge import SLOTS, list_slots
from gofish_env.literature.rules import MAX_CARDS, MAX_PLAYERS, SET_SIZE
from gofish_env.literature.state import NO_SET, GameRecord

ESTIMATE = record_dtype(("held", "f8", (MAX_PLAYERS, MAX_CARDS)))
_FIT = record_dtype(("by_slot", "f8", (MAX_CARDS,)), ("by_card", "f8", (MAX_CARDS,)))
_ROUNDS = 6
_TINY = 1e-9


@compiled_apart
def estimate(game: GameRecord, held: Array) -> None:
    """Set `held[seat, card]` to a probability, by iterative proportional fitting.

    It is a weight for the slot times a weight for the card. The two are scaled in turn, until each
    slot is full and each card is in one place. The holders named so far in a claim count as true.
    """
    public, slots, fit = game.public, local_record(SLOTS), local_record(_FIT)
    hand = game.hands[public.current]
    list_slots(public, public.current, hand, slots)
    for slot in range(slots.count):
        slots.takes[slot] &= game.deduced[slots.seats[slot]]
        for place in range(SET_SIZE if game.claiming != NO_SET else 0):
            if game.named[place] != NOBODY and game.named[place] != slots.seats[slot]:
                slots.takes[slot] &= ~(1 << game.claiming * SET_SIZE + place)
    for card in range(MAX_CARDS):
        fit.by_card[card] = 1.0
    for _ in range(_ROUNDS):
        for slot in range(slots.count):
            total, cards = _TINY, slots.takes[slot]
            while cards:
                total, cards = total + fit.by_card[lowest_bit(cards)], cards & cards - 1
            fit.by_slot[slot] = slots.sizes[slot] / total
        for card in range(MAX_CARDS):
            total = _TINY
            for slot in range(slots.count):
                total += fit.by_slot[slot] * has(slots.takes[slot], card)
            fit.by_card[card] = 1 / total
    for seat in range(MAX_PLAYERS):
        for card in range(MAX_CARDS):
            held[seat, card] = has(game.deduced[seat] & (public.shown | hand), card)
    for slot in range(slots.count):
        for card in range(MAX_CARDS):
            share = fit.by_slot[slot] * fit.by_card[card]
            held[slots.seats[slot], card] += share * has(slots.takes[slot], card)
