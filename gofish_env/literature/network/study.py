"""What is worked out once from a "summary" observation, before the network's inputs are written.

Seats are counted from the viewer, so the even ones are its team's: "ours".
"""

from math import prod
from typing import Any

import numpy as np

from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array, record_dtype
from gofish_env.literature.observations import summary
from gofish_env.literature.rules import MAX_CARDS, MAX_PLAYERS, MAX_SETS, SET_SIZE, Rules
from gofish_env.nets.features import larger, put

# The facts about one seat and one set. A sum over cards counts each as a half.
NUM_FACTS = 19
(
    HELD,
    LOCATED,
    LIKELIEST,
    HOLDS_ANY,
    NOT_RULED_OUT,  # by what is public, as are the next four
    EXPOSED,  # Everyone knows that it has these.
    UNPLACED,  # It cannot tell who has these.
    TAKEABLE,  # It can tell which opponent has these.
    GUESSABLE,  # The other team's cards, each times its chance to guess the holder.
    SURE_TAKES,  # TAKEABLE, if it holds any
    HOLDS_ONE,
    ASKS,
    PASSED_OVER,
    SINCE_OWN_ASK,
    SINCE_ANY_ASK,
    JUST_ASKED,
    HAND_SIZE,  # These three are over all the sets.
    ALL_SURE_TAKES,
    ALL_GUESSES,
) = range(NUM_FACTS)
ZERO, HALF, ONE, SURE, _TINY = map(np.float32, [0, 0.5, 1, 0.999, 1e-9])
# How a seat's odds of a card rise with each ask in its set, up to a limit, and fall with each pass.
_PER_ASK, _MOST_ASKS, _PER_PASS = 0.7, 4, 20
_ROUNDS = 2

_FIELDS = [field.name for field in summary.layout(Rules())]
READING = record_dtype(
    *(
        (name, "i8")
        for name in ("seats", "sets", "cards", "wrong_claims_lose", "idle_penalty", *_FIELDS)
    )
)
_BY_CARD = (
    *("ours", "best_ours", "best_theirs"),  # the hunch of our team, and of each team's likeliest
    *("open", "open_ours"),  # how many seats, and how many of ours, are not publicly ruled out
    "totals",
)
STUDY = record_dtype(
    ("hunches", "f4", (MAX_PLAYERS, MAX_CARDS)),
    *((name, "f4", (MAX_CARDS,)) for name in _BY_CARD),
    # Seats are the last axis of these, so that one vector instruction serves them all.
    *((name, "f4", (MAX_PLAYERS,)) for name in ("hunch", "may_hold", "sure_takes", "guesses")),
    ("facts", "f4", (MAX_SETS, NUM_FACTS, MAX_PLAYERS)),
)


def reading(rules: Rules, idle_penalty: bool) -> Array:
    """The table's sizes, and where each field starts in an observation."""
    starts = np.cumsum([0, *(prod(field.shape) for field in summary.layout(rules))])[:-1]
    table = rules.num_players, rules.num_sets, rules.num_cards, rules.wrong_claim == "opponents"
    return np.array([(*table, idle_penalty, *starts)], READING)


@compiled
def work_out(how: Any, seen: Array, study: Any) -> None:
    _form_hunches(how, seen, study)
    _sum_over_seats(how, seen, study)
    for seat in range(MAX_PLAYERS):
        study.sure_takes[seat] = study.guesses[seat] = 0
    for set_ in range(how.sets):
        facts = study.facts[set_]
        for fact in range(NUM_FACTS):
            for seat in range(MAX_PLAYERS):
                facts[fact, seat] = 0
        if seen[how.in_play + set_]:
            for card in range(set_ * SET_SIZE, (set_ + 1) * SET_SIZE):
                _add_card(how, seen, study, card, facts)
            for seat in range(how.seats):
                _add_asking(how, seen, seat * how.sets + set_, facts[:, seat])
                study.sure_takes[seat] += facts[SURE_TAKES, seat]
                study.guesses[seat] += facts[GUESSABLE, seat]
    for seat in range(how.seats):
        size, takes = seen[how.hand_sizes + seat] / 8, eased(study.sure_takes[seat], 1.5)
        for set_ in range(how.sets):
            row = study.facts[set_, :, seat]
            put(row, HAND_SIZE, (size, takes, study.guesses[seat] / 4))


