"""A seat's estimate of where each card is."""

from gofish_env.engine.state import NOBODY
from gofish_env.jit.bits import lowest_bit
from gofish_env.jit.compiling import compiled, compiled_apart
from gofish_env.jit.pointers import local_record
from gofish_env.jit.records import Array, record_dtype
from gofish_env.literature.cards import write_cards
from gofish_env.literature.knowledge import SLOTS, list_slots
from gofish_env.literature.rules import MAX_CARDS, MAX_PLAYERS, SET_SIZE
from gofish_env.literature.state import NO_SET, GameRecord

ESTIMATE = record_dtype(("held", "f8", (MAX_PLAYERS, MAX_CARDS)))
_FIT = record_dtype(*((name, "f8", (MAX_CARDS,)) for name in ("by_slot", "by_card", "totals")))
_ROUNDS = 6
_TINY = 1e-9


@compiled
def estimate(game: GameRecord, held: Array) -> None:
    """The mover's."""
    estimate_for(game, game.public.current, game.deduced, held)


@compiled_apart
def estimate_for(game: GameRecord, viewer: int, possible: Array, held: Array) -> None:
    """Set `held[seat, card]` to a probability, by iterative proportional fitting.

    It is a weight for the slot times a weight for the card. The two are scaled in turn, until each
    slot is full and each card is in one place. The holders named so far in a claim count as true.
    """
    public, slots, fit = game.public, local_record(SLOTS), local_record(_FIT)
    hand, is_claiming = game.hands[viewer], viewer == public.current and game.claiming != NO_SET
    list_slots(public, viewer, hand, slots)
    for slot in range(slots.count):
        slots.takes[slot] &= possible[slots.seats[slot]]
        for place in range(SET_SIZE if is_claiming else 0):
            if game.named[place] != NOBODY and game.named[place] != slots.seats[slot]:
                slots.takes[slot] &= ~(1 << game.claiming * SET_SIZE + place)
    for card in range(MAX_CARDS):
        fit.by_card[card] = 1.0
    for _ in range(_ROUNDS):
        for card in range(MAX_CARDS):
            fit.totals[card] = _TINY
        for slot in range(slots.count):
            total, cards = _TINY, slots.takes[slot]
            while cards:
                total, cards = total + fit.by_card[lowest_bit(cards)], cards & cards - 1
            fit.by_slot[slot], cards = slots.sizes[slot] / total, slots.takes[slot]
            while cards:
                fit.totals[lowest_bit(cards)] += fit.by_slot[slot]
                cards &= cards - 1
        for card in range(MAX_CARDS):
            fit.by_card[card] = 1 / fit.totals[card]
    for seat in range(MAX_PLAYERS):
        write_cards(held[seat], 0, possible[seat] & (public.shown | hand), MAX_CARDS)
    for slot in range(slots.count):
        row, cards = held[slots.seats[slot]], slots.takes[slot]
        while cards:
            row[lowest_bit(cards)] += fit.by_slot[slot] * fit.by_card[lowest_bit(cards)]
            cards &= cards - 1
