"""`gofish tournament`."""

from typing import Annotated

from typer import Argument

from gofish_env.cli import options


def tournament(
    entrants: Annotated[
        list[str] | None, Argument(help=options.POLICY_HELP, show_default="the scripted bots")
    ] = None,
    partners: options.Partners = None,
    players: options.Players = None,
    games: options.Games = 10_000,
    seed: options.Seed = 0,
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
    """Play every entrant against every other, and rate them. Run it again to resume."""
    from gofish_env.arena.tournament import EntrantError, tournament
    from gofish_env.cli.lineups import runs_of, scripted_bots, seated
    from gofish_env.cli.output import Reports, backend, progress_bar, resumable
    from gofish_env.policies.fitting import rules_for

    reports = Reports(force, details, json=json, csv=csv, md=markdown, tex=latex, html=html)
    policies = runs_of(entrants, argmax, observation)
    teammates = seated(partners, observation)
    policies = policies or scripted_bots(rules_for([], preset, players, None, teammates))
    arguments = players, games, seed, partners, preset, argmax, observation, on_illegal
    with resumable("tournament", checkpoint, policies, arguments) as folder:
        try:
            with backend(ray, workers), progress_bar("Games") as progress:
                outcome = tournament(
                    policies,
                    players,
                    games,
                    seed,
                    rules=preset,
                    partners=teammates,
                    on_illegal=on_illegal,
                    workers=workers,
                    checkpoint=folder,
                    progress=progress,
                )
        except EntrantError as error:
            if error.tournament:
                error.add_note("The results are those of the other entrants.")
                reports.publish([error.tournament])
            raise
        reports.publish([outcome])
