"""`gofish crossplay`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gofish_env.checks import one_of, require_extra
from gofish_env.cli import options
from gofish_env.cli.shared import Shared, with_shared_options
from gofish_env.storage.files import check_writable

_HELP = f"{options.POLICY_HELP} A sweep's folder stands for its runs."


@with_shared_options
def crossplay(
    shared: Shared,
    policies: Annotated[list[str], Argument(metavar="POLICY...", help=_HELP)],
    against: Annotated[str, Option(help="The other team: one policy, or a+b+c.")] = "belief",
    players: options.Players = None,
    games: options.Games = 10_000,
    seed: options.Seed = 0,
    checkpoint: options.Checkpoint = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the heat map as .png, .pdf or .svg.")
    ] = None,
) -> None:
    """Partner every policy with every other in Literature, and measure what a stranger costs.

    Run it again to resume.
    """
    from gofish_env.arena.crossplay import crossplay
    from gofish_env.cli.lineups import seated
    from gofish_env.cli.output import backend, progress_bar, resumable

    reports = shared.reports()
    if plot:
        require_extra("report", "--plot", "matplotlib", "jinja2")
        one_of("type of plot", plot.suffix.lower(), (".png", ".pdf", ".svg"))
        check_writable([plot], shared.force)
    runs = [run for each in shared.methods(options.listed(policies)) for run in each.runs]
    team, terms = seated(against, shared.observation), (players, games, seed)
    with resumable("crossplay", checkpoint, runs, against, terms, shared.terms) as folder:
        with backend(shared.ray, shared.workers), progress_bar("Games") as progress:
            outcome = crossplay(
                runs, team, *terms, checkpoint=folder, progress=progress, **shared.keywords
            )
        reports.publish([outcome])
        if plot:
            from gofish_env.arena.report import save_heat_map

            save_heat_map(outcome, plot, shared.force)
