"""`gofish benchmark`."""

from typing import Annotated, Any

from typer import Argument, Option

from gofish_env.cli import options
from gofish_env.cli.shared import Shared, with_shared_options


@with_shared_options
def benchmark(
    shared: Shared,
    policies: Annotated[list[str], Argument(metavar="POLICY...", help=options.METHOD_HELP)],
    tracks: Annotated[
        list[str] | None,
        Option(
            help="As in standard-2,pairs-4; in Literature, team, stranger or small; or all.",
            show_default="the policy's own, or standard with 2, 4 and 6",
        ),
    ] = None,
    size: Annotated[str, Option(help="full, or small for a slow policy.")] = "full",
    checkpoint: options.Checkpoint = None,
) -> None:
    """Score policies on a frozen suite of tables, bots and deals.

    It is gofish-bench-v1, or with --rules literature, literature-bench-v1.
    Each after the first is also compared with the first. Run it again to resume.
    """
    from gofish_env.arena.benchmark import benchmark
    from gofish_env.arena.scoring import scoring
    from gofish_env.cli.output import backend, progress_bar, resumable
    from gofish_env.policies.fitting import rules_for

    reports = shared.reports()
    methods, chosen = shared.methods(policies), options.listed(tracks) or None
    runs = [run for method in methods for run in method.runs]
    with resumable("benchmark", checkpoint, runs, chosen, size, shared.terms) as folder:
        how: Any = shared.keywords | {"tracks": chosen, "size": size, "checkpoint": folder}
        if not shared.preset and (suite := scoring(rules_for(runs, None, None)).suite):
            how["suite"] = suite.name  # A policy that could play any game follows the others.
        with backend(shared.ray, shared.workers), progress_bar("Benchmark") as progress:
            results = [benchmark(method, progress=progress, **how) for method in methods]
        reports.publish(results)
