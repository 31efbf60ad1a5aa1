"""`benchmark`: one policy on a fixed suite of tables, opponents and deals."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from gofish_env.arena.checkpoints import play_or_load, warn_of_unsaved
from gofish_env.arena.evaluation import arrange, with_match_arguments
from gofish_env.arena.match import Match
from gofish_env.arena.methods import load_method, pooled
from gofish_env.arena.scoring import Suite, scoring
from gofish_env.arena.tracks import Benchmark, Track
from gofish_env.arena.workers import Progress
from gofish_env.checks import brief, one_of
from gofish_env.engine.definition import definition
from gofish_env.engine.rules import (
    BaseRules,
    RulesLike,
    describe_rules,
    first_version,
    resolve_rules,
)
from gofish_env.policies.bots import bot_named
from gofish_env.policies.fitting import rules_for
from gofish_env.policies.loading import PolicyLike
from gofish_env.policies.policy import Policy
from gofish_env.registry import GAMES
from gofish_env.storage.files import PathLike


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
        tracks: What to play: in Go Fish, tables such as "standard-2" or "pairs-4"; in Literature,
            "team", "stranger" or "small"; or "all". None takes those of `rules` or of a trained
            policy, or else standard with 2, 4 and 6.
        size: "full", or "small" for a slow policy, which is 30 games a match. In Literature, it
            plays the track "small" unless others are named.
        suite: "gofish-bench-v1" or "literature-bench-v1". None takes that of the game.
        ...

    Returns:
        A score with a 95% interval for each track, and the result of each match.

    Raises:
        ValueError: If there is no such track, size or suite, or none for the policy's own table.
        PolicyError: If the policy cannot be loaded or cannot play a track, or if it fails in play.
    """
    name, runs = load_method(policy)
    table = rules_for(runs, rules, None)
    plan = _suite_named(suite) if suite else scoring(table).suite
    if not plan:
        raise ValueError(f"{definition(table).title} has no benchmark; use evaluate or gofish eval")
    if tracks is None:
        is_asked_for = rules is not None or runs[0].training_rules
        tracks = _usual_tracks(plan, table if is_asked_for else None, size)
    chosen = _named(tracks, plan)
    for track in chosen:
        own = plan.tracks[track].rules
        if rules is not None and not _fit(rules, own):
            raise ValueError(
                f"the track {track} plays {describe_rules(own)}, and no other rules; leave out "
                "the rules, or score the policy on them with evaluate or gofish eval"
            )
    warn_of_unsaved(runs, checkpoint)
    matches = [match for each in chosen for match in matches_of(runs, plan, each, size, on_illegal)]
    played = play_or_load(matches, workers, progress, checkpoint)
    results = (pooled([next(played).result for _ in runs], name) for _ in matches)
    scored = [Track(t, tuple(islice(results, len(plan.tracks[t].lineups)))) for t in chosen]
    return Benchmark(plan.name, size, tuple(scored))


def matches_of(
    runs: Sequence[Policy], suite: Suite, track: str, size: str, on_illegal: str = "refuse"
) -> list[Match]:
    rules, lineups, sizes, first_seed = suite.tracks[track]
    games, matches = sizes[one_of("size", size, sizes)], []
    for seed, names in enumerate(lineups, start=first_seed):
        # These are loaded as the game's own bots, so no run's folder can take the place of one.
        opponent, partner = (name and bot_named(name, rules) for name in names)
        for run in runs:
            matches += arrange([run], opponent, None, games, seed, rules, partner, on_illegal)
    return matches


def _fit(rules: RulesLike, table: BaseRules) -> bool:
    with suppress(ValueError):  # They may name another number of players.
        return bool(first_version(rules, table.num_players) == table)
    return False


def _suite_named(name: str) -> Suite:
    suites = (scoring(resolve_rules({"game": game})).suite for game in GAMES)
    by_name = {suite.name: suite for suite in suites if suite}
    return by_name[one_of("suite", name, by_name)]


def _usual_tracks(suite: Suite, table: BaseRules | None, size: str) -> Sequence[str]:
    frozen = table and first_version(table)  # A suite keeps the rules of its day.
    own = [name for name, track in suite.tracks.items() if track.rules == frozen]
    if table and not own:
        raise ValueError(
            f"the benchmark has no track for {describe_rules(table)}; score the policy there with "
            "evaluate or gofish eval, or give no rules and name a track, such as "
            f"{suite.default_tracks[0]}"
        )
    # Whoever asks for the small size has a slow policy, and must not be given larger tracks too.
    return [size] if size in suite.tracks else own or suite.default_tracks


def _named(tracks: str | Sequence[str], suite: Suite) -> list[str]:
    names = [tracks] if isinstance(tracks, str) else tracks
    if not isinstance(names, list | tuple) or not names:
        raise ValueError(f"tracks must be a name or a list of names, not {brief(tracks)}")
    title = definition(suite.tracks[suite.default_tracks[0]].rules).title
    chosen = [one_of(f"{title} track", name, (*suite.tracks, "all")) for name in names]
    return list(suite.tracks if "all" in chosen else dict.fromkeys(chosen))
