"""Offering one seat a claim out of turn, on the terms that an environment would."""

from gofish_env.engine.game import store_of
from gofish_env.engine.state import Offers
from gofish_env.jit.compiling import kernel
from gofish_env.literature.game import Game
from gofish_env.literature.play import call_next_seat
from gofish_env.literature.state import Games


def make_offer(game: Game, seat: int, offers: Offers) -> bool:
    """Whether the seat gets an offer. If so, it is `current` until it claims or declines."""
    games = store_of(game).games
    games["offers"][0, seat] = offers
    _call_next_seat(games)
    games["offers"][0, seat] = Offers.NEVER
    return game.current == seat


@kernel
def _call_next_seat(games: Games) -> None:
    call_next_seat(games[0])
