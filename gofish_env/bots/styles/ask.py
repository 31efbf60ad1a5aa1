"""What a style is told of the ask that it rates. There is no hidden card in it."""

from typing import NamedTuple

from gofish_env.game.state import PublicRecord


class Ask(NamedTuple):
    public: PublicRecord
    target: int
    rank: int
    held: int  # the mover's cards of that rank
    chance: float  # that it succeeds, for a style that `uses_chance`
    remembered: bool  # whether the bot recalls what is known of it; only `forgetful` may not
