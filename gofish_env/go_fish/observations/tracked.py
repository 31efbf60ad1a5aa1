"""`"tracked"`: what is visible, and what every player can deduce from the asks so far."""

from gofish_env.engine.encoding import Encoding, Field
from gofish_env.engine.state import left_of
from gofish_env.go_fish.observations.visible import visible_fields, write_ranks, write_visible
from gofish_env.go_fish.rules import Rules
from gofish_env.go_fish.state import GameRecord
from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array


def layout(rules: Rules) -> tuple[Field, ...]:
    plane = rules.num_players, rules.num_ranks
    return (
        *visible_fields(rules),
        Field("known", plane, rules.book_size - 1),
        Field("possible", plane, rules.deck_size),
    )


@compiled
def write(game: GameRecord, log: Array, seat: int, out: Array) -> None:
    public = game.public
    at = write_visible(public, game.hands[seat], seat, out)
    for places in range(public.rules.num_players):
        at = write_ranks(public, out, at, public.known[left_of(public, seat, places)])
    for places in range(public.rules.num_players):
        at = write_ranks(public, out, at, public.possible[left_of(public, seat, places)])


ENCODING = Encoding("go_fish", "tracked", layout, write)
