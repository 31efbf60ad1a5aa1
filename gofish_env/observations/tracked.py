"""`"tracked"`: what is visible, and what every player can deduce from the asks so far."""

from gofish_env.game.compiling import compiled
from gofish_env.game.rules import Rules
from gofish_env.game.state import Array, GameRecord, left_of
from gofish_env.observations.encoding import Encoding, Field
from gofish_env.observations.visible import visible_fields, write_ranks, write_visible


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


ENCODING = Encoding("tracked", layout, write)
