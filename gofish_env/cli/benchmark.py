"""`gofish benchmark`."""

from typing import Annotated, Any

from typer import Argument, Option

from gofish_env.cli import options
from gofish_env.cli.stopping import unwinding_on_sigterm


@unwinding_on_sigterm()
def benchmark(
    policies: Annotated[list[str], Argument(metavar="POLICY...", help=options.METHOD_HELP)],
    tracks: Annotated[
        list[str] | None,
        Option(
            help="Tables to play, as in standard-2,pairs-4; or all.",
            show_default="the policy's own, or standard with 2, 4 and 6",
        ),
    ] = None,
    size: Annotated[str, Option(help="full, or small for a slow policy.")] = "full",
    preset: options.Preset = None,
    argmax: options.Argmax = False,
    observation: options.Observation = "tracked",
    on_illegal: options.OnIllegal = "refuse",
    workers: options.Workers = 1,
    ray: options.Ray = None,
    checkpoint: options.Checkpoint = None,
    json: options.Json = None,
    csv: options.Csv = None,
    markdown: options.Markdown = None,
    latex: options.Latex = None,
    html: options.Html = None,
    force: options.Force = False,
) -> None:
    """Score policies on gofish-bench-v1, a frozen suite of tables, opponents and deals.

    Each after the first is also compared with the first. Run it again to resume.
    """
    from gofish_env.arena.benchmark import benchmark
    from gofish_env.arena.methods import load_method
    from gofish_env.cli.output import Reports, backend, progress_bar, resumable

    reports = Reports(force, json=json, csv=csv, md=markdown, tex=latex, html=html)
    methods = [load_method(each, argmax=argmax, observation=observation) for each in policies]
    runs, results = [run for method in methods for run in method.runs], []
    how: Any = {"tracks": options.listed(tracks) or None, "size": size, "rules": preset}
    how["on_illegal"] = on_illegal
    with resumable("benchmark", checkpoint, runs, how, argmax, observation) as folder:
        with backend(ray, workers):
            for method in methods:
                with progress_bar("Benchmark") as progress:
                    results.append(
                        benchmark(
                            method, **how, workers=workers, checkpoint=folder, progress=progress
                        )
                    )
        reports.publish(results)
