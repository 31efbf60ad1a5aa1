"""A "summary" observation, recast in compiled code as what Literature's network reads.

Seats are counted from the viewer, so the even ones are its team's: "ours". No feature depends on
which set or card is which.
"""

from math import prod
from typing import Any

import numpy as np

from gofish_env.jit.compiling import compiled, kernel
from gofish_env.jit.pointers import array_at, local_record
from gofish_env.jit.records import Array, record_dtype
from gofish_env.literature.observations import summary
from gofish_env.literature.rules import MAX_CARDS, MAX_PLAYERS, MAX_SETS, SET_SIZE, Rules

# The features of each input, in the order of the inputs.
ASK, CARD, SEAT, SET, TABLE, HOLDER, TAKER = 4, 11, 20, 36, 14, 9, 7
_ASKS, _CARDS, _OPPONENTS, _PARTNERS, _SETS, _TABLE, _HOLDERS, _TAKERS = range(8)
_SURE = np.float32(0.999)

_FIELDS = [field.name for field in summary.layout(Rules())]
_READING = record_dtype(
    *((name, "i8") for name in ("seats", "sets", "cards", "wrong_claims_lose", *_FIELDS))
)
# Seats are the last axis here, so that one vector instruction serves them all.
_WORKED_OUT = record_dtype(
    *((name, "f4", (MAX_CARDS, MAX_PLAYERS)) for name in ("chances", "may_hold")),
    # [card] The chance that our team has it, and that of the likeliest seat on each team. Then how
    # many seats, and how many of ours, may hold it for all that is public.
    *((name, "f4", (MAX_CARDS,)) for name in ("ours", "best_ours", "best_theirs")),
    *((name, "f4", (MAX_CARDS,)) for name in ("open", "open_ours")),
    # [seat] The cards that it would take for sure, given the turn, and those that it might.
    *((name, "f4", (MAX_PLAYERS,)) for name in ("sure_takes", "likely_takes")),
    ("seats", "f4", (MAX_SETS, SEAT, MAX_PLAYERS)),
)
_ZERO, _HALF, _ONE = np.float32([0, 0.5, 1])


def reading(rules: Rules) -> Array:
    """The table's sizes, and where each field starts in an observation."""
    starts = np.cumsum([0, *(prod(field.shape) for field in summary.layout(rules))])[:-1]
    table = rules.num_players, rules.num_sets, rules.num_cards, rules.wrong_claim == "opponents"
    return np.array([(*table, *starts)], _READING)


@kernel
def write_features(reading: int, seen: Array, out: Array, starts: Array, game: int) -> int:
    how, known = array_at(reading, 1, _READING)[0], local_record(_WORKED_OUT)
    team, sets, cards = how.seats // 2, how.sets, how.cards
    _sum_over_seats(how, seen, known)
    _study_seats(how, seen, known)
    for card in range(cards):
        _write_card(how, seen, known, card, out[starts[_CARDS] + (game * cards + card) * CARD :])
    for place in range(team):
        opponent, token = 2 * place + 1, game * team + place
        _write_asks(how, seen, known, opponent, out[starts[_ASKS] + token * cards * ASK :])
        _copy_seat(how, known, opponent, out[starts[_OPPONENTS] + token * sets * SEAT :])
        _write_holder(how, seen, known, 2 * place, out[starts[_HOLDERS] + token * HOLDER :])
        if place:
            token = game * (team - 1) + place - 1
            _copy_seat(how, known, 2 * place, out[starts[_PARTNERS] + token * sets * SEAT :])
    for set_ in range(sets):
        _write_set(how, seen, known, set_, out[starts[_SETS] + (game * sets + set_) * SET :])
    for seat in range(1, how.seats):
        token = game * (how.seats - 1) + seat - 1
        _write_taker(how, seen, known, seat, out[starts[_TAKERS] + token * TAKER :])
    _write_table(how, seen, known, out[starts[_TABLE] + game * TABLE :])
    return 0


@compiled
def _sum_over_seats(how: Any, seen: Array, known: Any) -> None:
    for card in range(MAX_CARDS):
        known.ours[card] = known.best_ours[card] = known.best_theirs[card] = 0
        known.open[card] = known.open_ours[card] = 0
    for seat in range(0, how.seats, 2):
        chances, may_hold = (
            seen[how.chances + seat * how.cards :],
            seen[how.may_hold + seat * how.cards :],
        )
        for card in range(how.cards):
            known.ours[card] += chances[card]
            known.best_ours[card] = _larger(known.best_ours[card], chances[card])
            known.best_theirs[card] = _larger(known.best_theirs[card], chances[how.cards + card])
            known.open_ours[card] += may_hold[card]
            known.open[card] += may_hold[card] + may_hold[how.cards + card]


