"""What the table has heard, and all that one seat can deduce from that and its own hand.

Cards move only face up, so a card that has not been shown is still where it was dealt. Three facts
and the hand sizes then say exactly which deals fit the asks and claims so far:

- `shown`: the cards that have changed hands or been claimed.
- `may_hold[seat]`: the cards that no event has ruled out of that hand.
- `holds_one[seat]`: the sets of which the seat must have a card that has not been shown.

A wrong claim that hides its holders needs no more. The new hand sizes say how many of its cards
each seat had, and which those were has no bearing on any other set.
"""

from typing import Annotated, Protocol

from gofish_env.jit.bits import count_bits, lowest_bit
from gofish_env.jit.compiling import compiled, compiled_apart
from gofish_env.jit.pointers import local_record
from gofish_env.jit.records import Array, dtype_of, record_dtype
from gofish_env.literature.cards import cards_of, first_set, has, sets_with_several, whole_sets
from gofish_env.literature.rules import MAX_CARDS, MAX_PLAYERS, SET_SIZE
from gofish_env.literature.state import GameRecord, PublicRecord


@compiled
def hear_ask(public: PublicRecord, asker: int, card: int) -> None:
    """The asker lacks the card, and holds another of its set."""
    public.may_hold[asker] &= ~(1 << card)
    same_set = cards_of(card // SET_SIZE)
    if not public.may_hold[asker] & public.shown & same_set:
        public.holds_one[asker] |= same_set


@compiled
def hear_miss(public: PublicRecord, target: int, card: int) -> None:
    public.may_hold[target] &= ~(1 << card)


@compiled
def hear_hit(public: PublicRecord, asker: int, target: int, card: int) -> None:
    if not has(public.shown, card):  # It may be the very card that the target asked with.
        public.holds_one[target] &= ~cards_of(card // SET_SIZE)
    public.shown |= 1 << card
    for seat in range(MAX_PLAYERS):
        public.may_hold[seat] &= ~(1 << card)
    public.may_hold[asker] |= 1 << card


@compiled
def hear_claim(public: PublicRecord, cards: int) -> None:
    public.shown |= cards
    for seat in range(MAX_PLAYERS):
        public.may_hold[seat] &= ~cards
        public.holds_one[seat] &= ~cards


@compiled
def blur_concealed(public: PublicRecord, viewer: int, dealt_to: Array) -> None:
    """Put the holders of each set's concealed cards in order. The viewer knows no more of them."""
    unseen = concealed_from(public, viewer, dealt_to)
    while unseen:
        card, unseen = lowest_bit(unseen), unseen & unseen - 1
        for other in range(card + 1, (card // SET_SIZE + 1) * SET_SIZE):
            if has(unseen, other) and dealt_to[other] < dealt_to[card]:
                dealt_to[card], dealt_to[other] = dealt_to[other], dealt_to[card]


@compiled
def concealed_from(public: PublicRecord, viewer: int, dealt_to: Array) -> int:
    cards = public.concealed
    for card in range(MAX_CARDS if cards else 0):
        cards &= ~((dealt_to[card] == viewer) << card)
    return cards


class Slots(Protocol):
    """The room for unseen cards in the other hands, such that a deal fits if it fills every slot.

    A seat has a slot of one card for each set in its `holds_one`, and a slot for all the rest.
    """

    count: int
    seats: Annotated[Array, "i8", MAX_CARDS]  # by slot
    sizes: Annotated[Array, "i8", MAX_CARDS]  # how many cards it takes
    takes: Annotated[Array, "i8", MAX_CARDS]  # the cards that may go there


SLOTS = dtype_of(Slots)
SEATS = record_dtype(("cards", "i8", (MAX_PLAYERS,)))  # for a `local_record`
_EXCHANGES = record_dtype(("holds", "i8", (MAX_CARDS,)), ("reaches", "i8", (MAX_CARDS,)))


@compiled
def list_slots(public: PublicRecord, viewer: int, hand: int, slots: Slots) -> None:
    slots.count = 0
    for seat in range(public.rules.num_players):
        if seat == viewer:
            continue
        unseen, sets = public.may_hold[seat] & ~public.shown & ~hand, public.holds_one[seat]
        room = public.hand_sizes[seat] - count_bits(public.may_hold[seat] & public.shown)
        while sets:
            one_set = cards_of(first_set(sets))
            _add_slot(slots, seat, 1, unseen & one_set)
            sets, room = sets & ~one_set, room - 1
        if room:
            _add_slot(slots, seat, room, unseen)


@compiled
def _add_slot(slots: Slots, seat: int, size: int, takes: int) -> None:
    slots.seats[slots.count], slots.sizes[slots.count], slots.takes[slots.count] = seat, size, takes
    slots.count += 1


@compiled_apart
def deduce(game: GameRecord, viewer: int, possible: Array) -> None:
    """Set `possible[seat]` to the cards that the seat holds in some deal that fits the viewer's.

    Any two deals that fit differ by rings of slots, in which each slot takes a card from the next.
    So a slot can have a card just when it and the card's slot can each reach the other (Régin's
    filter for matchings). The rings are sought from the true deal, which saves finding one that
    fits. Every deal that fits gives the same answer, so the answer tells nothing of the true one.
    """
    public, slots, exchanges = game.public, local_record(SLOTS), local_record(_EXCHANGES)
    holds, reaches, left = exchanges.holds, exchanges.reaches, ~public.shown
    list_slots(public, viewer, game.hands[viewer], slots)
    for slot in range(slots.count):
        held = game.hands[slots.seats[slot]] & slots.takes[slot] & left
        holds[slot] = held & -held if slots.sizes[slot] == 1 else held
        reaches[slot] = slots.takes[slot]
        left &= ~holds[slot]
    for via in range(slots.count):
        passed, onward = holds[via], reaches[via]
        for slot in range(slots.count):
            reaches[slot] |= onward if reaches[slot] & passed else 0
    for seat in range(MAX_PLAYERS):
        possible[seat] = public.may_hold[seat] & public.shown
    possible[viewer] = game.hands[viewer]
    for slot in range(slots.count):
        in_rings = 0
        for other in range(slots.count):
            in_rings |= holds[other] if reaches[other] == reaches[slot] else 0
        possible[slots.seats[slot]] |= slots.takes[slot] & in_rings


@compiled
def doubted_sets(game: GameRecord, viewer: int) -> int:
    """The cards of some sets that the viewer cannot know to be wholly on its team.

    An opponent has a card of each, or would after one swap with a partner that fits all the
    evidence. This is far quicker than `deduce`, which it often spares.
    """
    public, doubted = game.public, 0
    for opponent in range(1 - viewer % 2, public.rules.num_players, 2):
        doubted |= game.hands[opponent]
        theirs = _swappable_cards(game, opponent)
        for partner in range(viewer % 2, public.rules.num_players, 2):
            if partner != viewer and theirs & public.may_hold[partner]:
                doubted |= _swappable_cards(game, partner) & public.may_hold[opponent]
    return whole_sets(doubted)


@compiled
def _swappable_cards(game: GameRecord, seat: int) -> int:
    """Those that are not shown, and that the seat did not need for its asks."""
    unseen = game.hands[seat] & ~game.public.shown
    return int(unseen & (~game.public.holds_one[seat] | sets_with_several(unseen)))


@compiled
def recall(game: GameRecord, viewer: int, possible: Array) -> None:
    """As `deduce`. The mover's answer is kept, as a policy's copy of a game lacks the deal."""
    if viewer == game.public.current:
        for seat in range(MAX_PLAYERS):
            possible[seat] = game.deduced[seat]
    else:
        deduce(game, viewer, possible)


@compiled
def located(possible: Array) -> int:
    """The cards that only one seat can hold."""
    once = twice = 0
    for seat in range(MAX_PLAYERS):
        twice |= once & possible[seat]
        once |= possible[seat]
    return once & ~twice


@compiled
def open_to(possible: Array, team: int) -> int:
    """The cards that some seat of the team can hold."""
    cards = 0
    for place in range(MAX_PLAYERS // 2):
        cards |= possible[2 * place + team]
    return cards


@compiled
def opposed_sets(game: GameRecord) -> int:
    """The cards of the sets of which the mover knows that the other team holds some."""
    public, team = game.public, game.public.current % 2
    theirs = public.in_play & ~open_to(game.deduced, team)
    return whole_sets(theirs) | open_to(public.holds_one, 1 - team)


@compiled
def proven_sets(game: GameRecord) -> int:
    """The cards of the sets that the mover can claim with certainty."""
    ours = located(game.deduced) & open_to(game.deduced, game.public.current % 2)
    return game.public.in_play & ~whole_sets(~ours)
