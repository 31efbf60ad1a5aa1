"""Every entrant against a table of every other."""

import hashlib
import json
import warnings
from collections.abc import Mapping, Sequence
from copy import copy
from functools import partial
from itertools import permutations
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from gofish_env.arena.evaluation import checked_terms, count_deals, rules_for, with_match_arguments
from gofish_env.arena.fresh_deals import with_fresh_deals
from gofish_env.arena.match import UNITS, Match
from gofish_env.arena.ratings import BLOCKS, FEWEST_DEALS, rate
from gofish_env.arena.result_files import from_json, result_to_json
from gofish_env.arena.results import Result, Standing, Tournament
from gofish_env.arena.scorecard import Scorecard
from gofish_env.arena.statistics import Estimate
from gofish_env.arena.workers import Progress, play_matches
from gofish_env.core.checks import brief, seed_or_entropy
from gofish_env.core.errors import PolicyError
from gofish_env.core.files import PathLike, check_writable
from gofish_env.core.formats import Count, Format, reading
from gofish_env.core.policies.loading import PolicyLike, checked_for, load_policy
from gofish_env.core.policies.policy import Policy, proof_of
from gofish_env.core.rules import rules_key
from gofish_env.go_fish.rules import Rules
from gofish_env.jit.records import Array


class _Pairing(msgspec.Struct):
    result: dict[str, Any]
    wins: Annotated[list[Count], msgspec.Meta(min_length=BLOCKS, max_length=BLOCKS)]


PAIRING = Format("pairing", 2, _Pairing)


@with_match_arguments
def tournament(
    entrants: Sequence[PolicyLike] | Mapping[str, PolicyLike],
    num_players: int | None = None,
    games: int = 10_000,
    seed: int = 0,
    *,
    rules: Rules | str | None = None,
    on_illegal: str = "refuse",
    workers: int = 1,
    checkpoint: PathLike | None = None,
    progress: Progress | None = None,
) -> Tournament:
    """Play each entrant alone against a full table of each other one, and rate them all.

    Args:
        entrants: Two or more policies with different names, or a dict of names to policies.
        ...
        checkpoint: A folder in which to keep each finished pairing, and to look for earlier ones.
            Only pairings in which both policies have a `fingerprint()` are kept.

    Returns:
        The result of every pairing, and the standings.

    Raises:
        ValueError: If the entrants cannot be rated, or an argument is out of range.
        PolicyError: If a policy cannot be loaded, raises an error, or returns no action.
    """
    policies = _load_entrants(entrants)
    rules = rules_for(policies, rules, num_players)
    deals, seed = count_deals(games, rules), seed_or_entropy(seed)
    if deals < FEWEST_DEALS:
        raise ValueError(
            f"ratings need at least {FEWEST_DEALS * rules.num_players} games a pairing"
        )
    policies = [checked_for(policy, rules) for policy in policies]
    if checkpoint is not None and (names := without_fingerprints(policies)):
        warnings.warn(
            f"pairings with {', '.join(names)} are not saved, and are played again on every run, "
            "because nothing proves that the policy is unchanged; to reuse them, give a Policy "
            "that defines fingerprint()",
            stacklevel=2,
        )
    pairs = list(permutations(range(len(policies)), 2))
    wins, results = np.zeros((BLOCKS, len(policies), len(policies))), []

    def report(finished: int, done: int, total: int) -> None:
        if progress:
            progress(finished * total + done, len(pairs) * total)

    others, terms = rules.num_players - 1, checked_terms(on_illegal)
    lineups = [(policies[one], *[policies[many]] * others) for one, many in pairs]
    matches = list(with_fresh_deals(Match(rules, each, deals, seed, terms) for each in lineups))
    for number, (match, (one, many)) in enumerate(zip(matches, pairs, strict=True)):
        result, wins[:, one, many] = _pairing(match, workers, checkpoint, partial(report, number))
        results.append(result)
    ratings = rate(wins, deals, rules.num_players, seed)
    standings = [
        _standing(policy.name, rating, results)
        for policy, rating in zip(policies, ratings, strict=True)
    ]
    return Tournament(tuple(results), tuple(sorted(standings, key=lambda s: -s.rating.mean)))


def without_fingerprints(policies: Sequence[Policy]) -> list[str]:
    """The names of those whose pairings cannot be reused."""
    return [policy.name for policy in policies if proof_of(policy) is None]


def _load_entrants(entrants: Sequence[PolicyLike] | Mapping[str, PolicyLike]) -> list[Policy]:
    if not isinstance(entrants, list | tuple | Mapping) or len(entrants) < 2:
        raise ValueError(
            f"a tournament needs a list of two or more entrants, not {brief(entrants)}"
        )
    if isinstance(entrants, Mapping):
        policies = [copy(load_policy(entrant)) for entrant in entrants.values()]
        for policy, name in zip(policies, entrants, strict=True):
            policy.name = str(name)
    else:
        policies = [load_policy(entrant) for entrant in entrants]
    names = [policy.name for policy in policies]
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"two entrants are called {name!r}; each needs a name of its own")
    return policies


def _pairing(
    match: Match, workers: int, checkpoint: PathLike | None, progress: Progress
) -> tuple[Result, Array]:
    """The pairing's result, and its wins in each block of deals."""
    path = None
    if checkpoint is not None and not without_fingerprints(match.lineup[:2]):
        path = Path(checkpoint, f"pairing-{_key(match)}.json")
    if path and path.exists():
        with reading(path, "pairing"):
            saved = PAIRING.read(path)
            result = from_json(saved.result, Result)
            if sum(saved.wins) != round(result.win_share * result.games * UNITS):
                raise ValueError("field 'wins' does not add up to field 'win_share'")
        progress(result.games, result.games)
        return result, np.array(saved.wins) / UNITS
    check_writable([path], force=True)
    card, wins = Scorecard(match), np.zeros(BLOCKS, np.int64)
    for first, (played,) in play_matches([card], workers, progress):
        shares = played.shares.sum(axis=0)
        np.add.at(wins, (first + np.arange(len(shares))) % BLOCKS, shares)
    result = card.result()
    if path:
        fields = {"result": result_to_json(result), "wins": wins.tolist()}
        PAIRING.write(path, fields)
    return result, wins / UNITS


def _key(match: Match) -> str:
    """Changes with the table, the deals, and what the policies are, and not just their names."""
    players = [
        [policy.name, policy.action_selection, proof_of(policy)] for policy in match.lineup[:2]
    ]
    facts = [rules_key(match.rules), match.deals, match.seed, players]
    if not match.deals_replayed:
        facts.append("each seat has its own deals")
    if match.on_illegal == "random":
        facts.append("illegal asks are replaced")
    text = json.dumps(facts, sort_keys=True, default=_array_as_text)
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def _array_as_text(array: object) -> str:
    # The bytes of an array of objects are addresses, which stay the same as the objects change.
    if not isinstance(array, np.ndarray | np.generic) or array.dtype.hasobject:
        raise PolicyError(
            f"fingerprint() must return JSON values and NumPy arrays of numbers, not {brief(array)}"
        )
    return array.tobytes().hex()


def _standing(name: str, rating: Estimate, results: Sequence[Result]) -> Standing:
    worst = min((each for each in results if each.policy == name), key=lambda r: r.win_share)
    return Standing(name, rating, worst.against, Estimate(worst.win_share, *worst.interval))
