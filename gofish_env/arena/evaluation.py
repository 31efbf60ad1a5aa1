"""`evaluate`: one policy against one table of opponents. `arena_game`: one game of that."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gofish_env.arena.match import GlobalGenerators, Match, with_fresh_deals
from gofish_env.arena.methods import load_method, pooled
from gofish_env.arena.results import GameOutcome, Result
from gofish_env.arena.workers import Progress, score
from gofish_env.checks import count_of, one_of, seed_or_entropy, true_or_false, whole_number
from gofish_env.docstrings import sharing
from gofish_env.engine.game import as_game
from gofish_env.engine.record import Record
from gofish_env.engine.rules import BaseRules, RulesLike
from gofish_env.engine.store import GameStore
from gofish_env.errors import PolicyError
from gofish_env.jit.records import Array
from gofish_env.policies.fitting import (
    Opponents,
    checked_for,
    load_opponents,
    load_seated,
    rules_for,
)
from gofish_env.policies.loading import PolicyLike, load_policy
from gofish_env.policies.policy import Policy

MAX_GAMES, MAX_OUTCOMES = 10**10, 10**6

with_match_arguments = sharing(
    {
        "opponents": "One policy for all opposing seats, or a list from the scored policy's left.",
        "num_players": "Seats at the table. None takes the rules', a trained policy's own, or "
        "the game's usual number.",
        "games": "Games in each match. It is rounded up to whole deals, a game for each seat "
        "or side.",
        "seed": "The seed of the deals, and of the policies' random choices.",
        "rules": 'A `Rules`, or a preset with any changes, as "standard,give=one". None takes a '
        'trained policy\'s own, or "standard".',
        "partners": "In a team game, one policy for the rest of the team, or a list from the left. "
        "None gives the scored policy every seat of its team.",
        "checkpoint": "A folder in which to keep each finished match, and to look for earlier "
        "ones. Only those in which every policy has a `fingerprint()` are kept.",
        "on_illegal": 'What a policy\'s illegal ask does. "refuse" asks it again. "random" plays a '
        "random legal ask instead, and applies no mask to a model that learned without one.",
        "workers": "Processes to split the games over. The result is the same for any number.",
        "progress": "A function to call now and then with (games played, games in all).",
    }
)


@with_match_arguments
def evaluate(
    policy: PolicyLike,
    opponents: Opponents = "random",
    num_players: int | None = None,
    games: int = 10_000,
    seed: int = 0,
    *,
    rules: RulesLike | None = None,
    partners: Opponents = None,
    on_illegal: str = "refuse",
    workers: int = 1,
    progress: Progress | None = None,
    keep_outcomes: bool = False,
) -> Result:
    """Score a policy: play each deal once with it in every seat, or on every side.

    If any policy at the table has `remembers_games` set, each game has a new deal instead.

    Args:
        policy: Anything that `load_policy` takes, or a method: a sweep's folder, or a list with
            a policy for each training seed.
        ...
        keep_outcomes: Whether the result lists how each game ended, for up to a million games.

    Returns:
        Its win share with a 95% interval, and the other figures of the match.

    Raises:
        ValueError: If an argument is out of range, or a method's runs differ in their settings.
        PolicyError: If a policy cannot be loaded, raises an error, or returns no action.
    """
    if true_or_false("keep_outcomes", keep_outcomes):
        count_of("with keep_outcomes, games", games, 1, MAX_OUTCOMES)
    name, runs = load_method(policy)
    matches = arrange(runs, opponents, num_players, games, seed, rules, partners, on_illegal)
    results = []
    for card in score(matches, workers, progress, keep_outcomes):
        outcomes = _game_outcomes(card.outcomes()) if keep_outcomes else None
        results.append(replace(card.result(), outcomes=outcomes))
    return pooled(results, name)


@with_match_arguments
def arena_game(
    policy: PolicyLike,
    opponents: Opponents = "random",
    num_players: int | None = None,
    games: int = 10_000,
    seed: int = 0,
    *,
    rules: RulesLike | None = None,
    partners: Opponents = None,
    on_illegal: str = "refuse",
    deal: int = 0,
    seat: int = 0,
) -> Record:
    """Play again one of the games that `evaluate` plays, given the same arguments.

    Only that game is played, unless a policy draws on the global generator of Python, NumPy or
    torch. Then the games that shared those numbers with it are played too.

    Args:
        policy: Anything that `load_policy` takes.
        ...
        deal: Which of the match's deals, from 0. If a policy has `remembers_games` set, each
            seat has deals of its own, and each seat's are counted from 0.
        seat: The policy's seat, or the first seat of its team.

    Returns:
        The finished game, with its players' names.

    Raises:
        ValueError: If the match has no such deal or seat.
        PolicyError: If a policy cannot be loaded, raises an error, or returns no action.
    """
    scored = [load_policy(policy)]
    (match,) = arrange(scored, opponents, num_players, games, seed, rules, partners, on_illegal)
    deal = whole_number("deal", deal, 0, match.deals - 1)
    seat = whole_number("seat", seat, 0, match.seats - 1)
    names = (match.lineup[other - seat].name for other in range(len(match.lineup)))
    return Record(as_game(_replayed(match, deal, seat)), tuple(names))


def arrange(
    policies: Sequence[Policy],
    opponents: Opponents,
    num_players: int | None,
    games: int,
    seed: int,
    rules: RulesLike | None,
    partners: Opponents = None,
    on_illegal: str = "refuse",
) -> list[Match]:
    """One match for each policy, against the same opponents and, where allowed, deals."""
    opponents, partners = load_seated(opponents, partners)
    table = rules_for(policies, rules, num_players, opponents, partners)
    others = load_opponents(opponents, table, partners)
    has_partners = partners is not None
    deals = count_deals(games, table, has_partners)
    seed = seed_or_entropy(seed)
    one_of("on_illegal", on_illegal, ("refuse", "random"))
    matches = []
    for policy in policies:
        lineup = [checked_for(policy, table), *others]
        if not has_partners:
            for place in range(0, table.num_players, table.num_teams):
                lineup[place] = lineup[0]
        matches.append(Match(table, tuple(lineup), deals, seed, on_illegal, has_partners))
    return list(with_fresh_deals(matches))


def count_deals(games: int, rules: BaseRules, has_partners: bool = False) -> int:
    seats = rules.num_players if has_partners else rules.num_teams
    return -(-count_of("games", games, 1, MAX_GAMES) // seats)


def _game_outcomes(outcomes: Array) -> tuple[GameOutcome, ...]:
    return tuple(
        GameOutcome(deal, seat, win_share, lead)
        for deal, seats in enumerate(outcomes.T.tolist())
        for seat, (win_share, lead) in enumerate(seats)
    )


def _replayed(match: Match, deal: int, seat: int) -> GameStore:
    alone, job = range(deal, deal + 1), match.job_with(deal)
    seats = next(group for group in match.seat_groups() if seat in group)
    generators = GlobalGenerators()
    if job != alone or len(seats) > 1:
        try:
            store = match.play_seats(alone, [seat], generators, keep_logs=True).store
            if not generators.were_used:
                return store
        except PolicyError:
            if not generators.were_used:
                raise
    # The games of a job take turns at the global generators, so each depends on the others.
    store = match.play_seats(job, seats, generators, keep_logs=True).store
    return store.take(np.array([seats.index(seat) * len(job) + job.index(deal)]))
