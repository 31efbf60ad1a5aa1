"""`gofish crossplay`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gofish_env.checks import one_of, require_extra
from gofish_env.cli import options
from gofish_env.storage.files import check_writable

_HELP = f"{options.POLICY_HELP} A sweep's folder stands for its runs."


def crossplay(
    policies: Annotated[list[str], Argument(metavar="POLICY...", help=_HELP)],
    against: Annotated[str, Option(help="The other team: one policy, or a+b+c.")] = "belief",
    players: options.Players = None,
    games: options.Games = 10_000,
    seed: options.Seed = 0,
    checkpoint: options.Checkpoint = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the heat map as .png, .pdf or .svg.")
    ] = None,
    preset: options.Preset = None,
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
    """Partner every policy with every other in Literature, and measure what a stranger costs.

    Run it again to resume.
    """
    from gofish_env.arena.crossplay import crossplay
    from gofish_env.cli.lineups import runs_of, seated
    from gofish_env.cli.output import Reports, backend, progress_bar, resumable

    reports = Reports(force, json=json, csv=csv, md=markdown, tex=latex, html=html)
    if plot:
        require_extra("report", "--plot", "matplotlib", "jinja2")
        one_of("type of plot", plot.suffix.lower(), (".png", ".pdf", ".svg"))
        check_writable([plot], force)
    runs, other_team = runs_of(policies, argmax, observation), seated(against, observation)
    arguments = against, players, games, seed, preset, argmax, observation, on_illegal
    with resumable("crossplay", checkpoint, runs, arguments) as folder:
        with backend(ray, workers), progress_bar("Games") as progress:
            outcome = crossplay(
                runs,
                other_team,
                players,
                games,
                seed,
                rules=preset,
                on_illegal=on_illegal,
                workers=workers,
                checkpoint=folder,
                progress=progress,
            )
        reports.publish([outcome])
        if plot:
            from gofish_env.arena.report import save_heat_map

            save_heat_map(outcome, plot, force)
