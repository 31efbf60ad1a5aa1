"""`benchmark`: one policy on a fixed suite of tables, opponents and deals."""

from collections.abc import Sequence

from gofish_env.arena.checkpoints import resumed, warn_of_unsaved
from gofish_env.arena.evaluation import arrange, rules_for, with_match_arguments
from gofish_env.arena.match import Match
from gofish_env.arena.methods import load_method, pooled
from gofish_env.arena.results import Benchmark, Track
from gofish_env.arena.scoring import Suite, scoring
from gofish_env.arena.workers import Progress
from gofish_env.core.checks import brief, one_of
from gofish_env.core.definition import definition
from gofish_env.core.files import PathLike
from gofish_env.core.keywords import suggesting
from gofish_env.core.policies.loading import PolicyLike
from gofish_env.core.policies.policy import Policy
from gofish_env.core.rules import RulesLike, describe_rules


@suggesting
@with_match_arguments
def benchmark(
    policy: PolicyLike,
    *,
    tracks: str | Sequence[str] | None = None,
    size: str = "full",
    suite: str | None = None,
    rules: RulesLike | None = None,
    on_illegal: str = "refuse",
    workers: int = 1,
    checkpoint: PathLike | None = None,
    progress: Progress | None = None,
) -> Benchmark:
    """Score a policy on a frozen suite, so that its figures compare with anyone else's.

    Args:
        policy: A policy or a method, as `evaluate` takes.
        tracks: The tables to play, each named as in "standard-2" or "pairs-4", or "all". None
            takes that of `rules` or of a trained policy, or else standard with 2, 4 and 6.
        size: "full", or "small" for a slow policy, which is 30 games against each opponent.
        suite: The suite's name. There is one so far, "gofish-bench-v1", and it stays the default.
        ...

    Returns:
        A score with a 95% interval for each track, and the result against each opponent.

    Raises:
        ValueError: If there is no such track, size or suite, or none for the policy's own table.
        PolicyError: If the policy cannot be loaded or cannot play a track, or if it fails in play.
    """
    name, runs = load_method(policy)
    table = rules_for(runs, rules, None)
    if not (plan := scoring(table).suite):
        raise ValueError(
            f"{definition(table).title} has no benchmark yet; use evaluate or gofish eval"
        )
    one_of("suite", suite or plan.name, [plan.name])
    if tracks is None and (rules is not None or runs[0].training_rules):
        tracks = [track for track, each in plan.tracks.items() if each.rules == table]
        if not tracks:
            raise ValueError(
                f"{name} plays {describe_rules(table)}, which the benchmark has no track for; "
                f"name the tracks to play, such as {plan.default_tracks[0]}"
            )
    chosen = _named(plan.default_tracks if tracks is None else tracks, plan)
    warn_of_unsaved(runs, checkpoint)
    matches = [match for each in chosen for match in matches_of(runs, plan, each, size, on_illegal)]
    played = resumed(matches, workers, progress, checkpoint)
    results = (pooled([next(played).result for _ in runs], name) for _ in matches)
    scored = [Track(each, tuple(next(results) for _ in plan.opponents)) for each in chosen]
    return Benchmark(plan.name, size, tuple(scored))


def matches_of(
    runs: Sequence[Policy], suite: Suite, track: str, size: str, on_illegal: str = "refuse"
) -> list[Match]:
    rules, sizes, first_seed = suite.tracks[track]
    games, bots = (
        sizes[one_of("size", size, sizes)],
        map(definition(rules).named_bot, suite.opponents),
    )
    return [
        match
        for seed, opponent in enumerate(bots, start=first_seed)
        for run in runs
        for match in arrange([run], opponent, None, games, seed, rules, None, on_illegal)
    ]


def _named(tracks: str | Sequence[str], suite: Suite) -> list[str]:
    names = [tracks] if isinstance(tracks, str) else tracks
    if not isinstance(names, list | tuple) or not names:
        raise ValueError(f"tracks must be a name or a list of names, not {brief(tracks)}")
    chosen = [one_of("track", name, (*suite.tracks, "all")) for name in names]
    return list(suite.tracks if "all" in chosen else dict.fromkeys(chosen))
