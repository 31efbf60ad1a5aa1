"""A node of the game tree, in which chance settles each card only when it is needed.

The engine plays from a whole deck. So a move is tried with the unsettled cards in any order; if
it turns out to draw one of them, the node is a chance node, and the move is tried again after it.
"""

from dataclasses import dataclass, replace
from math import comb
from typing import Any, Self

from gofish_env.engine.episode import lone_win_share
from gofish_env.engine.game import legal_actions, store_of
from gofish_env.go_fish.actions import to_ask
from gofish_env.go_fish.cards import SYMBOLS
from gofish_env.go_fish.events import FROM_THE_POND, Event
from gofish_env.go_fish.game import Game
from gofish_env.go_fish.rules import SUITS, Rules
from gofish_env.go_fish.text.narration import symbols
from gofish_env.text.scene import cards_in


@dataclass(frozen=True, slots=True)
class Position:
    """Hands are dealt as a count of each rank in turn, since their order would only add nodes."""

    rules: Rules
    dealt: tuple[int, ...] = ()  # seat 0's count of each rank, then seat 1's, ...
    drawn: tuple[int, ...] = ()  # the pond's cards that are settled
    game: Game | None = None  # as of the last decision; never changed once it is here
    pending: int | None = None  # an action that waits for a card to be settled
    information_states: tuple[str, ...] = ()  # each seat's, as of the last decision

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    @property
    def is_chance(self) -> bool:
        return self.game is None or self.pending is not None

    @property
    def is_dealing(self) -> bool:
        return len(self.dealt) < self.rules.num_players * self.rules.num_ranks

    def chances(self) -> list[tuple[int, float]]:
        """How many of the next rank the next hand gets; after the deal, which rank is drawn."""
        unsettled = self._unsettled()
        if not self.is_dealing:
            return [(rank, count / sum(unsettled)) for rank, count in enumerate(unsettled) if count]
        seat, rank = divmod(len(self.dealt), self.rules.num_ranks)
        hand_size = len(range(seat, self.rules.cards_dealt, self.rules.num_players))
        # Hypergeometric: the hand needs this many more cards, of this rank or of later ones.
        needed = hand_size - sum(self.hand(seat))
        of_rank, of_later_ranks = unsettled[rank], sum(unsettled[rank + 1 :])
        ways = [comb(of_rank, n) * comb(of_later_ranks, needed - n) for n in range(needed + 1)]
        return [(count, way / sum(ways)) for count, way in enumerate(ways) if way]

    def legal_actions(self) -> list[int]:
        assert self.game is not None
        return legal_actions(self.game)

    def returns(self) -> list[float]:
        """The environments' "win" reward."""
        players = self.rules.num_players
        if self.game is None or self.is_chance or not self.game.winners:
            return [0.0] * players
        shares = (lone_win_share(store_of(self.game).games, seat) for seat in range(players))
        return [(players * share - 1) / (players - 1) for share in shares]

    def after(self, action: int) -> "Position":
        if self.is_dealing:
            following = replace(self, dealt=(*self.dealt, action))
        elif self.is_chance:
            following = replace(self, drawn=(*self.drawn, action))
        else:
            following = replace(self, pending=action)
        return following if following.is_dealing else following._played_on()

    def hand(self, seat: int) -> tuple[int, ...]:
        """How many cards of each rank the seat was dealt."""
        return self.dealt[seat * self.rules.num_ranks :][: self.rules.num_ranks]

    def _played_on(self) -> "Position":
        """The decision after the deal or the pending action, unless chance must move first."""
        rules, deck = self.rules, self._deck()
        if self.game is None or self.pending is None:
            game = Game(rules, seed=0, deck=deck)
            events = game.history()
            pond = deck[rules.cards_dealt :]
        else:
            game = self.game.copy()
            store_of(game).games["deck"][0, : rules.deck_size] = deck
            pond = deck[rules.deck_size - game.pond_size :]
            events = game.ask(*to_ask(rules, game.current, self.pending))
        if rules.deck_size - game.pond_size > rules.cards_dealt + len(self.drawn):
            return self  # The move drew a card that is not settled.
        seats = range(rules.num_players)
        before = self.information_states or [
            f"seat {seat} dealt {symbols(cards_in(self.hand(seat)))}" for seat in seats
        ]
        after = tuple(before[seat] + shorthand(events, pond, seat) for seat in seats)
        return replace(self, game=game, pending=None, information_states=after)

    def _unsettled(self) -> list[int]:
        """How many cards of each rank chance has not yet placed."""
        ranks = self.rules.num_ranks
        return [SUITS - sum(self.dealt[r::ranks]) - self.drawn.count(r) for r in range(ranks)]

    def _deck(self) -> list[int]:
        hands = [0] * self.rules.cards_dealt
        for seat in range(self.rules.num_players):
            hands[seat :: self.rules.num_players] = cards_in(self.hand(seat))
        return [*hands, *self.drawn, *cards_in(self._unsettled())]


def shorthand(events: list[Event], pond: list[int], viewer: int | None) -> str:
    """The events as the viewer hears them, or as the whole table does."""
    cards, text = iter(pond), ""
    for event in events:
        card = next(cards) if event.kind in FROM_THE_POND else None
        rank = card if card is not None and event.seat == viewer else event.rank
        text += f"; {event.seat} {event.kind}" + ("" if rank is None else f" {SYMBOLS[rank]}")
        if event.target is not None:
            text += f" of {event.target} got {event.count}"
    return text
