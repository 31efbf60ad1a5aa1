"""The rules of Go Fish. Every environment, match and rollout runs these functions."""

from gofish_env.game.compiling import compiled
from gofish_env.game.knowledge import (
    hear_book,
    hear_deal,
    hear_holds,
    hear_no_book,
    hear_no_more,
    hear_secret_draw,
    hear_takes,
)
from gofish_env.game.rules import MAX_PLAYERS, SUITS
from gofish_env.game.state import (
    NO_RANK,
    NOBODY,
    RANK_SLOTS,
    Array,
    EventKind,
    GameRecord,
    TableRecord,
    announce,
    left_of,
)


@compiled
def may_ask(table: TableRecord, hand: Array, target: int, rank: int) -> bool:
    """Whether the mover, holding `hand`, may ask another seat for the rank."""
    return bool((hand[rank] > 0) & (table.hand_sizes[target] > 0))


@compiled
def ask(game: GameRecord, target: int, rank: int) -> int:
    """Play one legal ask, up to the next decision. Returns how many cards were handed over."""
    table = game.table
    asker = table.current
    held = game.hands[target, rank]
    count: int = held if table.rules.give_all else min(held, 1)
    table.num_asks += 1
    table.moved_at[asker] = table.num_events
    announce(table, EventKind.ASK, asker, rank, target, count)
    hear_holds(table, asker, rank, 1)
    if count:
        hand_over(game, target, rank, count)
        keeps_turn, newest = True, rank
    else:
        hear_no_more(table, target, rank)
        keeps_turn, newest = go_fish(game, rank)
    if newest != NO_RANK and game.hands[asker, newest] == table.rules.book_size:
        lay_book(game, asker, newest)
        hear_book(table, asker, newest)
    hear_no_book(table, asker, rank)
    settle(game, keeps_turn)
    return count


@compiled
def hand_over(game: GameRecord, giver: int, rank: int, count: int) -> None:
    table = game.table
    hear_holds(table, giver, rank, count)
    if table.rules.give_all:
        hear_no_more(table, giver, rank)
    table.known[giver, rank] -= count
    add_cards(game, giver, rank, -count)
    add_cards(game, table.current, rank, count)
    hear_takes(table, table.current, rank, count)


@compiled
def go_fish(game: GameRecord, wanted: int) -> tuple[bool, int]:
    """The mover draws. Returns whether that was a catch, and the rank drawn."""
    table = game.table
    seat = table.current
    if not table.pond_size:
        return False, NO_RANK
    rank = draw(game, seat)
    caught = table.rules.lucky_draw and rank == wanted
    if caught:
        announce(table, EventKind.CATCH, seat, rank, NOBODY, 1)
    else:
        announce(table, EventKind.DRAW, seat, NO_RANK, NOBODY, 1)
    if caught or game.hands[seat, rank] == table.rules.book_size:
        hear_takes(table, seat, rank, 1)
    else:
        hear_secret_draw(table, seat, wanted if table.rules.lucky_draw else NO_RANK)
    return caught, rank


@compiled
def draw(game: GameRecord, seat: int) -> int:
    rank = int(game.deck[game.table.rules.deck_size - game.table.pond_size])
    game.table.pond_size -= 1
    add_cards(game, seat, rank, 1)
    return rank


@compiled
def add_cards(game: GameRecord, seat: int, rank: int, count: int) -> None:
    game.hands[seat, rank] += count
    game.table.hand_sizes[seat] += count


@compiled
def lay_book(game: GameRecord, seat: int, rank: int) -> None:
    table = game.table
    add_cards(game, seat, rank, -table.rules.book_size)
    table.in_play[rank] -= table.rules.book_size
    table.bookers[rank, int(table.in_play[rank] > 0)] = seat
    table.books[seat] += 1
    table.books_left -= 1
    announce(table, EventKind.BOOK, seat, rank, NOBODY, table.rules.book_size)


@compiled
def settle(game: GameRecord, keeps_turn: bool) -> None:
    """Once the books are down: end the game, or refill and find the next seat that can ask."""
    table = game.table
    if has_ended(table):
        table.over = True
        return
    if table.rules.refill_at_once and seats_with_cards(table) < table.rules.num_players:
        for places in range(table.rules.num_players):
            refill(game, left_of(table, table.current, places))
    table.current = left_of(table, table.current, 0 if keeps_turn else 1)
    while True:
        refill(game, table.current)
        if table.hand_sizes[table.current] and seats_with_cards(table) > 1:
            break
        announce(table, EventKind.PASS, table.current, NO_RANK, NOBODY, 0)
        table.current = left_of(table, table.current, 1)
    table.over = table.truncated = table.num_asks >= table.rules.max_asks


@compiled
def has_ended(table: TableRecord) -> bool:
    rules = table.rules
    if not rules.first_out:
        return not table.books_left
    pond_ran_out = rules.cards_dealt < rules.deck_size and not table.pond_size
    return bool(pond_ran_out or seats_with_cards(table) < rules.num_players)


@compiled
def seats_with_cards(table: TableRecord) -> int:
    count = 0
    for seat in range(MAX_PLAYERS):
        count += table.hand_sizes[seat] > 0
    return count


@compiled
def refill(game: GameRecord, seat: int) -> None:
    table = game.table
    if not table.hand_sizes[seat] and table.pond_size:
        draw(game, seat)
        announce(table, EventKind.REFILL, seat, NO_RANK, NOBODY, 1)
        hear_secret_draw(table, seat, NO_RANK)


@compiled
def deal(game: GameRecord) -> None:
    """Start a game from the deck as it lies."""
    table, rules = game.table, game.table.rules
    clear_table(game)
    seat = 0
    for _ in range(rules.cards_dealt):
        draw(game, seat)
        seat = left_of(table, seat, 1)
    for seat in range(rules.num_players):
        for rank in range(rules.num_ranks):
            while game.hands[seat, rank] >= rules.book_size:
                lay_book(game, seat, rank)
    hear_deal(table)
    settle(game, True)


@compiled
def clear_table(game: GameRecord) -> None:
    table, rules = game.table, game.table.rules
    table.num_asks = table.num_events = table.current = 0
    table.over = table.truncated = False
    table.pond_size = rules.deck_size
    table.books_left = rules.deck_size // rules.book_size
    for seat in range(MAX_PLAYERS):
        table.hand_sizes[seat] = table.books[seat] = table.moved_at[seat] = 0
        for rank in range(RANK_SLOTS):
            game.hands[seat, rank] = 0
    for rank in range(rules.num_ranks):
        table.in_play[rank] = SUITS