@compiled
def _study_seats(how: Any, seen: Array, known: Any) -> None:
    """What each seat holds of each set, what it can tell of the rest, and how it has asked."""
    for seat in range(MAX_PLAYERS):
        known.sure_takes[seat] = known.likely_takes[seat] = 0
    for set_ in range(how.sets):
        rows = known.seats[set_]
        for place in range(SEAT):
            for seat in range(MAX_PLAYERS):
                rows[place, seat] = 0
        if seen[how.in_play + set_]:
            for card in range(set_ * SET_SIZE, (set_ + 1) * SET_SIZE):
                _add_card(how, seen, known, card, rows)
            for seat in range(how.seats):
                _add_asking(how, seen, known, seat * how.sets + set_, rows[:, seat])
                known.sure_takes[seat] += 2 * rows[10, seat]
                known.likely_takes[seat] += 2 * rows[11, seat]
    for seat in range(how.seats):
        size = seen[how.hand_sizes + seat]
        totals = size / 8, _eased(known.sure_takes[seat], 3), known.likely_takes[seat] / 8
        for set_ in range(how.sets):
            _put(known.seats[set_, :, seat], 17, totals)


@compiled
def _add_card(how: Any, seen: Array, known: Any, card: int, rows: Array) -> None:
    chances, may_hold = known.chances[card], known.may_hold[card]
    for seat in range(MAX_PLAYERS):
        at = (seat if seat < how.seats else 0) * how.cards + card
        chances[seat], may_hold[seat] = seen[how.chances + at], seen[how.may_hold + at]
    ours, open_ = known.ours[card], known.open[card]
    for seat in range(MAX_PLAYERS):
        chance, elsewhere = chances[seat], open_ - may_hold[seat]
        across = ours if seat % 2 else _ONE - ours
        rows[0, seat] += chance * _HALF
        rows[1, seat] += _HALF if chance > _SURE else _ZERO
        rows[2, seat] = _larger(rows[2, seat], chance)
        rows[3, seat] += chance * (_ONE - rows[3, seat])
        rows[5, seat] += may_hold[seat] * _HALF * _HALF
        rows[6, seat] += _HALF if elsewhere == _ZERO else _ZERO
        rows[8, seat] += (_ONE - chance) * _HALF if elsewhere > _ONE else _ZERO
        rows[9, seat] += across * _HALF if elsewhere == _ONE else _ZERO
        rows[11, seat] += across * _HALF / _larger(elsewhere, _ONE)


@compiled
def _add_asking(how: Any, seen: Array, known: Any, at: int, row: Array) -> None:
    asks, own = seen[how.asks + at], seen[how.turns_since_own_ask + at]
    any_ = _eased(seen[how.turns_since_any_ask + at], 1)
    row[4], row[7] = row[3] > _SURE, seen[how.holds_one + at]
    row[10], row[11] = row[3] * row[9], row[3] * row[11]
    _put(row, 12, (_eased(asks, 2), _eased(own, 2), any_))
    row[15], row[16] = (asks > 0) & (own == 0), any_ * (row[9] > 0.25)


@compiled
def _copy_seat(how: Any, known: Any, seat: int, out: Array) -> None:
    for set_ in range(how.sets):
        for place in range(SEAT):
            out[set_ * SEAT + place] = known.seats[set_, place, seat]


@compiled
def _write_asks(how: Any, seen: Array, known: Any, seat: int, out: Array) -> None:
    chances, may_hold = (
        seen[how.chances + seat * how.cards :],
        seen[how.may_hold + seat * how.cards :],
    )
    for card in range(how.cards):
        out[card * ASK], out[card * ASK + 1] = 2 * chances[card], chances[card] > 0
        out[card * ASK + 2], out[card * ASK + 3] = chances[card] > _SURE, may_hold[card]


@compiled
def _write_card(how: Any, seen: Array, known: Any, card: int, row: Array) -> None:
    held, open_, open_ours = seen[how.hand + card], known.open[card], known.open_ours[card]
    row[0], row[1], row[2] = held, known.ours[card] - held, known.best_ours[card] - held
    row[3], row[4], row[5] = known.best_theirs[card], seen[how.located + card], open_ == 1
    row[6], row[7], row[8] = seen[how.may_hold + card], open_ours == 1, open_ours / 2
    row[9], row[10] = (open_ - open_ours) / 2, (open_ == open_ours) & (open_ > 0)


