"""What a seat's choices suggest about its hand: the inputs of the learned belief.

Each ask is a choice of one set over the others. It says most if the set that was passed over looked
inviting, or if the ask was a poor one. So the asks are counted by the *standing* of each set at the
time, and by the *kind* of the ask. Both are public.
"""

from typing import Annotated, Protocol

from gofish_env.jit.bits import count_bits
from gofish_env.jit.compiling import compiled
from gofish_env.jit.pointers import local_record
from gofish_env.jit.records import Array, dtype_of
from gofish_env.literature.cards import FIRST_CARDS, cards_of, has, whole_sets
from gofish_env.literature.knowledge import hear_ask, hear_claim, hear_hit, hear_miss, open_to
from gofish_env.literature.log import ASK, CLAIM, read_entry
from gofish_env.literature.rules import MAX_PLAYERS, SET_SIZE
from gofish_env.literature.state import GameRecord, PublicRecord

_STANDINGS = 6  # see `_standings`
_OWN_AND_TAKEABLE, _TAKEABLE = 0, 2
_KINDS = 4
_SURE, _FUTILE, _CONTINUES, _OPENS = range(_KINDS)
# Where each count is. The first two have one for each standing and kind.
_PASSED, _ASKED = 0, _STANDINGS * _KINDS  # The passes are those since its last ask in the set.
NUM_COUNTS = 2 * _STANDINGS * _KINDS + 6
(
    _GUESSES_BEFORE,  # before it first asked in the set
    _OPENINGS_BEFORE,
    _ASKS_SINCE_ANY,  # since anyone asked in the set
    _CARDS_FOUND,  # that had not been shown
    _CARDS_LOST,
    _TIMES_MISSED,
) = range(2 * _STANDINGS * _KINDS, NUM_COUNTS)
# A seat's habits show how far its choices can be trusted. A *delay* is any other ask while everyone
# knows that it could take a shown card. A *late take* is of a shown card that it had passed over.
NUM_HABITS = 5
_ASKS, _FUTILE_ASKS, _DELAYS, _LATE_TAKES, _WRONG_CLAIMS = range(NUM_HABITS)
NUM_CLUES = NUM_COUNTS + 2 * NUM_HABITS + 16
NUM_CARD_CLASSES = 8
EVEN_SEATS = 0b01010101  # a bit for each


class Tally(Protocol):
    """Each number holds a count for every set, in the six bits of its cards. Counts stop at 32."""

    counts: Annotated[Array, "i8", MAX_PLAYERS, NUM_COUNTS]
    asked_in: Annotated[Array, "i8", MAX_PLAYERS]  # the cards of those sets
    habits: Annotated[Array, "i8", MAX_PLAYERS, NUM_HABITS]  # These are plain counts.


TALLY, _PUBLIC = dtype_of(Tally), dtype_of(PublicRecord)


