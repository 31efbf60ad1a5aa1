"""The inputs of Literature's network. None depends on which set or card is which."""

from typing import Any

import numpy as np

from gofish_env.jit.compiling import compiled, kernel
from gofish_env.jit.pointers import array_at, local_record
from gofish_env.jit.records import Array
from gofish_env.literature.network.study import (
    ASKS,
    HELD,
    HOLDS_ANY,
    JUST_ASKED,
    NUM_FACTS,
    ONE,
    PASSED_OVER,
    READING,
    SINCE_OWN_ASK,
    STUDY,
    SURE,
    eased,
    work_out,
)
from gofish_env.literature.rules import SET_SIZE
from gofish_env.nets.features import larger, put

# How many features each kind of token has. A holder is named in a claim; a taker is given the turn.
ASK, CARD, SEAT, SET, TABLE, HOLDER, TAKER = 7, 11, NUM_FACTS, NUM_FACTS + 18, 14, 10, 7
_ASKS, _CARDS, _OPPONENTS, _PARTNERS, _SETS, _TABLE, _HOLDERS, _TAKERS, _STALLING = range(9)
# With `idle_penalty`, after this many idle asks in a row another gets this added to its logit.
MOST_IDLE_ASKS, _NEVER = 8, -1000.0


@kernel
def write_features(reading: int, seen: Array, out: Array, starts: Array, game: int) -> int:
    how, study = array_at(reading, 1, READING)[0], local_record(STUDY)
    team, sets, cards = how.seats // 2, how.sets, how.cards
    work_out(how, seen, study)
    for card in range(cards):
        _write_card(how, seen, study, card, out[starts[_CARDS] + (game * cards + card) * CARD :])
    for place in range(team):
        opponent, token = 2 * place + 1, game * team + place
        _write_asks(how, seen, study, opponent, out[starts[_ASKS] + token * cards * ASK :])
        if how.idle_penalty:
            _write_stalling(how, seen, opponent, out[starts[_STALLING] + token * cards :])
        _write_seat(how, study, opponent, out[starts[_OPPONENTS] + token * sets * SEAT :])
        _write_holder(how, seen, study, 2 * place, out[starts[_HOLDERS] + token * HOLDER :])
        if place:
            token = game * (team - 1) + place - 1
            _write_seat(how, study, 2 * place, out[starts[_PARTNERS] + token * sets * SEAT :])
    for set_ in range(sets):
        _write_set(how, seen, study, set_, out[starts[_SETS] + (game * sets + set_) * SET :])
    for seat in range(1, how.seats):
        token = game * (how.seats - 1) + seat - 1
        _write_taker(how, seen, study, seat, out[starts[_TAKERS] + token * TAKER :])
    _write_table(how, seen, study, out[starts[_TABLE] + game * TABLE :])
    return 0


@compiled
def _write_asks(how: Any, seen: Array, study: Any, seat: int, out: Array) -> None:
    chances = seen[how.chances + seat * how.cards :]
    may_hold = seen[how.may_hold + seat * how.cards :]
    for card in range(how.cards):
        row, chance, hunch = out[card * ASK :], chances[card], study.hunches[seat, card]
        row[0], row[1], row[2], row[3] = hunch + hunch, chance, chance > 0, chance > SURE
        # After a miss: whether it is news, whether all can place the card, and whether it is ours.
        row[4] = may_hold[card]
        row[5] = study.open[card] - may_hold[card] - seen[how.may_hold + card] == ONE
        row[6] = study.ours[card] / larger(ONE - hunch, ONE - SURE)


@compiled
def _write_stalling(how: Any, seen: Array, seat: int, out: Array) -> None:
    own, theirs = seen[how.may_hold :], seen[how.may_hold + seat * how.cards :]
    logit = _NEVER if seen[how.idle_asks] >= MOST_IDLE_ASKS else 0.0
    for card in range(how.cards):
        out[card] = logit if own[card] + theirs[card] == 0 else 0.0


@compiled
def _write_card(how: Any, seen: Array, study: Any, card: int, row: Array) -> None:
    held, open_, open_ours = seen[how.hand + card], study.open[card], study.open_ours[card]
    row[0], row[1], row[2] = held, study.ours[card] - held, study.best_ours[card] - held
    row[3], row[4], row[5] = study.best_theirs[card], seen[how.located + card], open_ == 1
    row[6], row[7], row[8] = seen[how.may_hold + card], open_ours == 1, open_ours / 2
    row[9], row[10] = (open_ - open_ours) / 2, (open_ == open_ours) & (open_ > 0)