@compiled
def _form_hunches(how: Any, seen: Array, study: Any) -> None:
    """The `chances`, fitted again on the guess that players ask where they hold most."""
    for seat in range(how.seats):
        chances, hunches = seen[how.chances + seat * how.cards :], study.hunches[seat]
        for set_ in range(how.sets):
            at = seat * how.sets + set_
            asks = seen[how.asks + at] if seen[how.asks + at] < _MOST_ASKS else _MOST_ASKS
            passes = seen[how.passed_over + at]
            weight = np.float32((1 + _PER_ASK * asks) / (1 + _PER_PASS * passes))
            for card in range(set_ * SET_SIZE, (set_ + 1) * SET_SIZE):
                hunches[card] = chances[card] * weight
    _share_out(how, study)
    for _ in range(_ROUNDS):
        for seat in range(1, how.seats):
            hunches, total, room = study.hunches[seat], _TINY, seen[how.hand_sizes + seat]
            for first in range(0, how.cards, SET_SIZE):
                part = hunches[first]
                for place in range(1, SET_SIZE):
                    part += hunches[first + place]
                total += part
            for card in range(how.cards):
                hunches[card] *= room / total
        _share_out(how, study)


@compiled
def _share_out(how: Any, study: Any) -> None:
    """Scale each card's hunches to a total of 1."""
    for card in range(MAX_CARDS):
        study.totals[card] = _TINY
    for seat in range(how.seats):
        for card in range(how.cards):
            study.totals[card] += study.hunches[seat, card]
    for seat in range(how.seats):
        for card in range(how.cards):
            study.hunches[seat, card] /= study.totals[card]


@compiled
def _sum_over_seats(how: Any, seen: Array, study: Any) -> None:
    for card in range(MAX_CARDS):
        study.ours[card] = study.best_ours[card] = study.best_theirs[card] = 0
        study.open[card] = study.open_ours[card] = 0
    for seat in range(0, how.seats, 2):
        ours, theirs = study.hunches[seat], study.hunches[seat + 1]
        may_hold = seen[how.may_hold + seat * how.cards :]
        for card in range(how.cards):
            study.ours[card] += ours[card]
            study.best_ours[card] = larger(study.best_ours[card], ours[card])
            study.best_theirs[card] = larger(study.best_theirs[card], theirs[card])
            study.open_ours[card] += may_hold[card]
            study.open[card] += may_hold[card] + may_hold[how.cards + card]


@compiled
def _add_card(how: Any, seen: Array, study: Any, card: int, facts: Array) -> None:
    for seat in range(MAX_PLAYERS):
        seated = seat if seat < how.seats else 0
        study.hunch[seat] = study.hunches[seated, card]
        study.may_hold[seat] = seen[how.may_hold + seated * how.cards + card]
    ours, open_ = study.ours[card], study.open[card]
    for seat in range(MAX_PLAYERS):
        row, hunch, elsewhere = facts[:, seat], study.hunch[seat], open_ - study.may_hold[seat]
        across = HALF * (ours if seat % 2 else ONE - ours)
        row[HELD] += HALF * hunch
        row[LOCATED] += HALF if hunch > SURE else ZERO
        row[LIKELIEST] = larger(row[LIKELIEST], hunch)
        row[HOLDS_ANY] += hunch * (ONE - row[HOLDS_ANY])
        row[NOT_RULED_OUT] += HALF * HALF * study.may_hold[seat]
        row[EXPOSED] += HALF if elsewhere == ZERO else ZERO
        row[UNPLACED] += HALF * (ONE - hunch) if elsewhere > ONE else ZERO
        row[TAKEABLE] += across if elsewhere == ONE else ZERO
        row[GUESSABLE] += across / larger(elsewhere, ONE)


@compiled
def _add_asking(how: Any, seen: Array, at: int, row: Array) -> None:
    asks, since = seen[how.asks + at], seen[how.turns_since_own_ask + at]
    row[HOLDS_ONE] = seen[how.holds_one + at]
    row[HOLDS_ANY] = larger(row[HOLDS_ANY], row[HOLDS_ONE])
    row[SURE_TAKES] = row[HOLDS_ANY] * row[TAKEABLE]
    row[GUESSABLE] *= row[HOLDS_ANY]
    row[ASKS], row[SINCE_OWN_ASK] = eased(asks, 2), eased(since, 2)
    row[PASSED_OVER] = eased(seen[how.passed_over + at], 1)
    row[SINCE_ANY_ASK] = eased(seen[how.turns_since_any_ask + at], 1)
    row[JUST_ASKED] = (asks > 0) & (since == 0)


@compiled
def eased(count: float, half: float) -> float:
    """From 0 towards 1, and halfway at `half`."""
    return count / (count + half)
