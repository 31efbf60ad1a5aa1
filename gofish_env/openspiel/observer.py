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
_TABLE = ("in_play", "hand_sizes", "books", "pond_size", "known", "possible")


class Observer:
    """One kind of observation. `dict` holds the tensor's named parts; seats are not rotated."""

    def __init__(self, rules: Rules, kind: Any) -> None:
        self._rules, self._public, self._recall = rules, kind.public_info, kind.perfect_recall
        self._own = kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        self._all = kind.private_info == pyspiel.PrivateInfoType.ALL_PLAYERS
        layout = tuple(Field(name, shape, np.inf) for name, shape in self._shapes().items())
        self.tensor = np.zeros(size_of(layout), np.float32)
        self.dict = split_fields(self.tensor, layout)

    def set_from(self, state: Any, player: int) -> None:
        self.tensor.fill(0)
        for name, value in self._facts(state.position, player).items():
            part = self.dict[name]
            if name == "events":
                self._write_events(value, part)
            else:
                part[...] = value

    def string_from(self, state: Any, player: int) -> str:
        position: Position = state.position
        if self._own and self._public and self._recall:
            return position.heard[player] if position.heard else f"seat {player}"
        facts = self._facts(position, player)
        events = shorthand(facts.pop("events", []), list(position.drawn), None)
        parts = (f"{name} {np.asarray(value, int).tolist()}" for name, value in facts.items())
        return "; ".join(parts) + events

    def _shapes(self) -> dict[str, tuple[int, ...]]:
        rules = self._rules
        seats, ranks = rules.num_players, rules.num_ranks
        pond = rules.deck_size - rules.cards_dealt
        shapes: dict[str, tuple[int, ...]] = {"seat": (seats,)} if self._own else {}
        if shown := len(self._shown(0)):
            shapes["hand"] = shown, ranks
            if self._recall:
                shapes |= {"dealt": (shown, ranks), "drawn": (shown, pond, ranks)}
        if self._public:
            shapes |= {"to_move": (seats,), "in_play": (ranks,), "hand_sizes": (seats,)}
            shapes |= {"books": (seats,), "pond_size": (1,)}
            shapes |= {"known": (seats, ranks), "possible": (seats, ranks)}
            if self._recall:
                rows = most_asks(rules) + pond + rules.deck_size // rules.book_size
                shapes["events"] = rows, len(_KINDS) + 2 * seats + ranks + 1
        return shapes

    def _shown(self, player: int) -> list[int]:
        """The seats whose cards may be seen."""
        return list(range(self._rules.num_players)) if self._all else [player] * self._own

    def _facts(self, position: Position, player: int) -> dict[str, Any]:
        """Each part as of the last decision. Before the first one, only the seat is known."""
        game, shown, seats = position.game, self._shown(player), np.arange(self._rules.num_players)
        facts: dict[str, Any] = {"seat": seats == player} if self._own else {}
        if game is None:
            return facts
        events = game.history() if self._recall else []
        if shown:
            facts["hand"] = game.hands[shown]
            if self._recall:
                facts["dealt"] = [position.hand(seat) for seat in shown]
                facts["drawn"] = self._draws(position, events, shown)
        if self._public:
            view = game.view(0)
            facts["to_move"] = seats == view.to_move
            facts |= {name: getattr(view, name) for name in _TABLE}
            if self._recall:
                facts["events"] = events
        return facts

    def _draws(self, position: Position, events: list[Event], shown: list[int]) -> Array:
        draws: Array = np.zeros_like(self.dict["drawn"])
        takers = [event.seat for event in events if event.kind in FROM_THE_POND]
        for place, seat in enumerate(takers):
            if seat in shown:
                draws[shown.index(seat), place, position.drawn[place]] = 1
        return draws

    def _write_events(self, events: list[Event], rows: Array) -> None:
        seats, ranks = self._rules.num_players, self._rules.num_ranks
        kind, seat, target, rank, count = np.hsplit(
            rows, np.cumsum([len(_KINDS), seats, seats, ranks])
        )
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
