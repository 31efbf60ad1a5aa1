"""`"tracked"`: the seat's hand, all that is public, and all that it can deduce from the two."""

from gofish_env.engine.encoding import Encoding, Field
from gofish_env.engine.state import NO_LIMIT, left_of
from gofish_env.jit.compiling import compiled
from gofish_env.jit.pointers import local_record
from gofish_env.jit.records import Array
from gofish_env.literature.cards import cards_of, write_cards, write_set, write_sets
from gofish_env.literature.knowledge import SEATS, located, recall
from gofish_env.literature.rules import SET_SIZE, Rules
from gofish_env.literature.state import NO_SET, GameRecord, PublicRecord

ASK_STEPS = 10  # "asks_used" counts tenths of `max_asks`.
ASKS_USED = Field("asks_used", (), ASK_STEPS)


def layout(rules: Rules) -> tuple[Field, ...]:
    seats, cards, sets = rules.num_players, rules.num_cards, rules.num_sets
    limit = rules.max_idle_asks
    return (
        Field("hand", (cards,), 1),
        Field("possible", (seats, cards), 1),
        Field("located", (cards,), 1),
        Field("shown", (cards,), 1),
        Field("holds_one", (seats, sets), 1),
        Field("in_play", (sets,), 1),
        Field("claiming", (sets,), 1),
        Field("named", (rules.team_size, SET_SIZE), 1),
        Field("mover", (seats,), 1),
        Field("hand_sizes", (seats,), cards),
        Field("scores", (2,), sets),
        # One number serves whichever limit ends the game, so a policy can play with either.
        ASKS_USED if limit is None else Field("idle_asks", (), max(limit, 1)),
    )


@compiled
def write(game: GameRecord, log: Array, seat: int, out: Array) -> None:
    write_fields(game, seat, local_record(SEATS).cards, out)


@compiled
def write_fields(game: GameRecord, seat: int, possible: Array, out: Array) -> int:
    """It leaves the seat's deduction in `possible`, and returns the place after its fields."""
    public, rules = game.public, game.public.rules
    recall(game, seat, possible)
    seats, cards, sets = rules.num_players, rules.num_cards, rules.num_sets
    at = write_cards(out, 0, game.hands[seat], cards)
    at = write_cards(out, at, public.may_hold[seat], cards)
    for places in range(1, seats):
        at = write_cards(out, at, possible[left_of(public, seat, places)], cards)
    at = write_cards(out, at, located(possible), cards)
    at = write_cards(out, at, public.shown, cards)
    for places in range(seats):
        at = write_sets(out, at, public.holds_one[left_of(public, seat, places)], sets)
    at = write_sets(out, at, public.in_play, sets)
    is_claiming = seat == public.current and game.claiming != NO_SET
    at = write_sets(out, at, cards_of(game.claiming) if is_claiming else 0, sets)
    for teammate in range(rules.team_size):
        named = 0
        for place in range(SET_SIZE if is_claiming else 0):
            named |= (game.named[place] == left_of(public, seat, 2 * teammate)) << place
        write_set(out, at, named)
        at += SET_SIZE
    for places in range(seats):
        other = left_of(public, seat, places)
        out[at + places] = other == public.turn
        out[at + seats + places] = public.hand_sizes[other]
    at += 2 * seats
    out[at], out[at + 1] = public.scores[seat % 2], public.scores[1 - seat % 2]
    out[at + 2] = idle_asks(public) if is_limited(public) else asks_used(public)
    return int(at + 3)


@compiled
def is_limited(public: PublicRecord) -> bool:
    return bool(public.rules.max_idle_asks != NO_LIMIT)


@compiled
def idle_asks(public: PublicRecord) -> int:
    limit: int = public.rules.max_idle_asks
    return public.idle_asks if public.idle_asks < limit else limit


@compiled
def asks_used(public: PublicRecord) -> int:
    return int(ASK_STEPS * public.num_asks // public.rules.max_asks)


ENCODING = Encoding("literature", "tracked", layout, write)
