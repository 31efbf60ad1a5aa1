"""The compiled loop that every game is played by: move, let the bots move, pay, and deal again."""

from collections.abc import Callable
from functools import cache
from typing import Protocol, TypeAlias

import numpy as np

from gofish_env.engine.encoding import Observer
from gofish_env.engine.episode import (
    MAX_REFUSALS,
    attempt,
    may_play,
    pay,
    start_episode,
    start_game,
)
from gofish_env.engine.interface import count_move, random_action
from gofish_env.engine.roster import NO_ANSWER, Controller, Kind
from gofish_env.engine.state import AnyGames, BaseRecord, left_of
from gofish_env.engine.streams import uniform
from gofish_env.jit.compiling import atomic_kernel, compiled, compiled_apart, kernel
from gofish_env.jit.pointers import array_at, call_at, copy_record
from gofish_env.jit.records import Array, Records, dtype_of

MAX_DEALS = 1000
_BYTES_A_COUNT = 8  # Habits come by address, because each further argument slows every step.
NO_ACTION = NO_ANSWER
NEVER_STARTS, STUCK = -1, -2  # No deal can be played; a compiled move gave no answer.
TERMINATED, TRUNCATED, ILLEGAL = range(3)  # rows of a step's flags

# With None, the caller plays every seat, and Numba leaves all others out of the kernel.
Roster: TypeAlias = Records[Controller] | None


class Plan(Protocol):
    """How a driver plays all of its games."""

    per_win: float
    per_point: float
    patience: int  # the caller's illegal asks in a row that forfeit
    ended_at: int  # a game that has ended is kept this many rows on; 0 keeps none
    has_caller: bool
    deal_at_once: bool  # otherwise a game that ends is dealt again by the next step
    habits_at: int  # the address of the driver's `habits`, or 0 if it counts none
    num_habits: int


PLAN = dtype_of(Plan)


@cache
def advance_rows(observer: Observer | None) -> Callable[..., int]:
    """The kernel for a batch. It writes each observation while that game is in the CPU's cache."""
    show = observer.write if observer else _show_nothing

    def advance(
        games: AnyGames,
        logs: Array,
        rows: Array,
        actions: Array,
        plans: Records[Plan],
        roster: Roster,
        rewards: Array,
        flags: Array,
        seats: Array,
        observations: Array,
        masks: Array,
        start: int,
        stop: int,
    ) -> int:
        """Advance a slice of `rows`. Returns the number of illegal asks, or else why it stopped."""
        illegal = 0
        for place in range(start, stop):
            row = rows[place]
            game, earned = games[row], (rewards[row], flags[:, row])
            refused = _advance(games, logs, row, actions[place], plans[0], roster, earned)
            if refused == NEVER_STARTS:
                return NEVER_STARTS
            illegal += refused
            public = game.public
            if public.over or _is_callers(game, public.current, roster):
                seats[row] = seat = game.learner if public.over else public.current
                show(game, logs[row], seat, observations[row], masks[row])
            elif _is_compiled(game, roster):
                return STUCK
        return illegal

    return kernel(advance, f"_{observer.name}" if observer else "")


@compiled
def _show_nothing(game: BaseRecord, log: Array, seat: int, out: Array, mask: Array) -> None:
    pass


@atomic_kernel
def advance_one(
    games: AnyGames, logs: Array, action: int, plans: Records[Plan], rewards: Array, flags: Array
) -> int:
    """The same for a lone game that the caller plays alone, with fewer arguments to pass.

    Returns the seat to move, or NEVER_STARTS.
    """
    flags[TERMINATED] = flags[TRUNCATED] = flags[ILLEGAL] = False
    for place in range(len(rewards)):
        rewards[place] = 0.0
    if _advance(games, logs, 0, action, plans[0], None, (rewards, flags)) == NEVER_STARTS:
        return NEVER_STARTS
    return games[0].public.current


