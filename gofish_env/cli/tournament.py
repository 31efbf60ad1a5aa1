"""`gofish tournament`."""

import hashlib
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gofish_env.cli import options
from gofish_env.cli.stopping import unwinding_on_sigterm


@unwinding_on_sigterm()
def tournament(
    entrants: Annotated[
        list[str] | None, Argument(help=options.POLICY_HELP, show_default="the scripted bots")
    ] = None,
    players: options.Players = None,
    preset: options.Preset = None,
    games: options.Games = 10_000,
    seed: options.Seed = 0,
    argmax: options.Argmax = False,
    observation: options.Observation = "tracked",
    on_illegal: options.OnIllegal = "refuse",
    workers: options.Workers = 1,
    ray: options.Ray = None,
    checkpoint: Annotated[
        Path | None,
        Option(metavar="DIR", help="Keep pairings here.", show_default="in runs/ until the end"),
    ] = None,
    json: options.Json = None,
    csv: options.Csv = None,
    html: options.Html = None,
    force: options.Force = False,
) -> None:
    """Play every entrant against every other, and rate them. Run it again to resume."""
    from gofish_env.arena.tournament import tournament, without_fingerprints
    from gofish_env.cli.output import Reports, backend, progress_bar
    from gofish_env.core.policies.loading import load_policy
    from gofish_env.go_fish.bots.registry import SCRIPTED_BOTS

    reports = Reports(force, json=json, csv=csv, html=html)
    names = options.listed(entrants) or SCRIPTED_BOTS
    policies = [load_policy(name, argmax=argmax, observation=observation) for name in names]
    key = hashlib.sha256(repr((names, players, preset, games, seed, argmax)).encode()).hexdigest()
    folder = checkpoint or Path("runs", f"unfinished-tournament-{key[:12]}")
    try:
        with backend(ray, workers), progress_bar("Games") as progress:
            outcome = tournament(
                *(policies, players, games, seed),
                rules=preset,
                on_illegal=on_illegal,
                workers=workers,
                checkpoint=folder,
                progress=progress,
            )
    except KeyboardInterrupt:
        print(_how_to_resume(folder, without_fingerprints(policies)), file=sys.stderr)
        raise
    reports.publish([outcome])
    if checkpoint is None:
        shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            folder.parent.rmdir()


def _how_to_resume(folder: Path, unsaved: list[str]) -> str:
    if not any(folder.glob("pairing-*.json")):
        return "Stopped. No pairing was saved, so the same command starts from the beginning."
    again = f" It plays those with {', '.join(unsaved)} again." if unsaved else ""
    return f"Stopped. The same command resumes from the pairings in {folder}.{again}"
