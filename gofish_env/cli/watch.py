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
            help="One policy a seat. The last fills the table, or in Literature its team.",
            show_default="champion memory",
        ),
    ] = None,
    players: options.Players = None,
    preset: options.Preset = None,
    seed: options.FreshSeed = None,
    viewer: options.Viewer = None,
    delay: Annotated[float, Option(help="Seconds between moves.")] = 1.0,
    save: options.SaveRecord = None,
    gif: options.Gif = None,
    force: options.Force = False,
) -> None:
    """Watch policies play one game."""
    from gofish_env.arena.evaluation import arena_game
    from gofish_env.cli.playback import export_gif, show_game
    from gofish_env.cli.seating import rules_seating
    from gofish_env.core.display.wording import wording
    from gofish_env.core.record import save_record

    rules = rules_seating(len(names := options.listed(policies)), preset, players)
    names = names or [wording(rules).usual_opponent, "memory"]
    if len(names) > rules.num_players:
        raise ValueError(f"{len(names)} policies cannot share {rules.num_players} seats")
    if not 0 <= delay <= 3600:
        raise ValueError(f"--delay must be from 0 to 3600 seconds, not {delay}")
    if viewer is not None:
        whole_number("--seat", viewer, 0, rules.num_players - 1)
    check_writable([save, gif], force)
    for seat in range(len(names), rules.num_players):
        names.append(names[-1 if seat < rules.num_teams else -rules.num_teams])
    first, *partners = names[:: rules.num_teams]
    del names[:: rules.num_teams]
    seed = seed_or_entropy(seed)
    record = arena_game(first, names, games=1, seed=seed, rules=rules, partners=partners or None)
    if save:
        save_record(record, save)
    if gif:
        export_gif(record, viewer, gif)
        print(f"Saved {gif}.")
    else:
        show_game(record, viewer, None, delay)
