"""What one seat's history says about the deck.

A set of places in the deck is an integer, with a bit for each place. Each thing heard bounds how
many cards of a rank lie in the places from which some seat has had its cards so far.
"""

from typing import Annotated, Any, Protocol

from gofish_env.go_fish.log import is_from_the_pond, read_entry
from gofish_env.go_fish.rules import FULL_DECK, MAX_PLAYERS, MAX_RANKS, SUITS
from gofish_env.go_fish.state import NO_RANK, EventKind, GameRecord
from gofish_env.jit.bits import count_bits
from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array

EVERYWHERE = 2**FULL_DECK - 1


class Clues(Protocol):
    unseen: int  # the places of the cards that the seat has not seen
    seen: Annotated[Array, "i8", MAX_RANKS]  # the places where it saw the rank
    barred: Annotated[Array, "i8", MAX_RANKS]  # places where the rank is not
    # At [rank, seat, n]: places that hold no more than n cards of the rank, and places that hold
    # more than n. There, EVERYWHERE says nothing.
    at_most: Annotated[Array, "i8", MAX_RANKS, MAX_PLAYERS, SUITS]
    more_than: Annotated[Array, "i8", MAX_RANKS, MAX_PLAYERS, SUITS]
    received: Annotated[Array, "i8", MAX_PLAYERS]  # the places that its cards came from
    traded: Annotated[Array, "i8", MAX_PLAYERS, MAX_RANKS]  # cards taken, less given and booked


@compiled
def gather_clues(clues: Clues, game: GameRecord, log: Array, viewer: int) -> None:
    """Fill in blank clues. Of the deck, only the cards that `viewer` has seen are read."""
    rules = game.public.rules
    _hear_deal(clues, game, viewer)
    place, wanted = int(rules.cards_dealt), NO_RANK
    for number in range(game.public.num_events):
        kind, seat, rank, target, count = read_entry(log[number])
        if kind == EventKind.ASK:
            _hear_ask(clues, rules, seat, target, rank, count)
            wanted = rank
        elif kind == EventKind.BOOK:
            _holds(clues, seat, rank, count, SUITS)
            clues.traded[seat, rank] -= count
        elif is_from_the_pond(kind):
            _holds_no_book(clues, rules, seat)
            clues.received[seat] |= 1 << place
            if seat == viewer or kind == EventKind.CATCH:
                _see(clues, place, game.deck[place] if seat == viewer else rank)
            elif kind == EventKind.DRAW and rules.lucky_draw:
                clues.barred[wanted] |= 1 << place
            place += 1
    for seat in range(rules.num_players):
        _holds_no_book(clues, rules, seat)


@compiled
def _hear_deal(clues: Clues, game: GameRecord, viewer: int) -> None:
    rules = game.public.rules
    clues.unseen = (1 << int(rules.deck_size)) - 1
    for place in range(rules.cards_dealt):
        clues.received[place % rules.num_players] |= 1 << place
    top = viewer  # A seat cannot tell the order of its deal, so its cards go in order of rank.
    for rank in range(rules.num_ranks):
        for place in range(viewer, rules.cards_dealt, rules.num_players):
            if game.deck[place] == rank:
                _see(clues, top, rank)
                top += int(rules.num_players)
        for seat in range(rules.num_players):
            for n in range(SUITS):
                clues.more_than[rank, seat, n] = EVERYWHERE


@compiled
def _hear_ask(clues: Clues, rules: Any, asker: int, target: int, rank: int, count: int) -> None:
    no_book = rules.book_size - 1
    _holds(clues, asker, rank, 1, no_book)
    _holds(clues, target, rank, count, count if rules.give_all or not count else no_book)
    clues.traded[asker, rank] += count
    clues.traded[target, rank] -= count


@compiled
def _see(clues: Clues, place: int, rank: int) -> None:
    clues.seen[rank] |= 1 << place
    clues.unseen &= ~(1 << place)


@compiled
def _holds(clues: Clues, seat: int, rank: int, fewest: int, most: int) -> None:
    traded = clues.traded[seat, rank]
    for n in range(fewest - traded):
        clues.more_than[rank, seat, n] &= clues.received[seat]
    if most - traded < SUITS:
        clues.at_most[rank, seat, most - traded] = clues.received[seat]


@compiled
def _holds_no_book(clues: Clues, rules: Any, seat: int) -> None:
    for rank in range(rules.num_ranks):
        _holds(clues, seat, rank, 0, rules.book_size - 1)


@compiled
def room_for(clues: Clues, players: int, rank: int, others: int) -> int:
    """The places where a card of the rank may lie, if its other three lie in `others`."""
    room = _spare_room(clues, players, rank, others)
    for seat in range(players):
        for n in range(SUITS):
            places = clues.more_than[rank, seat, n]
            room &= places if count_bits(others & places) <= n else EVERYWHERE
    return room


@compiled
def some_places_for(clues: Clues, players: int, rank: int) -> int:
    """Four places that agree with all that is known of this rank, whatever the others need."""
    chosen: int = clues.seen[rank]
    for seat in range(players):
        for n in range(SUITS):
            places = clues.more_than[rank, seat, n]
            if places != EVERYWHERE and count_bits(chosen & places) <= n:
                # The latest place counts against the fewest of the upper bounds.
                chosen |= _latest(places & _spare_room(clues, players, rank, chosen))
    for _ in range(SUITS - count_bits(chosen)):
        chosen |= _latest(_spare_room(clues, players, rank, chosen))
    return chosen


@compiled
def _spare_room(clues: Clues, players: int, rank: int, others: int) -> int:
    """The places where one more card of the rank would not be one too many."""
    room: int = clues.unseen & ~clues.barred[rank] & ~others
    for seat in range(players):
        for n in range(SUITS):
            places = clues.at_most[rank, seat, n]
            room &= ~places if count_bits(others & places) >= n else EVERYWHERE
    return room


@compiled
def _latest(places: int) -> int:
    while places & (places - 1):
        places &= places - 1
    return places
