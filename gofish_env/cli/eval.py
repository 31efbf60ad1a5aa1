"""`gofish eval`."""

from typing import Annotated, Any

from typer import Argument, Option

from gofish_env.cli import options
from gofish_env.cli.stopping import unwinding_on_sigterm


@unwinding_on_sigterm()
def evaluate(
    policies: Annotated[list[str], Argument(metavar="POLICY...", help=options.METHOD_HELP)],
    opponents: options.Tables = None,
    partners: options.Partners = None,
    players: options.Players = None,
    preset: options.Preset = None,
    games: options.Games = 10_000,
    seed: options.Seed = 0,
    paired: Annotated[
        bool, Option("--compare", help="Pair two policies or sweeps on their deals.")
    ] = False,
    over_seeds: Annotated[
        bool, Option("--summarize", help="The policies are training seeds of one method.")
    ] = False,
    argmax: options.Argmax = False,
    observation: options.Observation = "tracked",
    on_illegal: options.OnIllegal = "refuse",
    workers: options.Workers = 1,
    ray: options.Ray = None,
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
    from gofish_env.arena.comparison import compare, summarize
    from gofish_env.arena.evaluation import evaluate
    from gofish_env.arena.methods import load_method
    from gofish_env.arena.tables import lone_matches
    from gofish_env.cli.lineups import seated, seed_after, strongest_beside, tables_of
    from gofish_env.cli.output import Reports, backend, progress_bar

    if paired and (over_seeds or len(policies) != 2):
        raise ValueError("--compare takes exactly two policies, and cannot go with --summarize")
    reports = Reports(force, json=json, csv=csv, md=markdown, tex=latex, html=html)
    given: list[Any] = [policies] if over_seeds else policies
    methods = [
        load_method(each, over_seeds, argmax=argmax, observation=observation) for each in given
    ]
    runs, mates = [run for each in methods for run in each.runs], seated(partners, observation)
    tables = tables_of(opponents, runs, preset, players, observation)
    score: Any = compare if paired else summarize if over_seeds else evaluate
    how = {"rules": preset, "partners": mates, "on_illegal": on_illegal, "workers": workers}
    results, played = [], 0
    with backend(ray, workers):
        for number, others in enumerate(tables, start=1):
            for scored in [methods] if paired else [[each] for each in methods]:
                fresh = seed_after(seed, played, runs, mates, *tables)
                with progress_bar(f"Table {number} of {len(tables)}") as progress:
                    results.append(
                        score(*scored, others, players, games, fresh, progress=progress, **how)
                    )
                played += sum(len(each.runs) for each in scored)
    reports.publish(results, strongest_beside(lone_matches(results)))
