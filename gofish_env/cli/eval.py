"""`gofish eval`."""

from typing import Annotated, Any

from typer import Argument, Option

from gofish_env.cli import options
from gofish_env.cli.shared import Shared, with_shared_options


@with_shared_options
def evaluate(
    shared: Shared,
    policies: Annotated[list[str], Argument(metavar="POLICY...", help=options.METHOD_HELP)],
    opponents: options.Tables = None,
    partners: options.Partners = None,
    players: options.Players = None,
    games: options.Games = 10_000,
    seed: options.Seed = 0,
    paired: Annotated[
        bool, Option("--compare", help="Pair two policies or sweeps on their deals.")
    ] = False,
    over_seeds: Annotated[
        bool, Option("--summarize", help="The policies are training seeds of one method.")
    ] = False,
) -> None:
    """Score policies against opponents, with 95% intervals.

    Unless told otherwise, a trained policy plays the table that it was trained on.
    """
    from gofish_env.arena.comparison import compare, summarize
    from gofish_env.arena.evaluation import evaluate
    from gofish_env.arena.tables import lone_matches
    from gofish_env.cli import lineups
    from gofish_env.cli.output import backend, progress_bar
    from gofish_env.policies.fitting import everyone, rules_for

    if paired and (over_seeds or len(policies) != 2):
        raise ValueError("--compare takes exactly two policies, and cannot go with --summarize")
    reports = shared.reports()
    methods = shared.methods([policies] if over_seeds else policies, over_seeds)
    runs = [run for each in methods for run in each.runs]
    mates = lineups.seated(partners, shared.observation)
    tables = lineups.tables_of(opponents, runs, shared.preset, players, shared.observation, mates)
    score: Any = compare if paired else summarize if over_seeds else evaluate
    how, named = shared.keywords | {"partners": mates}, everyone(runs, mates, *tables)
    results, played = [], 0
    with backend(shared.ray, shared.workers):
        for number, others in enumerate(tables, start=1):
            for scored in [methods] if paired else [[each] for each in methods]:
                own = [run for each in scored for run in each.runs]
                how["rules"] = rules_for(own, shared.preset, players, others, named)
                fresh = lineups.seed_after(seed, played, named)
                with progress_bar(f"Table {number} of {len(tables)}") as progress:
                    results.append(
                        score(*scored, others, players, games, fresh, progress=progress, **how)
                    )
                played += len(own)
    reports.publish(results, lineups.strongest_beside(lone_matches(results)))
