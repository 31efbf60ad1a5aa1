"""Draw a deck that would have given one seat exactly the game it has seen.

Each thing heard bounds how many cards of a rank a seat can have had from the deck by then.
Simulated annealing swaps cards of a freshly shuffled deck until no bound is broken. Its moves
are symmetric, so all decks that fit are about equally likely. The true deck is never read.
"""

from collections.abc import Sequence

import numpy as np

from gofish_env.game.compiling import compiled, kernel
from gofish_env.game.events import FROM_THE_POND, Event
from gofish_env.game.rules import SUITS, Rules
from gofish_env.game.state import NO_RANK, Array
from gofish_env.game.streams import below, uniform

_COLDEST = 9.0  # At this inverse temperature a deck that fits almost never breaks again.


class _Clues:
    """What the history says of the deck. The pond counts as one more seat, with no bounds."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.cards = np.full(rules.deck_size, NO_RANK)  # those that the seat saw
        self.barred = np.full(rules.deck_size, NO_RANK)  # a rank that each card is not
        self.owners = np.full(rules.deck_size, rules.num_players)
        self.owners[: rules.cards_dealt] = np.arange(rules.cards_dealt) % rules.num_players
        self.taken = rules.cards_dealt
        self.received = np.bincount(self.owners, minlength=rules.num_players + 1)
        # [seat, rank]: cards gained from other players, less cards given and booked
        self.traded = np.zeros((rules.num_players, rules.num_ranks), int)
        # [seat, rank, n]: bounds on the rank's count among the seat's first n cards from the deck
        shape = (rules.num_players + 1, rules.num_ranks, rules.deck_size + 1)
        self.fewest, self.most = np.zeros(shape, np.int8), np.full(shape, SUITS, np.int8)

    def holds(self, seat: int, rank: int, fewest: int, most: int = SUITS) -> None:
        now, traded = (seat, rank, self.received[seat]), self.traded[seat, rank]
        self.fewest[now] = max(self.fewest[now], fewest - traded)
        self.most[now] = min(self.most[now], most - traded)

    def holds_no_book(self, seat: int) -> None:
        most = self.most[seat, :, self.received[seat]]
        most[:] = np.minimum(most, self.rules.book_size - 1 - self.traded[seat])

    def hear(self, history: Sequence[Event]) -> None:
        wanted = NO_RANK
        for event in history:
            rank = NO_RANK if event.rank is None else event.rank
            if event.kind == "book":
                self.holds(event.seat, rank, event.count)
                self.traded[event.seat, rank] -= event.count
            elif event.kind in FROM_THE_POND:
                self.holds_no_book(event.seat)
                self.owners[self.taken], self.cards[self.taken] = event.seat, rank
                if event.kind == "draw" and self.rules.lucky_draw:
                    self.barred[self.taken] = wanted
                self.taken += 1
                self.received[event.seat] += 1
            elif event.target is not None:
                self.hear_ask(event.seat, event.target, rank, event.count)
                wanted = rank
        for seat in range(self.rules.num_players):
            self.holds_no_book(seat)

    def hear_ask(self, asker: int, target: int, rank: int, count: int) -> None:
        no_book = self.rules.book_size - 1
        gave_all = self.rules.give == "all" or not count
        self.holds(asker, rank, 1, no_book)
        self.holds(target, rank, count, count if gave_all else no_book)
        self.traded[asker, rank] += count
        self.traded[target, rank] -= count


def resample_deck(
    rules: Rules, seat: int, dealt: Sequence[int], history: Sequence[Event], seed: int
) -> list[int]:
    """A deck that deals `dealt` to the seat and agrees with the `history` that it heard."""
    clues = _Clues(rules)
    clues.cards[seat : rules.cards_dealt : rules.num_players] = sorted(dealt)
    clues.hear(history)
    deck, unseen = clues.cards, np.flatnonzero(clues.cards == NO_RANK)
    spare = SUITS - np.bincount(deck[deck != NO_RANK], minlength=rules.num_ranks)
    random = np.random.default_rng(seed)
    deck[unseen] = random.permutation(np.repeat(np.arange(rules.num_ranks), spare))
    places = np.full((rules.num_players + 1, rules.deck_size + 1), -1)  # [seat, n]; -1 ends a row
    for owner in range(rules.num_players):
        own = np.flatnonzero(clues.owners == owner)
        places[owner, : len(own)] = own
    stream = random.integers(2**64, size=1, dtype=np.uint64)
    bounds = (places, clues.barred, clues.fewest, clues.most)
    swaps = 8 * len(unseen) ** 2
    while _anneal(deck, unseen, clues.owners, bounds, swaps, stream):
        swaps += swaps // 2
    return [int(card) for card in deck]


@compiled
def _breaches(deck: Array, bounds: tuple[Array, ...], seat: int, rank: int) -> int:
    places, barred, fewest, most = bounds
    count = breaches = received = 0
    while places[seat, received] >= 0:
        place = places[seat, received]
        received += 1
        count += deck[place] == rank
        breaches += (deck[place] == rank) & (barred[place] == rank)
        # Go on as if mended, so that one card out of place counts once and not at every bound.
        mended = min(max(count, fewest[seat, rank, received]), most[seat, rank, received])
        breaches += abs(mended - count)
        count = mended
    return breaches


@kernel
def _anneal(
    deck: Array, unseen: Array, owners: Array, bounds: tuple[Array, ...], swaps: int, stream: Array
) -> int:
    """Cool from a free shuffle to a stiff one. Returns how many bounds are still broken."""
    for swap in range(swaps):
        first = unseen[below(stream, 0, len(unseen))]
        second = unseen[below(stream, 0, len(unseen))]
        if deck[first] == deck[second]:
            continue
        worsening = 0
        for sign in (-1, 1):
            for seat in (owners[first], owners[second]):
                for rank in (deck[first], deck[second]):
                    worsening += sign * _breaches(deck, bounds, seat, rank)
            deck[first], deck[second] = deck[second], deck[first]
        if owners[first] == owners[second]:
            worsening //= 2
        if worsening <= 0 or uniform(stream, 0) < np.exp(-worsening * _COLDEST * swap / swaps):
            deck[first], deck[second] = deck[second], deck[first]
    broken = 0
    for seat in range(bounds[2].shape[0]):
        for rank in range(bounds[2].shape[1]):
            broken += _breaches(deck, bounds, seat, rank)
    return broken
