"""`gofish benchmark`."""

from typing import Annotated

from typer import Argument, Option

from gofish_env.cli import options


def benchmark(
    policies: Annotated[list[str], Argument(metavar="POLICY...", help=options.METHOD_HELP)],
    tracks: Annotated[
        list[str] | None,
        Option(
            help="As in standard-2,pairs-4; in Literature, team, stranger, small or club; or all.",
            show_default="the policy's own, or standard with 2, 4 and 6",
        ),
    ] = None,
    size: Annotated[str, Option(help="full, or small for a slow policy.")] = "full",
    suite: Annotated[
        str | None, Option(help="Its name.", show_default="the newest that plays these rules")
    ] = None,
    labels: options.Labels = None,
    checkpoint: options.Checkpoint = None,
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
    """Score policies on a frozen suite of tables, bots and deals.

    It is gofish-bench-v1, or with --rules literature or club, literature-bench-v2.
    Of several policies, it also gives each one minus the last. Run it again to resume.
    """
    from gofish_env.arena.benchmark import benchmark, suite_for
    from gofish_env.arena.methods import load_method
    from gofish_env.cli.output import Reports, backend, progress_bar, resumable
    from gofish_env.policies.fitting import rules_for

    reports = Reports(force, details, json=json, csv=csv, md=markdown, tex=latex, html=html)
    methods = [load_method(each, argmax=argmax, observation=observation) for each in policies]
    if labels:
        names = options.checked_labels(options.listed(labels), len(methods))
        methods = [each._replace(name=name) for each, name in zip(methods, names, strict=True)]
    runs, chosen = [run for method in methods for run in method.runs], options.listed(tracks)
    if not (suite or preset):  # A policy that could play any game follows the others.
        suite = suite_for(rules_for(runs, None, None)).name
    arguments = chosen, size, suite, preset, argmax, observation, on_illegal
    with resumable("benchmark", checkpoint, runs, arguments) as folder:
        with backend(ray, workers), progress_bar("Benchmark") as progress:
            results = [
                benchmark(
                    method,
                    tracks=chosen or None,
                    size=size,
                    suite=suite,
                    rules=preset,
                    on_illegal=on_illegal,
                    workers=workers,
                    checkpoint=folder,
                    progress=progress,
                )
                for method in methods
            ]
        reports.publish(results)
