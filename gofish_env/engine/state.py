"""A game as one fixed-size record: the fields that every game has, and the driver's."""

from dataclasses import fields
from enum import IntEnum
from functools import cache
from inspect import getmembers
from operator import attrgetter
from typing import Annotated, Any, Protocol, TypeAlias, get_args, get_origin

import numpy as np

from gofish_env.engine.rules import BaseRules
from gofish_env.jit.compiling import compiled
from gofish_env.jit.records import Array, Int8, Int32, Records, record_dtype

NOBODY = -1
NO_LIMIT = 2**31 - 1  # a rule's value in compiled code, where Python has None


class Offers(IntEnum):
    """When a seat is offered a move out of turn, in a game that has such moves."""

    NEVER = 0
    WHEN_USEFUL = 1  # when it knows of one that is worth making, and then only those
    EVERY_STEP = 2  # the same moves, but with none it is still stopped for, to hide when it has one
    EVERY_MOVE = 3  # always, and all that the rules allow


class BasePublic(Protocol):
    """What every game has among the things that all its players know."""

    rules: Any  # see `rules_dtype`
    num_moves: Int32  # actions played
    num_events: Int32  # entries of the log
    current: Int8  # the seat to act, which may be out of turn
    over: bool
    truncated: bool


class BaseRecord(Protocol):
    """The driver's fields. A game reads only `stacked`, `learner`, `offers` and the streams."""

    @property
    def public(self) -> BasePublic: ...

    deal_rng: Annotated[Array, "u8", 1]  # the stream that shuffles
    policy_rng: Annotated[Array, "u8", "seats"]  # a stream for each seat's policy
    paid: Annotated[Array, "f8", "seats"]  # reward handed out so far
    controllers: Annotated[Array, "i2", "seats"]  # who plays it: a number in the driver's roster
    offers: Annotated[Array, "i1", "seats"]  # its `Offers`
    fresh_deals: Annotated[int, "i2"]  # deals in a row in which the caller has not had a move yet
    stacked: bool  # the deal was given, so it is not shuffled
    learner: Int8  # the seat being trained or scored; places are counted from it, to the left
    learners_seat: Int8  # in every deal; NOBODY draws one for each
    called: Annotated[int, "u1"]  # a bit for each seat whose policy has been called in this game
    refusals: Int8  # illegal moves in a row
    forfeiter: Int8


AnyGames: TypeAlias = Records[BaseRecord]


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
        elif choices and choices[0] == int | None:
            columns.append((name, "i4", lambda rules, n=name: _limit(getattr(rules, n))))
        else:
            most = choices[1][-1] if get_origin(field.type) is Annotated else max(choices or [1])
            columns.append(
                (name, "?" if most == 1 else np.min_scalar_type(-most - 1), attrgetter(name))
            )
    return columns


def _limit(value: int | None) -> int:
    return NO_LIMIT if value is None else value


@compiled
def left_of(public: BasePublic, seat: int, places: int) -> int:
    """The seat `places` to the left, for places from 0 to the number of players."""
    players: int = public.rules.num_players
    return seat + places - (players if seat + places >= players else 0)


@compiled
def places_to(public: BasePublic, seat: int) -> int:
    """How many places to the left of the seat to act this one is."""
    return left_of(public, seat, public.rules.num_players - public.current)