@compiled
def tally_asks(now: PublicRecord, log: Array, tally: Tally) -> None:
    then = local_record(_PUBLIC)
    then.shown = 0
    for seat in range(MAX_PLAYERS):
        then.may_hold[seat] = -1 if seat < now.rules.num_players else 0
        then.holds_one[seat] = tally.asked_in[seat] = 0
        for count in range(NUM_COUNTS):
            tally.counts[seat, count] = 0
        for habit in range(NUM_HABITS):
            tally.habits[seat, habit] = 0
    for entry in log[: now.num_events]:
        kind, asker, target, card, hit = read_entry(entry)
        if kind == CLAIM:
            hear_claim(then, cards_of(card // SET_SIZE))
            tally.habits[asker, _WRONG_CLAIMS] += not hit
        elif kind == ASK:
            _tally_choice(then, asker, target, card, tally)
            _tally_outcome(then, asker, target, card, hit, tally)
            hear_ask(then, asker, card)
            if hit:
                hear_hit(then, asker, target, card)
            else:
                hear_miss(then, target, card)


@compiled
def _tally_choice(public: PublicRecord, asker: int, target: int, card: int, tally: Tally) -> None:
    counts, chosen = tally.counts[asker], cards_of(card // SET_SIZE)
    standings = _standings(public, asker)
    if not has(public.may_hold[target], card):
        kind = _FUTILE
    elif has(public.shown, card):
        kind = _SURE
    else:
        kind = _CONTINUES if _known_sets(public, asker) & chosen else _OPENS
    habits, takeable_passes = tally.habits[asker], counts[_PASSED + _TAKEABLE * _KINDS :]
    habits[_ASKS] += 1
    habits[_FUTILE_ASKS] += kind == _FUTILE
    habits[_DELAYS] += kind != _SURE and standings[_OWN_AND_TAKEABLE] != 0
    habits[_LATE_TAKES] += (takeable_passes[_CONTINUES] | takeable_passes[_OPENS]) & chosen != 0
    for standing in range(_STANDINGS):
        _add(counts, _PASSED + standing * _KINDS + kind, standings[standing])
        _add(counts, _ASKED + standing * _KINDS + kind, standings[standing] & chosen)
    for count in range(_PASSED, _ASKED):
        counts[count] &= ~chosen
    tally.asked_in[asker] |= chosen
    _add(counts, _GUESSES_BEFORE, 0 if kind == _SURE else ~tally.asked_in[asker])
    _add(counts, _OPENINGS_BEFORE, ~tally.asked_in[asker] if kind == _OPENS else 0)
    _add(counts, _ASKS_SINCE_ANY, -1)
    for seat in range(MAX_PLAYERS):
        tally.counts[seat, _ASKS_SINCE_ANY] &= ~chosen


@compiled
def _tally_outcome(
    public: PublicRecord, asker: int, target: int, card: int, hit: int, tally: Tally
) -> None:
    was_open = has(public.may_hold[target] & ~public.shown, card)
    chosen = cards_of(card // SET_SIZE) if was_open else 0
    _add(tally.counts[asker], _CARDS_FOUND, chosen if hit else 0)
    _add(tally.counts[target], _CARDS_LOST if hit else _TIMES_MISSED, chosen)


@compiled
def _standings(public: PublicRecord, seat: int) -> tuple[int, int, int, int, int, int]:
    """The cards of the sets in each standing, as everyone sees them for this seat."""
    team, own = seat % 2, _known_sets(public, seat)
    takeable = whole_sets(public.shown & open_to(public.may_hold, 1 - team))
    opponents = open_to(public.holds_one, 1 - team) & ~takeable
    partners = whole_sets(public.shown) | open_to(public.holds_one, team)
    return (
        own & takeable,
        own & ~takeable,
        ~own & takeable,
        ~own & opponents,
        ~own & partners & ~(takeable | opponents),
        ~(own | takeable | opponents | partners),
    )


@compiled
def _known_sets(public: PublicRecord, seat: int) -> int:
    """The cards of the sets of which everyone knows that the seat holds some."""
    return int(whole_sets(public.may_hold[seat] & public.shown) | public.holds_one[seat])


@compiled
def _add(counts: Array, count: int, sets: int) -> None:
    counts[count] += sets & FIRST_CARDS & ~(counts[count] >> SET_SIZE - 1)


@compiled
def write_clues(
    game: GameRecord, viewer: int, seat: int, set_: int, tally: Tally, chances: Array, out: Array
) -> None:
    """The clues to one seat's cards in one set, each from 0 to 1. `chances` is by [seat, card]."""
    public, cards, team = game.public, cards_of(set_), seat % 2
    for place in range(NUM_COUNTS):
        out[place] = tally.counts[seat, place] >> SET_SIZE * set_ & 63
        out[place] /= out[place] + out.dtype.type(2)
    write_habits(tally, 1 << seat, out[NUM_COUNTS:])
    write_habits(tally, EVEN_SEATS << team, out[NUM_COUNTS + NUM_HABITS :])
    unshown, expected, top = cards & ~public.shown, 0.0, 0.0
    for card in range(set_ * SET_SIZE, (set_ + 1) * SET_SIZE):
        chance = chances[seat, card] if has(unshown, card) else 0.0
        expected, top = expected + chance, chance if chance > top else top
    its_shown, its_unshown = public.may_hold[seat] & public.shown, public.may_hold[seat] & unshown
    # As the viewer sees it:
    now = out[NUM_COUNTS + 2 * NUM_HABITS :]
    now[0] = expected / (expected + 1)
    now[1] = top if top < 1 else 1.0
    now[2] = team == viewer % 2
    now[3] = count_bits(game.hands[viewer] & unshown) / SET_SIZE
    now[4] = count_bits(its_unshown & ~game.hands[viewer]) / SET_SIZE
    # As everyone does:
    now[5] = count_bits(its_unshown) / SET_SIZE
    now[6] = count_bits(its_shown & cards) / SET_SIZE
    now[7] = count_bits(open_to(public.may_hold, team) & public.shown & cards) / SET_SIZE
    now[8] = count_bits(open_to(public.may_hold, 1 - team) & public.shown & cards) / SET_SIZE
    now[9] = count_bits(open_to(public.may_hold, 1 - team) & unshown) / SET_SIZE
    now[10] = public.holds_one[seat] & cards != 0
    now[11] = open_to(public.holds_one, team) & cards != 0
    now[12] = open_to(public.holds_one, 1 - team) & cards != 0
    now[13] = (public.hand_sizes[seat] - count_bits(its_shown)) / public.rules.hand_size
    now[14] = count_bits(public.in_play) / public.rules.num_cards
    now[15] = public.rules.num_players / 4 - 1


@compiled
def write_habits(tally: Tally, seats: int, out: Array) -> None:
    """Those of one seat or of one team, each from 0 to 1. `seats` has a bit for each seat."""
    for habit in range(NUM_HABITS):
        count, halfway = 0, (8 if habit == _ASKS else 2) * (1 if count_bits(seats) == 1 else 2)
        for seat in range(MAX_PLAYERS):
            count += tally.habits[seat, habit] * (seats >> seat & 1)
        out[habit] = count / (count + halfway)


@compiled
def card_class(public: PublicRecord, seat: int, card: int) -> int:
    """It tells apart the cards of a set, by how inviting an ask for each would be to this seat."""
    opponents = partners = 0
    for place in range(MAX_PLAYERS // 2):
        opponents += has(public.may_hold[2 * place + 1 - seat % 2], card)
        partners += has(public.may_hold[2 * place + seat % 2], card)
    return 2 * (opponents if opponents < 3 else 3) + int(partners == public.rules.team_size)
