"""`gofish benchmark`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gofish_env.cli import options
from gofish_env.cli.stopping import unwinding_on_sigterm


@unwinding_on_sigterm()
def benchmark(
    policy: Annotated[str, Argument(help=options.POLICY_HELP)],
    tracks: Annotated[
        list[str] | None,
        Option(
            help="Tables to play, as in standard-2,pairs-4; or all.",
            show_default="the policy's own, or standard with 2, 4 and 6",
        ),
    ] = None,
    size: Annotated[str, Option(help="full, or small for a slow policy.")] = "full",
    argmax: options.Argmax = False,
    observation: options.Observation = "tracked",
    on_illegal: options.OnIllegal = "refuse",
    workers: options.Workers = 1,
    ray: options.Ray = None,
    json: options.Json = None,
    csv: options.Csv = None,
    markdown: Annotated[Path | None, Option(metavar="FILE", help="Write Markdown tables.")] = None,
    latex: Annotated[Path | None, Option(metavar="FILE", help="Write LaTeX tables.")] = None,
    html: options.Html = None,
    force: options.Force = False,
) -> None:
    """Score a policy on gofish-bench-v1, a frozen suite of tables, opponents and deals."""
    from gofish_env.arena.benchmark import benchmark
    from gofish_env.cli.output import Reports, backend, progress_bar
    from gofish_env.core.policies.loading import load_policy

    reports = Reports(force, json=json, csv=csv, md=markdown, tex=latex, html=html)
    player = load_policy(policy, argmax=argmax, observation=observation)
    with backend(ray, workers), progress_bar("Benchmark") as progress:
        report = benchmark(
            player,
            tracks=options.listed(tracks) or None,
            size=size,
            on_illegal=on_illegal,
            workers=workers,
            progress=progress,
        )
    reports.publish([report])
