"""The inputs of Literature's network. None depends on which set or card is which.

Each input is a row of features for each token of one kind, such as each ask. Seats are counted from
the viewer. Counts are divided by round numbers, to bring them near 1.
"""

import numpy as np

from gofish_env.jit.compiling import compiled, kernel
from gofish_env.jit.pointers import array_at, local_record
from gofish_env.jit.records import Array
from gofish_env.literature.clues import NUM_HABITS
from gofish_env.literature.network.layout import FEATURE_LAYOUT, FeatureLayout
from gofish_env.literature.network.statistics import (
    ASKS,
    EXPECTED_CARDS,
    HOLDS_ANY,
    JUST_ASKED,
    NUM_SEAT_FEATURES,
    ONE,
    PASSED_OVER,
    STATISTICS,
    SURE,
    TURNS_SINCE_OWN_ASK,
    Statistics,
    compute_statistics,
    saturate,
)
from gofish_env.literature.rules import SET_SIZE
from gofish_env.nets.features import maximum

# How many features each kind of token has.
ASK = 7  # an opponent and a card
CARD = 11
SEAT = NUM_SEAT_FEATURES  # another seat and a set
SET = SEAT + 18  # It starts with the viewer's own SEAT features.
TABLE = 14
HOLDER = 10  # a teammate who may be named in a claim
HABITS = 2 * NUM_HABITS  # of both teams
TAKER = 7  # a seat that may be given the turn
_ASKS, _CARDS, _OPPONENTS, _PARTNERS, _SETS, _TABLE, _HOLDERS, _TAKERS = range(8)
_PENALTIES = _HABITS = 8  # No network has both of these inputs.
# With `idle_penalty`, after this many idle asks in a row, another has this added to its logit.
_MOST_IDLE_ASKS, _PENALTY = 8, -1000.0


@kernel
def write_features(layout_at: int, observation: Array, out: Array, starts: Array, game: int) -> int:
    layout, stats = array_at(layout_at, 1, FEATURE_LAYOUT)[0], local_record(STATISTICS)
    seats, sets, cards = layout.num_seats, layout.num_sets, layout.num_cards
    team_size = seats // 2
    compute_statistics(layout, observation, stats)
    for card in range(cards):
        start = starts[_CARDS] + (game * cards + card) * CARD
        _write_card(layout, observation, stats, card, out[start:])
    for place in range(team_size):
        opponent, token = 2 * place + 1, game * team_size + place
        _write_asks(
            layout, observation, stats, opponent, out[starts[_ASKS] + token * cards * ASK :]
        )
        _write_seat(layout, stats, opponent, out[starts[_OPPONENTS] + token * sets * SEAT :])
        _write_holder(
            layout, observation, stats, 2 * place, out[starts[_HOLDERS] + token * HOLDER :]
        )
        if layout.idle_penalty:
            _write_penalties(
                layout, observation, opponent, out[starts[_PENALTIES] + token * cards :]
            )
    for place in range(1, team_size):
        token = game * (team_size - 1) + place - 1
        _write_seat(layout, stats, 2 * place, out[starts[_PARTNERS] + token * sets * SEAT :])
    for set_ in range(sets):
        start = starts[_SETS] + (game * sets + set_) * SET
        _write_set(layout, observation, stats, set_, out[start:])
    for seat in range(1, seats):
        start = starts[_TAKERS] + (game * (seats - 1) + seat - 1) * TAKER
        _write_taker(layout, observation, stats, seat, out[start:])
    _write_table(layout, observation, stats, out[starts[_TABLE] + game * TABLE :])
    for feature in range(HABITS if layout.habits else 0):
        out[starts[_HABITS] + game * HABITS + feature] = observation[layout.habits + feature]
    return 0


