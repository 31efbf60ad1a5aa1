"""`gofish eval`."""

from typing import Annotated, Any

from typer import Argument, Option

from gofish_env.cli import options


def evaluate(
    policies: Annotated[list[str], Argument(metavar="POLICY...", help=options.METHOD_HELP)],
    opponents: options.Tables = None,
    partners: options.Partners = None,
    players: options.Players = None,
    games: options.Games = 10_000,
    seed: options.Seed = 0,
    paired: Annotated[
        bool,
        Option("--compare", help="The first of two policies or sweeps minus the second, paired."),
    ] = False,
    over_seeds: Annotated[
        bool, Option("--summarize", help="The policies are training seeds of one method.")
    ] = False,
    preset: options.Preset = None,
    argmax: options.Argmax = False,
    observation: options.Observation = "tracked",
    on_illegal: options.OnIllegal = "refuse",
    workers: options.Workers = 1,
    ray: options.Ray = None,
    details: options.Details = False,
    json: options.Json = None,
    csv: options.Csv = None,
    markdown: options.Markdown = None,
    latex: options.Latex = None,
    html: options.Html = None,
    force: options.Force = False,
) -> None:
    """Score policies against opponents, with 95% intervals.

    Unless told otherwise, a trained policy plays the table that it was trained on.
    """
    from gofish_env.arena.comparison import compare
    from gofish_env.arena.evaluation import evaluate
    from gofish_env.arena.methods import load_method
    from gofish_env.arena.tables import lone_matches
    from gofish_env.cli import lineups
    from gofish_env.cli.output import Reports, backend, progress_bar
    from gofish_env.policies.fitting import everyone, rules_for

    if paired and (over_seeds or len(policies) != 2):
        raise ValueError("--compare takes exactly two policies, and cannot go with --summarize")
    reports = Reports(force, details, json=json, csv=csv, md=markdown, tex=latex, html=html)
    specs = [policies] if over_seeds else policies
    methods = [load_method(each, argmax=argmax, observation=observation) for each in specs]
    runs = [run for method in methods for run in method.runs]
    teammates = lineups.seated(partners, observation)
    tables = lineups.tables_of(opponents, runs, preset, players, observation, teammates)
    all_policies = everyone(runs, teammates, *tables)
    score: Any = compare if paired else evaluate
    groups = [methods] if paired else [[method] for method in methods]
    results, matches_played = [], 0
    with backend(ray, workers):
        for number, table in enumerate(tables, start=1):
            for group in groups:
                scored = [run for method in group for run in method.runs]
                with progress_bar(f"Table {number} of {len(tables)}") as progress:
                    result = score(
                        *group,
                        table,
                        players,
                        games,
                        lineups.seed_after(seed, matches_played, all_policies),
                        rules=rules_for(scored, preset, players, table, all_policies),
                        partners=teammates,
                        on_illegal=on_illegal,
                        workers=workers,
                        progress=progress,
                    )
                results.append(result)
                matches_played += len(scored)
    shows_habits = details or markdown or latex or html
    reports.publish(
        results, lineups.strongest_beside(lone_matches(results)) if shows_habits else ()
    )