@compiled
def _write_set(how: Any, seen: Array, known: Any, set_: int, row: Array) -> None:
    ours = surely_ours = placed_ours = placed_theirs = 0.0
    all_ours = right = all_theirs = in_play = 1.0 * seen[how.in_play + set_]
    for card in range(set_ * SET_SIZE, (set_ + 1) * SET_SIZE):
        ours, surely_ours = ours + known.ours[card], surely_ours + (known.best_theirs[card] == 0)
        placed_ours += known.best_ours[card] > _SURE
        placed_theirs += known.best_theirs[card] > _SURE
        all_ours, all_theirs = all_ours * known.ours[card], all_theirs * (1 - known.ours[card])
        right *= known.best_ours[card]
    surely_ours *= in_play
    lacking = SET_SIZE - 2 * known.seats[set_, 0, 0]
    for place in range(SEAT):
        row[place] = known.seats[set_, place, 0]
    at = _put(row, SEAT, (in_play, ours / 3, surely_ours / 3, placed_ours / 3, placed_theirs / 3))
    at = _put(row, at, (all_ours, all_theirs, right, right**2, np.sqrt(right)))
    flags = right > _SURE, surely_ours == SET_SIZE, placed_ours + placed_theirs == SET_SIZE
    at = _put(row, at, flags)
    _put(row, at, (placed_ours + placed_theirs == SET_SIZE - 1, lacking < 1.5, lacking < 2.5))


@compiled
def _write_holder(how: Any, seen: Array, known: Any, seat: int, row: Array) -> None:
    """How likely a teammate is to have the card that is to be named next."""
    for place in range(HOLDER):
        row[place] = 0
    for set_ in range(how.sets):
        if seen[how.claiming + set_]:
            card, studied = set_ * SET_SIZE + _first_unnamed(how, seen), known.seats[set_, :, seat]
            chance = 1.0 * seen[how.chances + seat * how.cards + card]
            flags = chance > 0, chance > _SURE, chance > _SURE * known.best_ours[card]
            at = _put(row, _put(row, 0, flags), (2 * chance, 2 * np.sqrt(chance)))
            _put(row, at, (studied[12], studied[13], studied[15], studied[16]))


@compiled
def _first_unnamed(how: Any, seen: Array) -> int:
    first = 0
    for place in range(SET_SIZE - 1, -1, -1):
        names = 0.0
        for teammate in range(how.seats // 2):
            names += seen[how.named + teammate * SET_SIZE + place]
        first = first if names else place
    return first


@compiled
def _write_taker(how: Any, seen: Array, known: Any, seat: int, row: Array) -> None:
    """What a seat could do with the turn. For an opponent, each counts the other way."""
    sign, sure, size = 1 - 2 * (seat % 2), known.sure_takes[seat], seen[how.hand_sizes + seat]
    sets = asks = 0.0
    for set_ in range(how.sets):
        sets, asks = sets + known.seats[set_, 3, seat], asks + known.seats[set_, 15, seat]
    at = _put(row, 0, (1.0 * sign, sign * sure / 2, sign * _eased(sure, 1), sign * size / 4))
    _put(row, at, (sign * known.likely_takes[seat] / 4, sign * sets / 2, sign * asks))


@compiled
def _write_table(how: Any, seen: Array, known: Any, row: Array) -> None:
    left = ours = theirs = 0.0
    for set_ in range(how.sets):
        left += seen[how.in_play + set_]
    for seat in range(0, how.seats, 2):
        ours, theirs = ours + seen[how.hand_sizes + seat], theirs + seen[how.hand_sizes + seat + 1]
    lead, idle = 1.0 * (seen[how.scores] - seen[how.scores + 1]), seen[how.idle_asks]
    at = _put(row, 0, (left / 4, lead / 2, lead / (left + 1), (ours - theirs) / 12))
    at = _put(row, at, (lead > left, -lead > left, theirs == 0, how.wrong_claims_lose > 0))
    at = _put(row, at, (idle / 8, _eased(idle, 2), seen[how.asks_used] / 4))
    _put(row, at, (seen[how.hand_sizes] / 8, _eased(known.sure_takes[0], 2), how.seats / 2 - 3))


@compiled
def _put(row: Array, at: int, values: tuple[Any, ...]) -> int:
    for place in range(len(values)):
        row[at + place] = values[place]
    return at + len(values)


@compiled
def _eased(count: float, half: int) -> float:
    """From 0 towards 1, and halfway at `half`."""
    return count / (count + half)


@compiled
def _larger(first: float, second: float) -> float:
    return first if first > second else second