@compiled
def _write_seat(how: Any, study: Any, seat: int, out: Array) -> None:
    for set_ in range(how.sets):
        for fact in range(SEAT):
            out[set_ * SEAT + fact] = study.facts[set_, fact, seat]


@compiled
def _write_set(how: Any, seen: Array, study: Any, set_: int, row: Array) -> None:
    """The viewer's own facts, where the set lies, and how likely its best claim is to be right."""
    ours = surely_ours = placed_ours = placed_theirs = nearly_placed = 0.0
    all_ours = all_theirs = right = in_play = 1.0 * seen[how.in_play + set_]
    for card in range(set_ * SET_SIZE, (set_ + 1) * SET_SIZE):
        is_ours, located = study.best_theirs[card] == 0, seen[how.located + card]
        ours, surely_ours = ours + study.ours[card], surely_ours + is_ours * in_play
        placed_ours += located * is_ours
        placed_theirs += located * (not is_ours)
        nearly_placed += larger(study.best_ours[card], study.best_theirs[card]) > 0.8
        all_ours, all_theirs = all_ours * study.ours[card], all_theirs * (1 - study.ours[card])
        right *= study.best_ours[card]
    unplaced, held = SET_SIZE - placed_ours - placed_theirs, 2 * study.facts[set_, HELD, 0]
    for fact in range(SEAT):
        row[fact] = study.facts[set_, fact, 0]
    at = put(row, SEAT, (ours / 3, surely_ours / 3, placed_ours / 3, placed_theirs / 3))
    at = put(row, at, (in_play, nearly_placed / 3, all_ours, all_theirs))
    at = put(row, at, (right, right**2, np.sqrt(right)))
    at = put(row, at, (placed_ours == SET_SIZE, surely_ours == SET_SIZE, nearly_placed == SET_SIZE))
    put(row, at, (unplaced == 0, unplaced == 1, held > 4.5, held > 3.5))


@compiled
def _write_holder(how: Any, seen: Array, study: Any, seat: int, row: Array) -> None:
    """How likely a teammate is to have the card that is to be named next."""
    for place in range(HOLDER):
        row[place] = 0
    for set_ in range(how.sets):
        if seen[how.claiming + set_]:
            card, facts = set_ * SET_SIZE + _first_unnamed(how, seen), study.facts[set_, :, seat]
            chance, hunch = seen[how.chances + seat * how.cards + card], study.hunches[seat, card]
            at = put(row, 0, (chance > 0, chance > SURE, hunch > SURE * study.best_ours[card]))
            at = put(row, at, (chance, hunch + hunch, np.sqrt(hunch)))
            put(row, at, (facts[ASKS], facts[SINCE_OWN_ASK], facts[JUST_ASKED], facts[PASSED_OVER]))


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
def _write_taker(how: Any, seen: Array, study: Any, seat: int, row: Array) -> None:
    """What a seat could do with the turn. For an opponent, each counts the other way."""
    sign, sure, size = 1 - 2.0 * (seat % 2), study.sure_takes[seat], seen[how.hand_sizes + seat]
    sets = just_asked = 0.0
    for set_ in range(how.sets):
        sets += study.facts[set_, HOLDS_ANY, seat]
        just_asked += study.facts[set_, JUST_ASKED, seat]
    at = put(row, 0, (sign, sign * sure, sign * eased(sure, 0.5), sign * size / 4))
    put(row, at, (sign * study.guesses[seat] / 2, sign * sets / 2, sign * just_asked))


@compiled
def _write_table(how: Any, seen: Array, study: Any, row: Array) -> None:
    left = ours = theirs = 0.0
    for set_ in range(how.sets):
        left += seen[how.in_play + set_]
    for seat in range(0, how.seats, 2):
        ours, theirs = ours + seen[how.hand_sizes + seat], theirs + seen[how.hand_sizes + seat + 1]
    lead, idle = 1.0 * (seen[how.scores] - seen[how.scores + 1]), seen[how.idle_asks]
    at = put(row, 0, (left / 4, lead / 2, lead / (left + 1), (ours - theirs) / 12))
    at = put(row, at, (lead > left, -lead > left, theirs == 0, how.wrong_claims_lose > 0))
    at = put(row, at, (idle / 8, eased(idle, 2.0), seen[how.asks_used] / 4))
    put(row, at, (seen[how.hand_sizes] / 8, eased(study.sure_takes[0], 1.0), how.seats / 2 - 3))
