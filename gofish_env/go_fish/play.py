"""The rules of Go Fish. Every environment, match and rollout runs these functions."""

from gofish_env.engine.state import NOBODY, left_of
from gofish_env.go_fish.knowledge import (
    hear_book,
    hear_deal,
    hear_holds,
    hear_no_book,
    hear_no_more,
    hear_secret_draw,
    hear_takes,
)
from gofish_env.go_fish.log import announce
from gofish_env.go_fish.rules import MAX_PLAYERS, SUITS
from gofish_env.go_fish.state import NO_RANK, RANK_SLOTS, EventKind, GameRecord, PublicRecord
from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array


@compiled
def may_ask(public: PublicRecord, hand: Array, target: int, rank: int) -> bool:
    """Whether the mover, holding `hand`, may ask another seat for the rank."""
    return bool((hand[rank] > 0) & (public.hand_sizes[target] > 0))


@compiled
def ask(game: GameRecord, target: int, rank: int) -> None:
    """Play one legal ask, up to the next decision."""
    public = game.public
    asker = public.current
    held = game.hands[target, rank]
    count: int = held if public.rules.give_all or not held else 1
    public.num_moves += 1
    public.moved_at[asker] = public.num_events
    announce(public, EventKind.ASK, asker, rank, target, count)
    hear_holds(public, asker, rank, 1)
    if count:
        hand_over(game, target, rank, count)
        keeps_turn, newest = True, rank
    else:
        hear_no_more(public, target, rank)
        keeps_turn, newest = go_fish(game, rank)
    if newest != NO_RANK and game.hands[asker, newest] == public.rules.book_size:
        lay_book(game, asker, newest)
        hear_book(public, asker, newest)
    hear_no_book(public, asker, rank)
    settle(game, keeps_turn)


@compiled
def hand_over(game: GameRecord, giver: int, rank: int, count: int) -> None:
    public = game.public
    hear_holds(public, giver, rank, count)
    if public.rules.give_all:
        hear_no_more(public, giver, rank)
    public.known[giver, rank] -= count
    add_cards(game, giver, rank, -count)
    add_cards(game, public.current, rank, count)
    hear_takes(public, public.current, rank, count)


@compiled
def go_fish(game: GameRecord, wanted: int) -> tuple[bool, int]:
    """The mover draws. Returns whether that was a catch, and the rank drawn."""
    public = game.public
    seat = public.current
    if not public.pond_size:
        return False, NO_RANK
    rank = draw(game, seat)
    caught = public.rules.lucky_draw and rank == wanted
    if caught:
        announce(public, EventKind.CATCH, seat, rank, NOBODY, 1)
    else:
        announce(public, EventKind.DRAW, seat, NO_RANK, NOBODY, 1)
    if caught or game.hands[seat, rank] == public.rules.book_size:
        hear_takes(public, seat, rank, 1)
    else:
        hear_secret_draw(public, seat, wanted if public.rules.lucky_draw else NO_RANK)
    return caught, rank


@compiled
def draw(game: GameRecord, seat: int) -> int:
    rank: int = game.deck[game.public.rules.deck_size - game.public.pond_size]
    game.public.pond_size -= 1
    add_cards(game, seat, rank, 1)
    return rank


@compiled
def add_cards(game: GameRecord, seat: int, rank: int, count: int) -> None:
    game.hands[seat, rank] += count
    game.public.hand_sizes[seat] += count


@compiled
def lay_book(game: GameRecord, seat: int, rank: int) -> None:
    public = game.public
    add_cards(game, seat, rank, -public.rules.book_size)
    public.in_play[rank] -= public.rules.book_size
    public.bookers[rank, 1 if public.in_play[rank] else 0] = seat
    public.books[seat] += 1
    public.books_left -= 1
    announce(public, EventKind.BOOK, seat, rank, NOBODY, public.rules.book_size)


@compiled
def settle(game: GameRecord, keeps_turn: bool) -> None:
    """Once the books are down: end the game, or refill and find the next seat that can ask."""
    public = game.public
    if has_ended(public):
        public.over = True
        return
    if public.rules.refill_immediate and seats_with_cards(public) < public.rules.num_players:
        for places in range(public.rules.num_players):
            refill(game, left_of(public, public.current, places))
    public.current = left_of(public, public.current, 0 if keeps_turn else 1)
    while True:
        refill(game, public.current)
        if public.hand_sizes[public.current] and seats_with_cards(public) > 1:
            break
        announce(public, EventKind.PASS, public.current, NO_RANK, NOBODY, 0)
        public.current = left_of(public, public.current, 1)
    public.over = public.truncated = public.num_moves >= public.rules.max_asks


@compiled
def has_ended(public: PublicRecord) -> bool:
    rules = public.rules
    if rules.end_all_books:
        return not public.books_left
    pond_ran_out = rules.cards_dealt < rules.deck_size and not public.pond_size
    return pond_ran_out or seats_with_cards(public) < rules.num_players


@compiled
def seats_with_cards(public: PublicRecord) -> int:
    count = 0
    for seat in range(MAX_PLAYERS):
        count += public.hand_sizes[seat] > 0
    return count


@compiled
def refill(game: GameRecord, seat: int) -> None:
    public = game.public
    if not public.hand_sizes[seat] and public.pond_size:
        draw(game, seat)
        announce(public, EventKind.REFILL, seat, NO_RANK, NOBODY, 1)
        hear_secret_draw(public, seat, NO_RANK)


@compiled
def deal_hands(game: GameRecord) -> None:
    """Start a game from the deck as it lies."""
    public, rules = game.public, game.public.rules
    clear_game(game)
    seat = 0
    for _ in range(rules.cards_dealt):
        draw(game, seat)
        seat = left_of(public, seat, 1)
    for seat in range(rules.num_players):
        for rank in range(rules.num_ranks):
            while game.hands[seat, rank] >= rules.book_size:
                lay_book(game, seat, rank)
    hear_deal(public)
    settle(game, True)


@compiled
def clear_game(game: GameRecord) -> None:
    public, rules = game.public, game.public.rules
    public.num_moves = public.num_events = public.current = 0
    public.over = public.truncated = False
    public.pond_size = rules.deck_size
    public.books_left = rules.deck_size // rules.book_size
    for seat in range(MAX_PLAYERS):
        public.hand_sizes[seat] = public.books[seat] = public.moved_at[seat] = 0
        for rank in range(RANK_SLOTS):
            game.hands[seat, rank] = 0
    for rank in range(rules.num_ranks):
        public.in_play[rank] = SUITS
