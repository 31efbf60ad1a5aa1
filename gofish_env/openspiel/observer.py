"""What OpenSpiel's algorithms may see of a position, as a string and as a tensor."""

from typing import Any

import numpy as np
import pyspiel

from gofish_env.engine.encoding import Field, size_of, split_fields
from gofish_env.go_fish.events import FROM_THE_POND, Event
from gofish_env.go_fish.rules import SUITS, Rules
from gofish_env.jit.records import Array
from gofish_env.openspiel.position import Position, shorthand

_KINDS = ("ask", "catch", "draw", "refill", "book")  # A pass follows from the events before it.
_VIEW_FIELDS = ("in_play", "hand_sizes", "books", "pond_size", "known", "possible")


class Observer:
    """One kind of observation. `dict` holds the tensor's named parts; seats are not rotated."""

    def __init__(self, rules: Rules, observation_type: Any) -> None:
        self._rules = rules
        self._has_public = observation_type.public_info
        self._has_recall = observation_type.perfect_recall
        self._has_own_hand = observation_type.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        self._has_all_hands = observation_type.private_info == pyspiel.PrivateInfoType.ALL_PLAYERS
        layout = tuple(Field(name, shape, np.inf) for name, shape in self._shapes().items())
        self.tensor = np.zeros(size_of(layout), np.float32)
        self.dict = split_fields(self.tensor, layout)

    def set_from(self, state: Any, player: int) -> None:
        self.tensor.fill(0)
        for name, value in self._parts(state.position, player).items():
            part = self.dict[name]
            if name == "events":
                self._write_events(value, part)
            else:
                part[...] = value

    def string_from(self, state: Any, player: int) -> str:
        position: Position = state.position
        if self._has_own_hand and self._has_public and self._has_recall:
            states = position.information_states
            return states[player] if states else f"seat {player}"
        parts = self._parts(position, player)
        events = shorthand(parts.pop("events", []), list(position.drawn), None)
        texts = (f"{name} {np.asarray(value, int).tolist()}" for name, value in parts.items())
        return "; ".join(texts) + events

    def _shapes(self) -> dict[str, tuple[int, ...]]:
        rules = self._rules
        seats, ranks = rules.num_players, rules.num_ranks
        pond = rules.deck_size - rules.cards_dealt
        shapes: dict[str, tuple[int, ...]] = {"seat": (seats,)} if self._has_own_hand else {}
        if hands := len(self._visible_seats(0)):
            shapes["hand"] = hands, ranks
            if self._has_recall:
                shapes |= {"dealt": (hands, ranks), "drawn": (hands, pond, ranks)}
        if self._has_public:
            shapes |= {"to_move": (seats,), "in_play": (ranks,), "hand_sizes": (seats,)}
            shapes |= {"books": (seats,), "pond_size": (1,)}
            shapes |= {"known": (seats, ranks), "possible": (seats, ranks)}
            if self._has_recall:
                rows = most_asks(rules) + pond + rules.deck_size // rules.book_size
                shapes["events"] = rows, len(_KINDS) + 2 * seats + ranks + 1
        return shapes

    def _visible_seats(self, player: int) -> list[int]:
        if self._has_all_hands:
            return list(range(self._rules.num_players))
        return [player] if self._has_own_hand else []

    def _parts(self, position: Position, player: int) -> dict[str, Any]:
        """Each part as of the last decision. Before the first one, only the seat is known."""
        game, seats = position.game, np.arange(self._rules.num_players)
        parts: dict[str, Any] = {"seat": seats == player} if self._has_own_hand else {}
        if game is None:
            return parts
        events = game.history() if self._has_recall else []
        if visible := self._visible_seats(player):
            parts["hand"] = game.hands[visible]
            if self._has_recall:
                parts["dealt"] = [position.hand(seat) for seat in visible]
                parts["drawn"] = self._draws(position, events, visible)
        if self._has_public:
            view = game.view(0)
            parts["to_move"] = seats == view.to_move
            parts |= {name: getattr(view, name) for name in _VIEW_FIELDS}
            if self._has_recall:
                parts["events"] = events
        return parts

    def _draws(self, position: Position, events: list[Event], visible: list[int]) -> Array:
        draws: Array = np.zeros_like(self.dict["drawn"])
        drawers = [event.seat for event in events if event.kind in FROM_THE_POND]
        for place, seat in enumerate(drawers):
            if seat in visible:
                draws[visible.index(seat), place, position.drawn[place]] = 1
        return draws

    def _write_events(self, events: list[Event], rows: Array) -> None:
        seats, ranks = self._rules.num_players, self._rules.num_ranks
        starts = np.cumsum([len(_KINDS), seats, seats, ranks])  # Each part but the last is one-hot.
        kind, seat, target, rank, count = np.hsplit(rows, starts)
        for row, event in enumerate(each for each in events if each.kind in _KINDS):
            kind[row, _KINDS.index(event.kind)] = seat[row, event.seat] = 1
            count[row] = event.count
            if event.target is not None:
                target[row, event.target] = 1
            if event.rank is not None:
                rank[row, event.rank] = 1


def most_asks(rules: Rules) -> int:
    """A number of asks that no game under these rules can pass."""
    if rules.num_players > 2 or (rules.give == "one" and rules.book_size > 2):
        return rules.max_asks
    # With two players, each miss draws a card. Each hit joins two of a rank's piles for good.
    pond = rules.deck_size - rules.cards_dealt
    return min(rules.max_asks, pond + (SUITS - 1) * rules.num_ranks)
