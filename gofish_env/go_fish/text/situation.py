"""All that a text player may be told, and what its reply comes to."""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Literal, NamedTuple, Self

from gofish_env.core.store import GameStore
from gofish_env.go_fish.cards import PLURALS
from gofish_env.go_fish.events import Event
from gofish_env.go_fish.game import as_game
from gofish_env.go_fish.rules import MAX_PLAYERS, Rules
from gofish_env.go_fish.scene import seat_names
from gofish_env.go_fish.text.ask_parser import UnclearAskError
from gofish_env.go_fish.text.narration import narrate
from gofish_env.go_fish.text.reply_parser import parse_reply
from gofish_env.go_fish.view import View, view_of

# Many games wait while their prompts are written and their replies read, and most of both recur.
_SHORT_REPLY = 100
_parse_short_reply = lru_cache(4096)(parse_reply)
_NAMES = seat_names(Rules(MAX_PLAYERS))


@cache
def _sentence(event: Event) -> str:
    return narrate(event, _NAMES)


class Reading(NamedTuple):
    """`ask` is the (target, rank) that a reply offers. Unless it is legal, `reason` says why."""

    verdict: Literal["legal", "illegal", "unreadable"]
    ask: tuple[int, int] | None
    reason: str = ""


@dataclass(frozen=True)
class Situation:
    """One seat's side of a game. Prompts are made from this, so they cannot leak."""

    view: View
    history: list[Event]
    dealt: list[int]  # its opening hand, in order of rank
    legal: list[tuple[int, int]]  # each (target, rank), in the order of their actions

    @classmethod
    def of(cls, store: GameStore, row: int, seat: int) -> Self:
        rules = store.rules
        dealt = sorted(store.deck(row)[seat : rules.cards_dealt : rules.num_players])
        view = view_of(rules, store.games[row], seat)
        legal = as_game(store.rows(row, row + 1)).legal_asks() if view.to_move == 0 else []
        return cls(view, store.history(row, seat), dealt, legal)

    @cached_property
    def names(self) -> list[str]:
        return seat_names(self.view.rules)

    def row_of(self, seat: int) -> int:
        return (seat - self.view.seat) % self.view.rules.num_players

    def story(self, first: int = 0) -> list[str]:
        """A sentence for each event, from this one on."""
        return list(map(_sentence, self.history[first:])) or ["Nothing has happened yet."]

    def words(self, ask: tuple[int, int]) -> str:
        return f"{self.names[ask[0]]}, {PLURALS[ask[1]]}"

    def read(self, reply: str) -> Reading:
        legal = self.legal
        parse = _parse_short_reply if len(reply) < _SHORT_REPLY else parse_reply
        try:
            ask = parse(reply, tuple(self.names), self.view.seat, frozenset(t for t, _ in legal))
        except UnclearAskError as error:
            return Reading("unreadable", None, str(error))
        target, rank = ask
        if ask in legal:
            return Reading("legal", ask)
        if rank in (held for _, held in legal):
            return Reading("illegal", ask, f"{self.names[target]} has no cards.")
        return Reading("illegal", ask, f"You hold no {PLURALS[rank]}.")
