"""`"summary"`: `"tracked"`, with what the others know, where the cards are likely, and past asks.

A *turn* is counted when it ends in a miss. A player who lets turns go by without asking for a card
whose place is known probably has none of its set.
"""

from gofish_env.core.encoding import Encoding, Field
from gofish_env.core.state import left_of
from gofish_env.jit.compiling import compiled
from gofish_env.jit.pointers import local_record
from gofish_env.jit.records import Array, record_dtype
from gofish_env.literature.bots.probabilities import ESTIMATE, estimate_for
from gofish_env.literature.cards import write_cards
from gofish_env.literature.knowledge import SEATS
from gofish_env.literature.log import ASK, read_entry
from gofish_env.literature.observations import tracked
from gofish_env.literature.rules import MAX_PLAYERS, MAX_SETS, SET_SIZE, Rules
from gofish_env.literature.state import GameRecord

MOST = 32  # Counts stop here.
BY_SET = "asks", "turns_since_own_ask", "turns_since_any_ask"
_ASKS, _SINCE_OWN, _SINCE_ANY = range(len(BY_SET))
_NUM_PLANES = len(BY_SET)
_TALLY = record_dtype(
    ("planes", "i4", (_NUM_PLANES, MAX_SETS, MAX_PLAYERS)), ("turns", "i4", (MAX_PLAYERS,))
)


def layout(rules: Rules) -> tuple[Field, ...]:
    seats, cards = rules.num_players, rules.num_cards
    return (
        *tracked.layout(rules),
        Field("may_hold", (seats, cards), 1),
        Field("chances", (seats, cards), 1),
        *(Field(name, (seats, rules.num_sets), MOST) for name in BY_SET),
        Field("idle_asks", (), MOST),
    )


@compiled
def write(game: GameRecord, log: Array, viewer: int, out: Array) -> None:
    public, rules = game.public, game.public.rules
    possible, held = local_record(SEATS).cards, local_record(ESTIMATE).held
    at = tracked.write_fields(game, viewer, possible, out)
    estimate_for(game, viewer, possible, held)
    for places in range(rules.num_players):
        at = write_cards(out, at, public.may_hold[left_of(public, viewer, places)], rules.num_cards)
    for places in range(rules.num_players):
        seat = left_of(public, viewer, places)
        for card in range(rules.num_cards):
            out[at + card] = held[seat, card] if held[seat, card] < 1 else 1.0
        at += rules.num_cards
    tally = local_record(_TALLY)
    _count(log[: public.num_events], tally.planes, tally.turns)
    for plane in range(_NUM_PLANES):
        for places in range(rules.num_players):
            seat = left_of(public, viewer, places)
            for set_ in range(rules.num_sets):
                count = tally.planes[plane, set_, seat]
                count = count if plane == _ASKS else tally.turns[seat] - count
                out[at + set_] = count if count < MOST else MOST
            at += rules.num_sets
    out[at] = public.idle_asks if public.idle_asks < MOST else MOST


@compiled
def _count(log: Array, planes: Array, turns: Array) -> None:
    """Each seat's asks and turns, and how many turns it had had at the last ask in each set."""
    for seat in range(MAX_PLAYERS):
        turns[seat] = 0
        for set_ in range(MAX_SETS):
            for plane in range(_NUM_PLANES):
                planes[plane, set_, seat] = 0
    for entry in log:
        kind, asker, _, card, hit = read_entry(entry)
        if kind == ASK:
            set_ = card // SET_SIZE
            turns[asker] += not hit
            planes[_ASKS, set_, asker] += 1
            planes[_SINCE_OWN, set_, asker] = turns[asker]
            for seat in range(MAX_PLAYERS):
                planes[_SINCE_ANY, set_, seat] = turns[seat]


class _Summary(Encoding):
    needs_log = True


ENCODING = _Summary("literature", "summary", layout, write)
