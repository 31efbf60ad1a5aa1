"""`"recent"`: what is visible, and counts of what happened since the seat's own last ask."""

from gofish_env.engine.encoding import Encoding, Field
from gofish_env.engine.state import left_of
from gofish_env.go_fish.log import read_entry, ring_slot
from gofish_env.go_fish.observations.visible import visible_fields, write_visible
from gofish_env.go_fish.rules import SUITS, Rules
from gofish_env.go_fish.state import RECENT_EVENTS, EventKind, GameRecord
from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array


def layout(rules: Rules) -> tuple[Field, ...]:
    plane = rules.num_players, rules.num_ranks
    heard = (Field(name, plane, SUITS) for name in ("asked", "denied", "gave", "took"))
    return (*visible_fields(rules), *heard)


@compiled
def write(game: GameRecord, log: Array, viewer: int, out: Array) -> None:
    public = game.public
    seats, ranks = public.rules.num_players, public.rules.num_ranks
    asked, plane = out[write_visible(public, game.hands[viewer], viewer, out) :], seats * ranks
    denied, gave, took = asked[plane:], asked[2 * plane :], asked[3 * plane :]
    for index in range(len(asked)):
        asked[index] = 0
    first = max(public.moved_at[viewer], public.num_events - RECENT_EVENTS)
    for number in range(first, public.num_events):
        kind, seat, rank, target, count = read_entry(public.events[ring_slot(number)])
        mover = left_of(public, seat, seats - viewer) * ranks + rank
        if kind == EventKind.ASK:
            answerer = left_of(public, target, seats - viewer) * ranks + rank
            asked[mover] = min(asked[mover] + 1, SUITS)
            denied[answerer] = min(denied[answerer] + (count == 0), SUITS)
            gave[answerer] = min(gave[answerer] + count, SUITS)
        if kind == EventKind.ASK or kind == EventKind.CATCH:
            took[mover] = min(took[mover] + count, SUITS)


ENCODING = Encoding("go_fish", "recent", layout, write)