@compiled
def _advance(
    games: AnyGames,
    logs: Array,
    row: int,
    action: int,
    plan: Plan,
    roster: Roster,
    outcome: tuple[Array, Array],
) -> int:
    """Play the action, or deal if the game is over; then go on until Python is needed again.

    Returns 1 if an action was illegal and otherwise 0, or else NEVER_STARTS.
    """
    game, log, (rewards, flags) = games[row], logs[row], outcome
    public, any_refused, must_deal = game.public, False, game.public.over
    while True:
        if must_deal:
            if plan.ended_at and not game.fresh_deals:
                _keep(games, logs, row, row + plan.ended_at)
            if not _deal(game, log, roster):
                return NEVER_STARTS
            action = NO_ACTION
        was_refused = _play_on(game, log, row, action, plan, roster, flags)
        if was_refused and not public.over:  # The same seat is asked again.
            return True
        any_refused |= was_refused
        if not public.over and not _is_callers(game, public.current, roster):
            return any_refused  # The game waits for a policy that is called from Python.
        if game.fresh_deals:
            # The caller has not moved yet. So it is not paid, and if the game has ended without
            # it, it gets another.
            must_deal = public.over and plan.has_caller
        else:
            _pay(game, plan, rewards, flags)
            must_deal = public.over and plan.deal_at_once
        if not must_deal:
            game.fresh_deals, game.stacked = 0, False
            return any_refused


@compiled_apart
def _play_on(
    game: BaseRecord, log: Array, row: int, action: int, plan: Plan, roster: Roster, flags: Array
) -> bool:
    """Play the action, if any, and then the bots that follow. Returns whether it was refused."""
    callers = _is_callers(game, game.public.current, roster)
    patience = plan.patience if callers else MAX_REFUSALS
    while not game.public.over:
        if action == NO_ACTION:
            action = _bots_action(game, log, roster)
            if action == NO_ACTION:
                break
        if roster is not None and plan.habits_at and may_play(game, action):
            habits_at = plan.habits_at + _BYTES_A_COUNT * plan.num_habits * row
            count_move(game, action, array_at(habits_at, plan.num_habits, np.int64))
        if not attempt(game, action, patience, log):
            flags[ILLEGAL] |= callers
            return True
        action = NO_ACTION
    return False


@compiled
def _is_callers(game: BaseRecord, seat: int, roster: Roster) -> bool:
    if roster is None:
        return True
    return not game.controllers[seat]


@compiled
def _is_compiled(game: BaseRecord, roster: Roster) -> bool:
    if roster is None:
        return False
    return roster[game.controllers[game.public.current]].kind == Kind.COMPILED


@compiled
def _bots_action(game: BaseRecord, log: Array, roster: Roster) -> int:
    """The mover's ask if it plays inside the step, and otherwise NO_ACTION."""
    if roster is None:
        return NO_ACTION
    mover = game.public.current
    bot = roster[game.controllers[mover]]
    if bot.kind == Kind.RANDOM:
        return random_action(game, game.policy_rng[mover:])
    if bot.kind == Kind.COMPILED:
        action: int = call_at(bot.code, (game, log, bot.settings))
        return action
    return NO_ACTION


@compiled
def _deal(game: BaseRecord, log: Array, roster: Roster) -> bool:
    if game.fresh_deals > MAX_DEALS:
        game.fresh_deals = 1
        return False
    game.fresh_deals += 1
    start_episode(game)
    if roster is not None:
        _take_seats(game, roster)
    start_game(game, log)
    return True


@kernel
def adopt_games(games: AnyGames, roster: Records[Controller]) -> None:
    """Start an episode in each of some games that were dealt elsewhere."""
    for row in range(len(games)):
        game = games[row]
        start_episode(game)
        game.fresh_deals, game.stacked = 0, False
        _take_seats(game, roster)


@compiled
def _take_seats(game: BaseRecord, roster: Records[Controller]) -> None:
    for place in range(game.public.rules.num_players):
        seat, number = left_of(game.public, game.learner, place), 0
        while not roster[number].seated[place]:
            number += 1
        if roster[number].seated[place] < 1:  # Only a pool takes a number from the seat's stream.
            pick = uniform(game.policy_rng, seat)
            while roster[number].seated[place] <= pick:
                number += 1
        game.controllers[seat], game.offers[seat] = number, roster[number].offers


@compiled
def _pay(game: BaseRecord, plan: Plan, rewards: Array, flags: Array) -> None:
    """Write what each of the caller's places has earned, and how the game stands."""
    public = game.public
    flags[TERMINATED] = public.over and not public.truncated
    flags[TRUNCATED] = public.truncated
    if public.over or plan.per_point != 0:
        for place in range(len(rewards)):
            seat = left_of(public, game.learner, place)
            if not game.controllers[seat]:
                rewards[place] = pay(game, seat, plan.per_win, plan.per_point)


@compiled
def _keep(games: AnyGames, logs: Array, row: int, spare_row: int) -> None:
    copy_record(games[spare_row], games[row])
    log, spare_log = logs[row], logs[spare_row]
    for number in range(games[row].public.num_events if len(log) else 0):
        spare_log[number] = log[number]
