"""Where one seat believes the hidden cards to be."""

from typing import Any

import numpy as np

from gofish_env.checks import brief, one_of, whole_number
from gofish_env.engine.game import store_of
from gofish_env.engine.store import GameStore
from gofish_env.jit.compiling import kernel
from gofish_env.jit.pointers import local_record
from gofish_env.jit.records import Array
from gofish_env.literature.bots.probabilities import estimate_for
from gofish_env.literature.clues import TALLY, tally_asks
from gofish_env.literature.game import Game
from gofish_env.literature.knowledge import SEATS, recall
from gofish_env.literature.learned_belief import infer
from gofish_env.literature.rules import MAX_CARDS, MAX_PLAYERS
from gofish_env.literature.state import Games

_LEAST = 1e-6  # Any deal that fits must stay possible, or there might be none to draw.


def beliefs(game: Game, seat: int | None = None) -> Array:
    """Estimate where each card is, from what one seat has seen and from how the others have played.

    This is the learned belief that `champion-v1` plays by.

    Args:
        game: A game of Literature.
        seat: The seat that looks. None is the seat to act.

    Returns:
        [seat, card] The probability that the seat holds the card. It is exactly 0 or 1 wherever
        the seat that looks can deduce the answer.

    Raises:
        ValueError: If this is no game of Literature, or there is no such seat.
    """
    if not isinstance(game, Game):
        raise ValueError(f"expected a literature.Game, not {brief(game)}")
    rules = game.rules
    viewer = whole_number("seat", game.current if seat is None else seat, 0, rules.num_players - 1)
    return _chances_and_beliefs(store_of(game), viewer)[1, : rules.num_players, : rules.num_cards]


def deal_weights(source: GameStore, seat: int, belief: Any) -> Array | None:
    """[seat, card]: how much likelier the belief finds each than the rules alone would."""
    if isinstance(belief, str) and one_of("belief", belief, ("uniform", "learned")) == "uniform":
        return None
    chances, believed = _chances_and_beliefs(source, seat)
    if not isinstance(belief, str):
        given = _checked_belief(belief, source, seat)
        believed[: len(given), : source.rules.num_cards] = given
    return np.asarray((believed + _LEAST) / (chances + _LEAST))


def _checked_belief(belief: Any, source: GameStore, seat: int) -> Array:
    given, hands = np.asarray(belief), source.definition.hands(source)[0]
    if given.shape != hands.shape or given.dtype.kind not in "biuf":
        found = f"one of shape {given.shape}" if given.ndim else brief(belief)
        raise ValueError(f"a belief is an array of numbers in the shape {hands.shape}, not {found}")
    for card, chances in enumerate(given.T.astype(float)):
        if hands[:, card].any() and not (chances.min() >= 0 and abs(chances.sum() - 1) < 0.05):
            raise ValueError(
                f"the belief in card {card} must be probabilities that add up to 1, "
                f"not {chances.round(3).tolist()}"
            )
    if (given[seat, hands[seat]] < 0.95).any():
        raise ValueError(
            f"row {seat} of the belief must be seat {seat}'s own hand; an observation counts its "
            f"rows from the viewer, so turn one with np.roll(belief, {seat}, axis=0)"
        )
    return given


def _chances_and_beliefs(store: GameStore, viewer: int) -> Array:
    both = np.zeros((2, MAX_PLAYERS, MAX_CARDS))
    _estimate(store.games, store.logs[0], viewer, both[0], both[1])
    return both


@kernel
def _estimate(games: Games, log: Array, viewer: int, chances: Array, believed: Array) -> None:
    possible, tally = local_record(SEATS).cards, local_record(TALLY)
    recall(games[0], viewer, possible)
    estimate_for(games[0], viewer, possible, chances)
    estimate_for(games[0], viewer, possible, believed)
    tally_asks(games[0].public, log, tally)
    infer(games[0], tally, viewer, possible, believed)
