"""What a network is given: one seat's view as a flat float32 vector of plain counts."""

from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy as np

from gofish_env.checks import one_of
from gofish_env.game.actions import write_mask
from gofish_env.game.compiling import compiled, compiled_apart, kernel
from gofish_env.game.rules import SUITS, Rules, describe_rules
from gofish_env.game.state import (
    RANK_SLOTS,
    RECENT_EVENTS,
    Array,
    EventKind,
    PublicRecord,
    left_of,
    row_width,
)

ENCODINGS = ("tracked", "recent")


class Field(NamedTuple):
    name: str
    shape: tuple[int, ...]
    high: int


@lru_cache(maxsize=256)
def layout(rules: Rules, encoding: str) -> tuple[Field, ...]:
    """The fields in the order that `write_observation` writes them."""
    seats, ranks = rules.num_players, rules.num_ranks
    visible = (
        Field("hand", (ranks,), rules.book_size - 1),
        Field("in_play", (ranks,), SUITS),
        Field("hand_sizes", (seats,), rules.deck_size),
        Field("books", (seats,), rules.deck_size // rules.book_size),
        Field("to_move", (seats,), 1),
        Field("pond_size", (), rules.deck_size),
    )
    if one_of("observation", encoding, ENCODINGS) == "recent":
        heard = dict.fromkeys(("asked", "denied", "gave", "took"), SUITS)
    else:
        heard = {"known": rules.book_size - 1, "possible": rules.deck_size}
    return visible + tuple(Field(name, (seats, ranks), high) for name, high in heard.items())


def upper_bounds(rules: Rules, encoding: str) -> Array:
    highs = [np.full(prod(field.shape), field.high) for field in layout(rules, encoding)]
    return np.concatenate(highs).astype(np.float32)


def observation_size(rules: Rules, encoding: str) -> int:
    return sum(prod(field.shape) for field in layout(rules, encoding))


def encoding_of(shape: tuple[int, ...] | None, rules: Rules) -> str:
    """The encoding whose observations have this shape."""
    for encoding in ENCODINGS:
        if shape == (observation_size(rules, encoding),):
            return encoding
    raise ValueError(f"observations of shape {shape} do not fit {describe_rules(rules)}")


def read_observation(observation: Any, rules: Rules, encoding: str = "tracked") -> dict[str, Any]:
    """Split an observation, or a batch of them, into named fields. Arrays and tensors both work."""
    size = observation_size(rules, encoding)
    if tuple(getattr(observation, "shape", ()))[-1:] != (size,):
        raise ValueError(
            f"a {encoding} observation for {describe_rules(rules)} is an array of {size} numbers, "
            f"not {getattr(observation, 'shape', type(observation).__name__)}"
        )
    fields, start = {}, 0
    for name, shape, _ in layout(rules, encoding):
        part = observation[..., start : start + prod(shape)]
        fields[name] = part.reshape((*observation.shape[:-1], *shape))
        start += prod(shape)
    return fields


@compiled
def write_observation(
    public: PublicRecord, hand: Array, seat: int, recent: bool, out: Array
) -> None:
    seats = public.rules.num_players
    at = _put(public, out, 0, hand)
    at = _put(public, out, at, public.in_play)
    for places in range(seats):
        other = left_of(public, seat, places)
        out[at + places] = public.hand_sizes[other]
        out[at + seats + places] = public.books[other]
        out[at + 2 * seats + places] = (other == public.current) & (not public.over)
    out[at + 3 * seats] = public.pond_size
    at += 3 * seats + 1
    if recent:
        _put_recent_asks(public, seat, out[at:])
        return
    for places in range(seats):
        at = _put(public, out, at, public.known[left_of(public, seat, places)])
    for places in range(seats):
        at = _put(public, out, at, public.possible[left_of(public, seat, places)])


@compiled
def _put(public: PublicRecord, out: Array, at: int, row: Array) -> int:
    """Write a row of ranks at `at`, and return where it ends."""
    # A whole padded row is one vector instruction, and the next field overwrites the padding.
    if at + RANK_SLOTS <= len(out):
        for index in range(row_width(public)):
            out[at + index] = row[index]
    else:
        for index in range(public.rules.num_ranks):
            out[at + index] = row[index]
    return at + int(public.rules.num_ranks)


@compiled_apart
def _put_recent_asks(public: PublicRecord, viewer: int, out: Array) -> None:
    seats, ranks = public.rules.num_players, public.rules.num_ranks
    plane = seats * ranks
    asked, denied, gave, took = out, out[plane:], out[2 * plane :], out[3 * plane :]
    for index in range(len(out)):
        out[index] = 0
    first = max(public.moved_at[viewer], public.num_events - RECENT_EVENTS)
    for number in range(first, public.num_events):
        event = public.events[number % RECENT_EVENTS]
        kind, seat, rank, target, count = event[0], event[1], event[2], event[3], event[4]
        mover = left_of(public, seat, seats - viewer) * ranks + rank
        if kind == EventKind.ASK:
            answerer = left_of(public, target, seats - viewer) * ranks + rank
            asked[mover] = min(asked[mover] + 1, SUITS)
            denied[answerer] = min(denied[answerer] + (count == 0), SUITS)
            gave[answerer] = min(gave[answerer] + count, SUITS)
        if kind == EventKind.ASK or kind == EventKind.CATCH:
            took[mover] = min(took[mover] + count, SUITS)


@kernel
def observe(games: Array, seat: int, recent: bool, observation: Array, mask: Array) -> None:
    """Write one seat's observation and mask, for a batch of one game."""
    public, hand = games[0].public, games[0].hands[seat]
    write_observation(public, hand, seat, recent, observation)
    write_mask(public, hand, seat, mask)


@kernel
def observe_movers(
    publics: Array, hands: Array, recent: bool, observations: Array, masks: Array
) -> None:
    for row in range(len(publics)):
        public = publics[row]
        write_observation(public, hands[row], public.current, recent, observations[row])
        write_mask(public, hands[row], public.current, masks[row])


def full_state(games: Array, rules: Rules) -> Array:
    """[game, size]: every hand by seat, then the table as seat 0 sees it. For critics only."""
    public, seats, ranks = games["public"], rules.num_players, rules.num_ranks
    to_move = (public["current"][:, None] == np.arange(seats)) & ~public["over"][:, None]
    parts = [
        games["hands"][:, :seats, :ranks],
        public["in_play"][:, :ranks],
        public["hand_sizes"][:, :seats],
        public["books"][:, :seats],
        to_move,
        public["pond_size"],
        public["known"][:, :seats, :ranks],
        public["possible"][:, :seats, :ranks],
    ]
    return np.concatenate([part.reshape(len(games), -1) for part in parts], 1, dtype=np.float32)


def state_upper_bounds(rules: Rules) -> Array:
    bounds = upper_bounds(rules, "tracked")
    return np.concatenate([np.tile(bounds[: rules.num_ranks], rules.num_players - 1), bounds])
