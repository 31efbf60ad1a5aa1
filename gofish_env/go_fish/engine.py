"""The compiled functions of Go Fish's definition."""

from gofish_env.engine.state import left_of
from gofish_env.engine.streams import below
from gofish_env.go_fish.actions import split_action, write_asks
from gofish_env.go_fish.log import is_from_the_pond, read_entry, write_events
from gofish_env.go_fish.play import ask, deal_hands, may_ask, seats_with_cards
from gofish_env.go_fish.rules import SUITS
from gofish_env.go_fish.state import NO_RANK, RANK_SLOTS, GameRecord
from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array
from gofish_env.jit.rows import count_held, nth_held


@compiled
def deal(game: GameRecord, log: Array) -> None:
    if not game.stacked:
        for card in range(game.public.rules.deck_size):
            place = below(game.deal_rng, 0, card + 1)
            game.deck[card] = game.deck[place]
            game.deck[place] = card // SUITS
    deal_hands(game)
    write_events(log, game.public, 0)


@compiled
def is_legal(game: GameRecord, action: int) -> bool:
    target, rank = split_action(game.public, action)
    return may_ask(game.public, game.hands[game.public.current], target, rank)


@compiled
def play(game: GameRecord, action: int, log: Array) -> None:
    first = game.public.num_events
    target, rank = split_action(game.public, action)
    ask(game, target, rank)
    write_events(log, game.public, first)


@compiled
def write_mask(game: GameRecord, seat: int, mask: Array) -> None:
    write_asks(game.public, game.hands[seat], seat, mask)


@compiled
def random_action(game: GameRecord, rng: Array) -> int:
    """A uniform legal ask: a rank that the mover holds, of another seat that has cards."""
    public, hand = game.public, game.hands[game.public.current]
    rank = nth_held(hand, below(rng, 0, count_held(hand)))
    others = seats_with_cards(public) - 1
    others_skipped = pick = below(rng, 0, others)
    if others < public.rules.num_players - 1:
        with_cards = others_skipped = 0
        for places in range(1, public.rules.num_players):
            with_cards += public.hand_sizes[left_of(public, public.current, places)] > 0
            others_skipped += with_cards <= pick
    action: int = others_skipped * public.rules.num_ranks + rank
    return action


@compiled
def score(game: GameRecord, team: int) -> int:
    books: int = game.public.books[team]
    return books


@compiled
def hide(game: GameRecord, log: Array, copy: GameRecord) -> None:
    """The mover's hand. With a log, also its deal, in order of rank, and its draws."""
    rules, mover, deck = game.public.rules, game.public.current, copy.deck
    for rank in range(RANK_SLOTS):
        copy.hands[mover, rank] = game.hands[mover, rank]
    if not len(log):
        return
    for card in range(len(deck)):
        deck[card] = NO_RANK
    top = mover
    for rank in range(rules.num_ranks):
        for card in range(mover, rules.cards_dealt, rules.num_players):
            if game.deck[card] == rank:
                deck[top] = rank
                top += rules.num_players
    top = rules.cards_dealt
    for number in range(game.public.num_events):
        kind, seat, _, _, _ = read_entry(log[number])
        if is_from_the_pond(kind):
            deck[top] = game.deck[top] if seat == mover else NO_RANK
            top += 1
