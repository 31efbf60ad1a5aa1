"""The optional log of a game's actions, from which the game can be replayed.

A log has two pages: one for the game in play, one for the last game that ended and was dealt
over. A page is the deck, then the actions, then `END`. Games with no log have empty pages.
"""

import numpy as np

from gofish_env.game.compiling import compiled
from gofish_env.game.rules import FULL_DECK, Rules
from gofish_env.game.state import Array, GameRecord

END = -1
MAX_LOG_BYTES = 2**31


def blank_logs(rules: Rules, count: int, keep: bool = True) -> Array:
    length = FULL_DECK + rules.max_asks + 1 if keep else 0
    if count * 2 * length > MAX_LOG_BYTES:
        raise ValueError(
            f"keeping {count:,} games of up to {rules.max_asks:,} asks takes over 2 GB; "
            "play fewer at once, or lower max_asks"
        )
    return np.full((count, 2, length), END, np.int8)


@compiled
def write_action(log: Array, game: GameRecord, action: int) -> None:
    if log.shape[1]:
        log[game.page, FULL_DECK + game.public.num_asks] = action


@compiled
def turn_page(log: Array, game: GameRecord) -> None:
    """Keep the game that has just ended, before its record is dealt over."""
    if log.shape[1]:
        for card in range(FULL_DECK):
            log[game.page, card] = game.deck[card]
        write_action(log, game, END)
        game.page = 1 - game.page


def actions_so_far(log: Array, game: GameRecord) -> list[int]:
    actions: list[int] = log[game["page"], FULL_DECK:][: game["public"]["num_asks"]].tolist()
    return actions


def previous_game(log: Array, game: GameRecord, rules: Rules) -> tuple[list[int], list[int]]:
    """The deck and the actions on the other page."""
    page = log[1 - game["page"]].tolist()
    if page[0] == END:
        raise ValueError("no game has ended and been dealt again in this row yet")
    return page[: rules.deck_size], page[FULL_DECK : page.index(END)]
