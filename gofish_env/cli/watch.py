"""`gofish watch`."""

from typing import Annotated

from typer import Argument, Option

from gofish_env.cli import options
from gofish_env.core.checks import seed_or_entropy, whole_number
from gofish_env.core.files import check_writable


def watch(
    policies: Annotated[
        list[str] | None,
        Argument(
            help="One policy a seat; the last fills the table.", show_default="champion memory"
        ),
    ] = None,
    players: options.Players = None,
    preset: options.Preset = None,
    seed: options.FreshSeed = None,
    viewer: options.Viewer = None,
    delay: Annotated[float, Option(help="Seconds between asks.")] = 1.0,
    save: options.SaveRecord = None,
    gif: options.Gif = None,
    force: options.Force = False,
) -> None:
    """Watch policies play one game."""
    from gofish_env.arena.replay import arena_game
    from gofish_env.cli.playback import export_gif, show_game
    from gofish_env.core.record import save_record
    from gofish_env.core.rules import resolve_rules

    names = options.listed(policies) or ["champion", "memory"]
    rules = resolve_rules(preset or "standard", max(2, len(names)) if players is None else players)
    if len(names) > rules.num_players:
        raise ValueError(f"{len(names)} policies cannot share {rules.num_players} seats")
    if not 0 <= delay <= 3600:
        raise ValueError(f"--delay must be from 0 to 3600 seconds, not {delay}")
    if viewer is not None:
        whole_number("--seat", viewer, 0, rules.num_players - 1)
    check_writable([save, gif], force)
    first, *others = names + names[-1:] * (rules.num_players - len(names))
    record = arena_game(first, others, games=1, seed=seed_or_entropy(seed), rules=rules)
    if save:
        save_record(record, save)
    if gif:
        export_gif(record, viewer, gif)
        print(f"Saved {gif}.")
    else:
        show_game(record, viewer, None, delay)
