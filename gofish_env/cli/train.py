"""`gofish train`."""

import sys
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from gofish_env.checks import require_extra, whole_number
from gofish_env.cli import options
from gofish_env.game.rules import describe_rules, resolve_rules

if TYPE_CHECKING:
    from gofish_env.arena.results import Result
    from gofish_env.learn.settings import Settings

STEPS = 3_000_000
PACKAGES = ("torch", "stable_baselines3", "sb3_contrib", "tensorboard", "matplotlib")


def train(
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder.", show_default="runs/run-N")
    ] = None,
    steps: Annotated[
        int | None, Option(help="Asks to learn from.", show_default="3,000,000")
    ] = None,
    seed: Annotated[int | None, Option(help="The training seed.", show_default="0")] = None,
    opponents: Annotated[
        list[str] | None,
        Option(help="Policies to mix, as a,b. 'self' is its own snapshots.", show_default="memory"),
    ] = None,
    players: options.Players = None,
    preset: options.Preset = None,
    observation: Annotated[
        str | None, Option(help="tracked or recent.", show_default="tracked")
    ] = None,
    games: Annotated[int, Option(help="Games against each bot in the final results.")] = 20_000,
    resume: Annotated[bool, Option("--resume", help="Continue the run in --out.")] = False,
) -> None:
    """Train an agent with MaskablePPO, and score it against each scripted bot."""
    require_extra("train", "gofish train", *PACKAGES)
    from gofish_env.arena.evaluation import MAX_GAMES, evaluate
    from gofish_env.bots.registry import SCRIPTED_BOTS
    from gofish_env.cli.output import progress_bar, show
    from gofish_env.learn.settings import Settings

    whole_number("games", games, 1, MAX_GAMES)
    mix = tuple(options.listed(opponents)) or None
    given = {"steps": steps, "seed": seed, "opponents": mix, "observation": observation}
    given = {name: value for name, value in given.items() if value is not None}
    if resume:
        if out is None:
            raise ValueError("--resume needs --out DIR, the folder of the run to continue")
        settings = _resumed(Settings.load(out), given, preset, players)
    else:
        rules = resolve_rules(preset or "standard", players)
        settings = replace(Settings(rules, ("memory",), "tracked", STEPS, 0), **given)  # type: ignore[arg-type]
        out = _new_folder(out)

    from gofish_env.learn.run import Run

    run = Run(out, settings)
    against = ", ".join(settings.opponents)
    print(f"Training in {out}: {describe_rules(settings.rules)}, against {against}.", flush=True)
    try:
        with progress_bar("Training") as progress:
            policy = run.train(progress)
    except KeyboardInterrupt:
        print(f"Stopped. To continue: gofish train --resume --out {out}", file=sys.stderr)
        raise
    print(f"Saved policy.npz and model.zip after {run.trainer.steps:,} steps.\n", flush=True)
    policy.name = out.resolve().name
    results: list[Result] = []
    with progress_bar("Scoring") as progress:
        for bot in SCRIPTED_BOTS:
            progress(len(results), len(SCRIPTED_BOTS))
            results.append(evaluate(policy, bot, games=games))
    show(results)


def _new_folder(out: Path | None) -> Path:
    from gofish_env.files import check_writable

    if out is None:
        return next(path for n in count(1) if not (path := Path("runs", f"run-{n}")).exists())
    if out.exists() and (not out.is_dir() or any(out.glob("[!.]*"))):
        raise ValueError(f"{out} is in use; choose another --out, or continue a run with --resume")
    check_writable([out / "policy.npz"], force=False)
    return out


def _resumed(
    settings: "Settings", given: dict[str, Any], preset: str | None, players: int | None
) -> "Settings":
    """The saved settings. Options may be repeated on resuming, but not changed."""
    if preset is not None:
        given = given | {"rules": resolve_rules(preset, players or settings.rules.num_players)}
    resolve_rules(settings.rules, players)
    for name, value in given.items():
        if value != getattr(settings, name):
            raise ValueError(
                f"this run has {name} {getattr(settings, name)}, and cannot resume with {value}"
            )
    return settings
