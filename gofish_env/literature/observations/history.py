"""`"history"`: a row for each card in the hand now, each entry of the log, and a half-made claim.

The usual number of rows holds any whole game. With fewer, the oldest entries are left out.
"""

from gofish_env.engine.encoding import Field
from gofish_env.engine.history import History
from gofish_env.engine.state import NOBODY, left_of
from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array
from gofish_env.literature.cards import has
from gofish_env.literature.log import CLAIM, HAND_OVER, SHOW, most_events, read_entry
from gofish_env.literature.rules import MAX_CARDS, SET_SIZE, Rules
from gofish_env.literature.state import CANCELLED, NO_SET, GameRecord, PublicRecord

# In the first column, 0 is padding, and an entry of the log is its kind plus 1.
HELD, NAMED, NOT_SHOWN = range(HAND_OVER + 2, HAND_OVER + 5)


def layout(rules: Rules) -> tuple[Field, ...]:
    return (
        Field("kind", (), NAMED if rules.show_wrong_claims else NOT_SHOWN),
        Field("seat", (), rules.num_players),
        Field("target", (), rules.num_players),
        Field("card", (), rules.num_cards),
        Field("hit", (), 1),
    )


@compiled
def write(game: GameRecord, log: Array, viewer: int, out: Array) -> None:
    public, row = game.public, 0
    for card in range(public.rules.num_cards):
        if has(game.hands[viewer], card):
            row = _write_row(out, row, HELD, 1, 0, card + 1, 0)
    claim_rows = SET_SIZE if viewer == public.current and game.claiming != NO_SET else 0
    for number in range(
        max(public.num_events - (len(out) - row - claim_rows), 0), public.num_events
    ):
        kind, seat, target, card, hit = read_entry(log[number])
        if kind == CLAIM:  # 1 if the viewer's team scored, 2 if the other did, and 0 if neither
            target = 0 if target == CANCELLED else 1 + (target != viewer % 2)
        else:
            target = _place(public, viewer, target)
        card = 0 if kind == HAND_OVER else card + 1
        kind = NOT_SHOWN if kind == SHOW and _is_not_shown(public, log, number) else kind + 1
        row = _write_row(out, row, kind, _place(public, viewer, seat), target, card, hit)
    for place in range(claim_rows):
        named = _place(public, viewer, game.named[place])
        row = _write_row(out, row, NAMED, 1, named, game.claiming * SET_SIZE + place + 1, 0)
    for padding in range(row, len(out)):
        _write_row(out, padding, 0, 0, 0, 0, 0)


@compiled
def _is_not_shown(public: PublicRecord, log: Array, number: int) -> bool:
    """Whether a SHOW entry is of a wrong claim whose holders stay hidden."""
    place = read_entry(log[number])[3] % SET_SIZE
    return not (public.rules.show_wrong_claims or read_entry(log[number - place - 1])[4])


@compiled
def _place(public: PublicRecord, viewer: int, seat: int) -> int:
    """1 is the viewer, 2 the seat to its left, and so on. 0 is nobody."""
    return 0 if seat == NOBODY else 1 + left_of(public, seat, public.rules.num_players - viewer)


@compiled
def _write_row(out: Array, row: int, kind: int, seat: int, target: int, card: int, hit: int) -> int:
    out[row, 0], out[row, 1], out[row, 2], out[row, 3], out[row, 4] = kind, seat, target, card, hit
    return row + 1


def _whole_game(rules: Rules) -> int:
    return most_events(rules) + rules.num_cards


ENCODING = History("literature", layout, write, _whole_game, MAX_CARDS + 10)
