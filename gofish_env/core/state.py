"""A game as one fixed-size record: the game's own fields, and after them the driver's."""

from dataclasses import fields
from functools import cache
from inspect import getmembers
from operator import attrgetter
from typing import Annotated, Any, Protocol, TypeAlias, get_args, get_origin

import numpy as np

from gofish_env.core.rules import BaseRules
from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array, Records, record_dtype

NOBODY = -1


class BasePublic(Protocol):
    """What every game has among the things that all its players know."""

    rules: Any  # see `rules_dtype`
    num_moves: int  # actions played
    num_events: int  # entries of the log
    current: int  # the seat to move
    over: bool
    truncated: bool


class BaseRecord(Protocol):
    """The driver's fields. A game reads only `stacked`, `learner` and the random streams."""

    @property
    def public(self) -> BasePublic: ...

    stacked: bool  # the deal was given, so it is not shuffled
    learner: int  # the seat being trained or scored; places are counted from it, to the left
    learners_seat: int  # in every deal; NOBODY draws one for each
    called: int  # a bit for each seat whose policy has been called in this game
    refusals: int  # illegal moves in a row
    forfeiter: int
    fresh_deals: int  # deals in a row in which the caller has not had a move yet
    controllers: Array  # [seat] who plays it: a number in the driver's roster
    deal_rng: Array  # [1] the stream that shuffles
    policy_rng: Array  # [seat] a stream for each seat's policy
    paid: Array  # [seat] reward handed out so far


AnyGames: TypeAlias = Records[BaseRecord]


def game_record(public: np.dtype[Any], *hidden: tuple[Any, ...], max_seats: int) -> np.dtype[Any]:
    return record_dtype(
        ("public", public),
        *hidden,
        ("stacked", "?"),
        ("learner", "i1"),
        ("learners_seat", "i1"),
        ("called", "u1"),
        ("refusals", "i1"),
        ("forfeiter", "i1"),
        ("fresh_deals", "i2"),
        ("controllers", "i2", (max_seats,)),
        ("deal_rng", "u8", (1,)),
        ("policy_rng", "u8", (max_seats,)),
        ("paid", "f8", (max_seats,)),
    )


def rules_dtype(kind: type[BaseRules]) -> np.dtype[Any]:
    """The rules as compiled code reads them: each field and each property, under its own name.

    A choice of words becomes a flag for each, so `give` is `give_all` and `give_one`.
    """
    return record_dtype(*((name, number) for name, number, _ in _columns(kind)))


@cache
def compiled_rules(rules: BaseRules) -> tuple[int, ...]:
    """The values for a `rules_dtype`."""
    return tuple(read(rules) for _, _, read in _columns(type(rules)))


def _columns(kind: type[BaseRules]) -> list[tuple[str, Any, Any]]:
    columns: list[tuple[str, Any, Any]] = [
        (name, "i2", attrgetter(name))
        for name, _ in getmembers(kind, lambda member: isinstance(member, property))
    ]
    for field in (field for field in fields(kind) if field.init):
        name, choices = field.name, get_args(field.type)
        if choices and isinstance(choices[0], str):
            columns += [
                (f"{name}_{word}", "?", lambda rules, n=name, w=word: getattr(rules, n) == w)
                for word in choices
            ]
        else:
            most = choices[1][-1] if get_origin(field.type) is Annotated else max(choices or [1])
            columns.append(
                (name, "?" if most == 1 else np.min_scalar_type(-most - 1), attrgetter(name))
            )
    return columns


@compiled
def left_of(public: BasePublic, seat: int, places: int) -> int:
    """The seat `places` to the left, for places from 0 to the number of players."""
    players: int = public.rules.num_players
    return seat + places - (players if seat + places >= players else 0)
