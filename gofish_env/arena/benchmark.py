"""`benchmark`: one policy on a fixed suite of tables, opponents and deals."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain

from gofish_env.arena.checkpoints import play_or_load, warn_of_unsaved
from gofish_env.arena.evaluation import arrange, with_match_arguments
from gofish_env.arena.match import Match
from gofish_env.arena.methods import load_method, pooled
from gofish_env.arena.scoring import Suite, scoring, suite_named
from gofish_env.arena.tracks import Benchmark, Track
from gofish_env.arena.workers import Progress
from gofish_env.checks import brief, one_of
from gofish_env.engine.definition import definition
from gofish_env.engine.rules import (
    BaseRules,
    RulesLike,
    describe_rules,
    first_version,
    game_of,
    resolve_rules,
)
from gofish_env.policies.bots import bot_named
from gofish_env.policies.fitting import rules_for
from gofish_env.policies.loading import PolicyLike
from gofish_env.policies.policy import Policy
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
            "team", "stranger", "small" or "club"; or "all". None takes those of `rules` or of a
            trained policy, or else standard with 2, 4 and 6.
        size: "full", or "small" for a slow policy, which is 30 games a match. In Literature, it
            plays the track "small" unless others are named.
        suite: "gofish-bench-v1", "literature-bench-v2" or "literature-bench-v1". None takes the
            newest that plays `rules`, or a trained policy's own rules.
        ...

    Returns:
        A score with a 95% interval for each track, and the result of each match.

    Raises:
        ValueError: If there is no such track, size or suite, or none for the policy's own table.
        PolicyError: If the policy cannot be loaded or cannot play a track, or if it fails in play.
    """
    name, runs = load_method(policy)
    policy_rules = rules_for(runs, rules, None)
    chosen_suite = suite_named(suite) if suite else suite_for(policy_rules)
    if tracks is None:
        has_rules = rules is not None or runs[0].training_rules
        tracks = _default_tracks(chosen_suite, policy_rules if has_rules else None, size)
    tracks = _checked_tracks(tracks, chosen_suite)
    if rules is not None:
        for track in tracks:
            _check_track_plays(rules, track, chosen_suite.tracks[track].rules)
    warn_of_unsaved(runs, checkpoint)
    by_track = [matches_of(runs, chosen_suite, track, size, on_illegal) for track in tracks]
    # The workers share the matches of all tracks. The results come back in the same order.
    played = play_or_load(list(chain(*by_track)), workers, progress, checkpoint)
    scored = []
    for track in tracks:
        lineups = chosen_suite.tracks[track].lineups
        results = [pooled([next(played).result for _ in runs], name) for _ in lineups]
        scored.append(Track(track, tuple(results), chosen_suite.name))
    return Benchmark(chosen_suite.name, size, tuple(scored))


def suite_for(rules: BaseRules) -> Suite:
    """The game's newest suite that has a track for these rules, or else its newest."""
    if not (suites := scoring(rules).suites):
        raise ValueError(f"{definition(rules).title} has no benchmark; use evaluate or gofish eval")
    return next((suite for suite in suites if tracks_for(rules, suite)), suites[0])


def tracks_for(rules: BaseRules, suite: Suite) -> list[str]:
    return [name for name, track in suite.tracks.items() if _plays(track.rules, rules)]


def matches_of(
    runs: Sequence[Policy], suite: Suite, track: str, size: str, on_illegal: str = "refuse"
) -> list[Match]:
    """For each lineup of the track in turn, a match for each run."""
    rules, lineups, games_by_size, first_seed, _ = suite.tracks[track]
    games = games_by_size[one_of("size", size, games_by_size)]
    matches = []
    for seed, names in enumerate(lineups, start=first_seed):
        # These are loaded as the game's own bots, so no run's folder can take the place of one.
        opponent, partner = (name and bot_named(name, rules) for name in names)
        for run in runs:
            matches += arrange([run], opponent, None, games, seed, rules, partner, on_illegal)
    return matches


def _check_track_plays(rules: RulesLike, track: str, track_rules: BaseRules) -> None:
    if rules == game_of(track_rules):  # The game's name stands for any of its tracks.
        return
    with suppress(ValueError):  # They may name another number of players.
        if _plays(track_rules, rules, track_rules.num_players):
            return
    raise ValueError(
        f"the track {track} plays {describe_rules(track_rules)}, and no other rules; leave out "
        "the rules, or score the policy on them with evaluate or gofish eval"
    )


def _plays(track_rules: BaseRules, rules: RulesLike, num_players: int | None = None) -> bool:
    """A suite keeps the rules that a preset had when the suite was published."""
    return track_rules in (resolve_rules(rules, num_players), first_version(rules, num_players))


def _default_tracks(suite: Suite, rules: BaseRules | None, size: str) -> Sequence[str]:
    matching = tracks_for(rules, suite) if rules else suite.default_tracks
    if rules and not matching:
        raise ValueError(
            f"the benchmark has no track for {describe_rules(rules)}; score the policy there with "
            "evaluate or gofish eval, or name a track in place of the rules, such as "
            f"{suite.default_tracks[0]}"
        )
    # Whoever asks for the small size has a slow policy, and must not be given larger tracks too.
    return [size] if size in matching else matching


def _checked_tracks(tracks: str | Sequence[str], suite: Suite) -> list[str]:
    names = [tracks] if isinstance(tracks, str) else tracks
    if not isinstance(names, list | tuple) or not names:
        raise ValueError(f"tracks must be a name or a list of names, not {brief(tracks)}")
    title = definition(suite.tracks[suite.default_tracks[0]].rules).title
    chosen = [one_of(f"{title} track", name, (*suite.tracks, "all")) for name in names]
    return list(suite.tracks if "all" in chosen else dict.fromkeys(chosen))
