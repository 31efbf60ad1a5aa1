"""`gofish tournament`."""

from typing import Annotated

from typer import Argument

from gofish_env.cli import options
from gofish_env.cli.shared import Shared, with_shared_options


@with_shared_options
def tournament(
    shared: Shared,
    entrants: Annotated[
        list[str] | None, Argument(help=options.POLICY_HELP, show_default="the scripted bots")
    ] = None,
    partners: options.Partners = None,
    players: options.Players = None,
    games: options.Games = 10_000,
    seed: options.Seed = 0,
    checkpoint: options.Checkpoint = None,
) -> None:
    """Play every entrant against every other, and rate them. Run it again to resume."""
    from gofish_env.arena.tournament import EntrantError, tournament
    from gofish_env.cli.lineups import scripted_bots, seated
    from gofish_env.cli.output import backend, progress_bar, resumable
    from gofish_env.policies.fitting import rules_for

    reports = shared.reports()
    policies = [run for each in shared.methods(options.listed(entrants)) for run in each.runs]
    mates = seated(partners, shared.observation)
    policies = policies or scripted_bots(rules_for([], shared.preset, players, None, mates))
    how = shared.keywords | {"partners": mates}
    terms = players, games, seed, partners, shared.terms
    with resumable("tournament", checkpoint, policies, *terms) as folder:
        try:
            with backend(shared.ray, shared.workers), progress_bar("Games") as progress:
                outcome = tournament(
                    policies, players, games, seed, checkpoint=folder, progress=progress, **how
                )
        except EntrantError as error:
            if error.tournament:
                error.add_note("The results are those of the other entrants.")
                reports.publish([error.tournament])
            raise
        reports.publish([outcome])
