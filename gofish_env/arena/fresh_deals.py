"""Keeping a policy that remembers games from meeting one deal in two matches."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from gofish_env.arena.match import Match
from gofish_env.core.checks import MAX_SEED
from gofish_env.core.policies.policy import Policy
from gofish_env.core.policies.pool import mix_of


def with_fresh_deals(matches: Iterable[Match]) -> Iterator[Match]:
    """Each match, with the first seed from its own up that is new to each such policy in it."""
    played: defaultdict[int, set[int]] = defaultdict(set)  # seeds, by each such policy's id
    for match in matches:
        _warn_of_shared_hands(match)
        theirs = [played[id(policy)] for policy in _remembering(match)]
        seeds = (later_seed(match.seed, step) for step in count())
        seed = next(seed for seed in seeds if not any(seed in each for each in theirs))
        for each in theirs:
            each.add(seed)
        yield replace(match, seed=seed)


def later_seed(seed: int, steps: int) -> int:
    return (seed + steps) % (MAX_SEED + 1)


def _remembering(match: Match) -> list[Policy]:
    """Once for each seat that it may play."""
    mixes = (mix_of(policy).values() for policy in match.lineup)
    return [each for mix in mixes for each, _ in mix if each is not None and each.remembers_games]


def _warn_of_shared_hands(match: Match) -> None:
    seated = _remembering(match)
    for name in {policy.name for policy in seated if sum(policy is p for p in seated) > 1}:
        warnings.warn(
            f"{name} plays several seats of each game, and may remember one seat's hand when it "
            "plays another; if it keeps nothing between calls, set its remembers_games to False",
            stacklevel=2,
        )
