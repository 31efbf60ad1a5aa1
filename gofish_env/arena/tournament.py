"""Every entrant against a table of every other."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np

from gofish_env.arena.checkpoints import Pairing, play_or_load, warn_of_unsaved
from gofish_env.arena.evaluation import arrange, with_match_arguments
from gofish_env.arena.match import UNITS, Match, MatchError, with_fresh_deals
from gofish_env.arena.methods import check_names_differ, load_entrants
from gofish_env.arena.results import Standing, Tournament, each_game_once, share_of
from gofish_env.arena.statistics import BLOCKS, rate
from gofish_env.arena.workers import Progress
from gofish_env.checks import seed_or_entropy
from gofish_env.engine.rules import RulesLike
from gofish_env.errors import PolicyError
from gofish_env.policies.fitting import Opponents, load_seated, rules_for
from gofish_env.policies.loading import PolicyLike
from gofish_env.storage.files import PathLike

FEWEST_DEALS = 5


class EntrantError(PolicyError):
    """Some entrants failed. `tournament` is that of the others, if two or more are left."""

    tournament: Tournament | None = None


@with_match_arguments
def tournament(
    entrants: Sequence[PolicyLike] | Mapping[str, PolicyLike],
    num_players: int | None = None,
    games: int = 10_000,
    seed: int = 0,
    *,
    rules: RulesLike | None = None,
    partners: Opponents = None,
    on_illegal: str = "refuse",
    workers: int = 1,
    checkpoint: PathLike | None = None,
    progress: Progress | None = None,
) -> Tournament:
    """Play each entrant against a full table of each other one, and rate them all.

    Args:
        entrants: Two or more policies with different names, or a dict of names to policies. A
            sweep's folder enters each of its runs.
        ...

    Returns:
        The result of every pairing, and the standings.

    Raises:
        ValueError: If the entrants cannot be rated, or an argument is out of range.
        PolicyError: If a policy cannot be loaded, or fails in play. The others then finish their
            pairings first, and the error's `tournament` is theirs.
    """
    policies = load_entrants(entrants, "a tournament")
    (partners,) = load_seated(partners)
    table = rules_for(policies, rules, num_players, None, partners)
    seed = seed_or_entropy(seed)
    check_names_differ(policies, table)
    seated = arrange(policies, policies[0], None, games, seed, table, partners, on_illegal)
    if seated[0].deals < FEWEST_DEALS:
        raise ValueError(f"ratings need at least {FEWEST_DEALS * seated[0].seats} games a pairing")
    warn_of_unsaved(policies, checkpoint)
    matches = [_pairing_of(one, other, seed) for one, other in permutations(seated, 2)]
    pairings: dict[tuple[str, str], Pairing] = {}
    failed: dict[str, MatchError] = {}  # by entrant

    def report(games_played: int, games_a_pairing: int) -> None:
        if progress:
            progress(len(pairings) * games_a_pairing + games_played, len(matches) * games_a_pairing)

    for match in with_fresh_deals(matches):
        names = match.lineup[0].name, match.lineup[1].name
        try:
            if failed.keys().isdisjoint(names):
                (pairings[names],) = play_or_load([match], workers, report, checkpoint)
        except KeyboardInterrupt as stop:
            stop.add_note(f"It was playing {' against '.join(names)}.")
            raise
        except MatchError as error:
            culprits = [name for name in names if name in error.culprits]
            failed |= dict.fromkeys(culprits or names, error)
    finished = [pairing for names, pairing in pairings.items() if failed.keys().isdisjoint(names)]
    if errors := list(dict.fromkeys(failed.values())):
        failure = EntrantError("\n".join(map(str, errors)))
        failure.tournament = rated(finished, seed) if finished else None
        raise failure from errors[0].__cause__
    return rated(finished, seed)


def _pairing_of(one: Match, other: Match, seed: int) -> Match:
    """The scored team of one match, against copies of the scored team of the other."""
    teams, lineup = one.rules.num_teams, []
    for place in range(one.rules.num_players):
        team = place % teams
        lineup.append((other if team else one).lineup[place - team])
    return replace(one, lineup=tuple(lineup), seed=seed)


def rated(pairings: Sequence[Pairing], seed: int) -> Tournament:
    """The tournament of these pairings, which are of every entrant with every other."""
    results = [pairing.result for pairing in pairings]
    names, seats = list(dict.fromkeys(r.policy for r in results)), len(results[0].by_seat)
    wins = np.zeros((BLOCKS, len(names), len(names)))
    for result, blocks in pairings:
        wins[:, names.index(result.policy), names.index(result.opponents[0])] = blocks
    deals, teams = results[0].games // seats, results[0].rules.num_teams
    ratings, anchors = rate(wins / (UNITS * seats), deals, teams, seed)
    forfeits = Counter[str]()
    for result in each_game_once(results):
        own_forfeits = result.own_forfeits or 0
        forfeits[result.policy] += own_forfeits
        forfeits[result.opponents[0]] += result.forfeits - own_forfeits
    standings = []
    for name, rating, is_anchor in zip(names, ratings, anchors.tolist(), strict=True):
        worst = min((r for r in results if r.policy == name), key=lambda r: r.win_share)
        standings.append(
            Standing(name, rating, worst.opponents[0], share_of(worst), forfeits[name], is_anchor)
        )
    standings.sort(key=lambda standing: -standing.rating.mean)
    return Tournament(tuple(results), tuple(standings))
