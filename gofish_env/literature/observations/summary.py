"""`"summary"`: `"tracked"`, with what the others know, where the cards are likely, and past asks.

A *turn* is counted when it ends in a miss. A player *passes over* a set by ending a turn while the
other team holds a shown card of it, which is there for the taking.
"""

from gofish_env.engine.encoding import Encoding, Field
from gofish_env.engine.state import left_of
from gofish_env.jit.compiling import compiled
from gofish_env.jit.pointers import local_record
from gofish_env.jit.records import Array, record_dtype
from gofish_env.literature.bots.probabilities import ESTIMATE, estimate_for
from gofish_env.literature.cards import has, whole_sets, write_cards
from gofish_env.literature.knowledge import SEATS
from gofish_env.literature.log import ASK, read_entry
from gofish_env.literature.observations import tracked
from gofish_env.literature.rules import MAX_PLAYERS, MAX_SETS, SET_SIZE, Rules
from gofish_env.literature.state import GameRecord, PublicRecord

MOST = 32  # Counts stop here.
BY_SET = "asks", "passed_over", "turns_since_own_ask", "turns_since_any_ask"
_ASKS, _PASSED_OVER, _SINCE_OWN, _SINCE_ANY = range(len(BY_SET))
_NUM_PLANES = len(BY_SET)
_TALLY = record_dtype(("planes", "i4", (MAX_PLAYERS, _NUM_PLANES, MAX_SETS)))


def layout(rules: Rules) -> tuple[Field, ...]:
    seats, cards = rules.num_players, rules.num_cards
    limit = rules.max_idle_asks
    return (
        *tracked.layout(rules)[:-1],
        tracked.ASKS_USED,
        Field("may_hold", (seats, cards), 1),
        Field("chances", (seats, cards), 1),
        *(Field(name, (seats, rules.num_sets), MOST) for name in BY_SET),
        Field("idle_asks", (), MOST if limit is None else min(max(limit, 1), MOST)),
    )


@compiled
def write(game: GameRecord, log: Array, viewer: int, out: Array) -> None:
    write_fields(game, log, viewer, local_record(SEATS).cards, local_record(ESTIMATE).held, out)


@compiled
def write_fields(
    game: GameRecord, log: Array, viewer: int, possible: Array, held: Array, out: Array
) -> int:
    """It leaves the deduction in `possible` and the chances in `held`. Returns where it ends."""
    public, rules = game.public, game.public.rules
    at = tracked.write_fields(game, viewer, possible, out)
    out[at - 1] = tracked.asks_used(public)
    estimate_for(game, viewer, possible, held)
    for places in range(rules.num_players):
        at = write_cards(out, at, public.may_hold[left_of(public, viewer, places)], rules.num_cards)
    at = write_probabilities(public, viewer, held, out, at)
    planes = local_record(_TALLY).planes
    _count(log[: public.num_events], planes)
    for plane in range(_NUM_PLANES):
        for places in range(rules.num_players):
            counts = planes[left_of(public, viewer, places), plane]
            for set_ in range(rules.num_sets):
                out[at + set_] = counts[set_] if counts[set_] < MOST else MOST
            at += rules.num_sets
    idle = tracked.idle_asks(public) if tracked.is_limited(public) else public.idle_streak
    out[at] = idle if idle < MOST else MOST
    return int(at + 1)


@compiled
def write_probabilities(public: PublicRecord, viewer: int, held: Array, out: Array, at: int) -> int:
    for places in range(public.rules.num_players):
        seat = left_of(public, viewer, places)
        for card in range(public.rules.num_cards):
            out[at + card] = held[seat, card] if held[seat, card] < 1 else 1.0
        at += public.rules.num_cards
    return at


@compiled
def _count(log: Array, planes: Array) -> None:
    for seat in range(MAX_PLAYERS):
        for plane in range(_NUM_PLANES):
            for set_ in range(MAX_SETS):
                planes[seat, plane, set_] = 0
    shown = at_odd_seats = 0
    for entry in log:
        kind, asker, _, card, hit = read_entry(entry)
        if kind != ASK:
            continue
        own, asked = planes[asker], card // SET_SIZE
        if hit:
            shown |= 1 << card
            at_odd_seats = at_odd_seats & ~(1 << card) | asker % 2 << card
        else:
            takeable = whole_sets(shown & ~at_odd_seats if asker % 2 else at_odd_seats)
            for set_ in range(MAX_SETS):
                own[_PASSED_OVER, set_] += has(takeable, set_ * SET_SIZE)
                own[_SINCE_OWN, set_] += 1
                own[_SINCE_ANY, set_] += 1
        own[_ASKS, asked] += 1
        own[_PASSED_OVER, asked] = own[_SINCE_OWN, asked] = 0
        for seat in range(MAX_PLAYERS):
            planes[seat, _SINCE_ANY, asked] = 0


class FromLog(Encoding):
    needs_log = True


ENCODING = FromLog("literature", "summary", layout, write)
