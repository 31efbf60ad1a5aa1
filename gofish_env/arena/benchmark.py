"""`benchmark`: one policy on a fixed suite of tables, opponents and deals."""

from collections.abc import Sequence

from gofish_env.arena.evaluation import arrange, with_match_arguments
from gofish_env.arena.match import Match
from gofish_env.arena.results import Benchmark, Track
from gofish_env.arena.suite import DEFAULT_TRACKS, OPPONENTS, SIZES, SUITE, TRACKS
from gofish_env.arena.workers import Progress, score
from gofish_env.core.checks import brief, one_of
from gofish_env.core.policies.loading import PolicyLike, load_policy
from gofish_env.core.policies.policy import Policy
from gofish_env.core.rules import describe_rules


@with_match_arguments
def benchmark(
    policy: PolicyLike,
    *,
    tracks: str | Sequence[str] | None = None,
    size: str = "full",
    suite: str = SUITE,
    on_illegal: str = "refuse",
    workers: int = 1,
    progress: Progress | None = None,
) -> Benchmark:
    """Score a policy on a frozen suite, so that its figures compare with anyone else's.

    Args:
        policy: Anything that `load_policy` takes.
        tracks: The tables to play, each named as in "standard-2" or "pairs-4", or "all". None
            takes the table that the policy was trained on, or else standard with 2, 4 and 6.
        size: "full", or "small" for a slow policy, which is 30 games against each opponent.
        suite: The suite's name. There is one so far, and it will stay the default.
        ...

    Returns:
        A score with a 95% interval for each track, and the result against each opponent.

    Raises:
        ValueError: If there is no such track, size or suite, or none for the policy's own table.
        PolicyError: If the policy cannot be loaded or cannot play a track, or if it fails in play.
    """
    one_of("suite", suite, (SUITE,))
    one_of("size", size, SIZES)
    player = load_policy(policy)
    names = _own_tracks(player) if tracks is None else _named_tracks(tracks)
    matches = [match for name in names for match in matches_of(player, name, size, on_illegal)]
    results = iter(score(matches, workers, progress))
    played = tuple(Track(name, tuple(next(results) for _ in OPPONENTS)) for name in names)
    return Benchmark(suite, size, played)


def matches_of(policy: Policy, track: str, size: str, on_illegal: str) -> list[Match]:
    plan = TRACKS[track]
    return [
        arrange([policy], opponent, None, plan.games(size), seed, plan.rules, on_illegal)[0]
        for seed, opponent in enumerate(OPPONENTS, start=plan.first_seed)
    ]


def _own_tracks(policy: Policy) -> list[str]:
    if policy.training_rules is None:
        return list(DEFAULT_TRACKS)
    for name, plan in TRACKS.items():
        if plan.rules == policy.training_rules:
            return [name]
    raise ValueError(
        f"{policy.name} was trained on {describe_rules(policy.training_rules)}, which the "
        "benchmark has no track for; name the tracks to play, such as standard-2"
    )


def _named_tracks(tracks: str | Sequence[str]) -> list[str]:
    names = [tracks] if isinstance(tracks, str) else tracks
    if not isinstance(names, list | tuple) or not names:
        raise ValueError(f"tracks must be a name or a list of names, not {brief(tracks)}")
    chosen = [one_of("track", name, (*TRACKS, "all")) for name in names]
    return list(TRACKS if "all" in chosen else dict.fromkeys(chosen))