@compiled
def _write_asks(
    layout: FeatureLayout, observation: Array, stats: Statistics, opponent: int, out: Array
) -> None:
    chances = observation[layout.chances + opponent * layout.num_cards :]
    we_may_hold = observation[layout.may_hold :]
    it_may_hold = observation[layout.may_hold + opponent * layout.num_cards :]
    for card in range(layout.num_cards):
        row, belief = out[card * ASK :], stats.beliefs[opponent, card]
        row[0] = belief + belief
        row[1] = chances[card]
        row[2] = chances[card] > 0
        row[3] = chances[card] > SURE
        # After a miss: whether that is news, whether all can locate the card, and if it is ours.
        row[4] = it_may_hold[card]
        row[5] = stats.candidates[card] - it_may_hold[card] - we_may_hold[card] == ONE
        row[6] = stats.ours[card] / maximum(ONE - belief, ONE - SURE)


@compiled
def _write_penalties(layout: FeatureLayout, observation: Array, opponent: int, out: Array) -> None:
    we_may_hold = observation[layout.may_hold :]
    it_may_hold = observation[layout.may_hold + opponent * layout.num_cards :]
    penalty = _PENALTY if observation[layout.idle_asks] >= _MOST_IDLE_ASKS else 0.0
    for card in range(layout.num_cards):
        is_idle = we_may_hold[card] + it_may_hold[card] == 0
        out[card] = penalty if is_idle else 0.0


@compiled
def _write_card(
    layout: FeatureLayout, observation: Array, stats: Statistics, card: int, row: Array
) -> None:
    in_hand = observation[layout.hand + card]
    candidates, our_candidates = stats.candidates[card], stats.our_candidates[card]
    # What the viewer believes.
    row[0] = in_hand
    row[1] = stats.ours[card] - in_hand  # that a partner has it
    row[2] = stats.top_of_ours[card] - in_hand
    row[3] = stats.top_of_theirs[card]
    row[4] = observation[layout.located + card]
    # What everyone knows.
    row[5] = candidates == 1
    row[6] = observation[layout.may_hold + card]  # whether the viewer is a candidate
    row[7] = our_candidates == 1
    row[8] = our_candidates / 2
    row[9] = (candidates - our_candidates) / 2
    row[10] = (candidates == our_candidates) & (candidates > 0)  # that our team has it


@compiled
def _write_seat(layout: FeatureLayout, stats: Statistics, seat: int, out: Array) -> None:
    for set_ in range(layout.num_sets):
        for feature in range(SEAT):
            out[set_ * SEAT + feature] = stats.seat_features[set_, feature, seat]


@compiled
def _write_set(
    layout: FeatureLayout, observation: Array, stats: Statistics, set_: int, out: Array
) -> None:
    in_play = 1.0 * observation[layout.in_play + set_]
    expected_ours = surely_ours = located_ours = located_theirs = nearly_located = 0.0  # cards
    all_ours = all_theirs = claim_is_right = in_play  # probabilities
    for card in range(set_ * SET_SIZE, (set_ + 1) * SET_SIZE):
        is_ours, is_located = stats.top_of_theirs[card] == 0, observation[layout.located + card]
        expected_ours += stats.ours[card]
        surely_ours += is_ours * in_play
        located_ours += is_located * is_ours
        located_theirs += is_located * (not is_ours)
        nearly_located += maximum(stats.top_of_ours[card], stats.top_of_theirs[card]) > 0.8
        all_ours *= stats.ours[card]
        all_theirs *= 1 - stats.ours[card]
        claim_is_right *= stats.top_of_ours[card]
    unlocated = SET_SIZE - located_ours - located_theirs
    in_hand = 2 * stats.seat_features[set_, EXPECTED_CARDS, 0]
    for feature in range(SEAT):
        out[feature] = stats.seat_features[set_, feature, 0]
    row = out[SEAT:]
    row[0] = expected_ours / 3
    row[1] = surely_ours / 3
    row[2] = located_ours / 3
    row[3] = located_theirs / 3
    row[4] = in_play
    row[5] = nearly_located / 3
    row[6] = all_ours
    row[7] = all_theirs
    row[8] = claim_is_right
    row[9] = claim_is_right**2
    row[10] = np.sqrt(claim_is_right)
    row[11] = located_ours == SET_SIZE
    row[12] = surely_ours == SET_SIZE
    row[13] = nearly_located == SET_SIZE
    row[14] = unlocated == 0
    row[15] = unlocated == 1
    row[16] = in_hand > 4.5
    row[17] = in_hand > 3.5


@compiled
def _write_holder(
    layout: FeatureLayout, observation: Array, stats: Statistics, seat: int, row: Array
) -> None:
    """How likely a teammate is to have the card that is to be named next. Zero outside a claim."""
    for feature in range(HOLDER):
        row[feature] = 0
    for set_ in range(layout.num_sets):
        if not observation[layout.claiming + set_]:
            continue
        card = set_ * SET_SIZE + _first_unnamed(layout, observation)
        chance = observation[layout.chances + seat * layout.num_cards + card]
        belief, features = stats.beliefs[seat, card], stats.seat_features[set_, :, seat]
        row[0] = chance > 0
        row[1] = chance > SURE
        row[2] = belief > SURE * stats.top_of_ours[card]  # whether it is the likeliest
        row[3] = chance
        row[4] = belief + belief
        row[5] = np.sqrt(belief)
        row[6] = features[ASKS]
        row[7] = features[TURNS_SINCE_OWN_ASK]
        row[8] = features[JUST_ASKED]
        row[9] = features[PASSED_OVER]


@compiled
def _first_unnamed(layout: FeatureLayout, observation: Array) -> int:
    """Its place in the set that is being claimed."""
    for place in range(SET_SIZE):
        names = 0.0
        for teammate in range(layout.num_seats // 2):
            names += observation[layout.named + teammate * SET_SIZE + place]
        if not names:
            return place
    return 0


@compiled
def _write_taker(
    layout: FeatureLayout, observation: Array, stats: Statistics, seat: int, row: Array
) -> None:
    """What a seat could do with the turn. For an opponent, each feature is negative."""
    sign = 1 - 2.0 * (seat % 2)
    sets_held = sets_just_asked = 0.0
    for set_ in range(layout.num_sets):
        sets_held += stats.seat_features[set_, HOLDS_ANY, seat]
        sets_just_asked += stats.seat_features[set_, JUST_ASKED, seat]
    row[0] = sign
    row[1] = sign * stats.sure_takes[seat]
    row[2] = sign * saturate(stats.sure_takes[seat], 0.5)
    row[3] = sign * observation[layout.hand_sizes + seat] / 4
    row[4] = sign * stats.guessed_takes[seat] / 2
    row[5] = sign * sets_held / 2
    row[6] = sign * sets_just_asked


@compiled
def _write_table(layout: FeatureLayout, observation: Array, stats: Statistics, row: Array) -> None:
    sets_left = our_cards = their_cards = 0.0
    for set_ in range(layout.num_sets):
        sets_left += observation[layout.in_play + set_]
    for seat in range(0, layout.num_seats, 2):
        our_cards += observation[layout.hand_sizes + seat]
        their_cards += observation[layout.hand_sizes + seat + 1]
    lead = 1.0 * (observation[layout.scores] - observation[layout.scores + 1])
    row[0] = sets_left / 4
    row[1] = lead / 2
    row[2] = lead / (sets_left + 1)
    row[3] = (our_cards - their_cards) / 12
    row[4] = lead > sets_left  # The game is won,
    row[5] = -lead > sets_left  # or lost.
    row[6] = their_cards == 0
    row[7] = layout.wrong_claims_lose
    row[8] = observation[layout.idle_asks] / 8
    row[9] = saturate(observation[layout.idle_asks], 2.0)
    row[10] = observation[layout.asks_used] / 4
    row[11] = observation[layout.hand_sizes] / 8  # the viewer's own
    row[12] = saturate(stats.sure_takes[0], 1.0)
    row[13] = layout.num_seats / 2 - 3
