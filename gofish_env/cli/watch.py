"""`gofish watch` and `gofish replay`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gofish_env.checks import real_number, seed_or_entropy, whole_number
from gofish_env.cli import options
from gofish_env.cli.play import USUAL_BOT, rules_seating
from gofish_env.storage.files import check_writable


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
    observation: options.Observation = "tracked",
    viewer: options.Viewer = None,
    delay: Annotated[float, Option(help="Seconds between moves.")] = 1.0,
    save: options.SaveRecord = None,
    gif: options.Gif = None,
    force: options.Force = False,
) -> None:
    """Watch policies play one game."""
    from gofish_env.arena.evaluation import arena_game
    from gofish_env.cli.playback import export_gif, show_game
    from gofish_env.engine.record import save_record
    from gofish_env.policies.fitting import load_seated

    names = options.listed(policies) or [USUAL_BOT, "memory"]
    (seated,) = load_seated(names, observation=observation)
    rules = rules_seating([], seated, preset, players)
    real_number("--delay", delay, 0, 3600)
    if viewer is not None:
        whole_number("--seat", viewer, 0, rules.num_players - 1)
    check_writable([save, gif], force)
    for seat in range(len(seated), rules.num_players):
        seated.append(seated[-1 if seat < rules.num_teams else -rules.num_teams])
    first, *partners = seated[:: rules.num_teams]
    del seated[:: rules.num_teams]
    seed = seed_or_entropy(seed)
    record = arena_game(first, seated, games=1, seed=seed, rules=rules, partners=partners or None)
    if save:
        save_record(record, save)
    if gif:
        export_gif(record, viewer, gif)
    else:
        show_game(record, viewer, None, delay)


def replay(
    file: Annotated[Path, Argument(help="A game's record.")],
    viewer: options.Viewer = None,
    policy: Annotated[str | None, Option(help="Show what this policy would have played.")] = None,
    observation: options.Observation = "tracked",
    gif: options.Gif = None,
    force: options.Force = False,
) -> None:
    """Step through a saved game."""
    from gofish_env.cli.playback import export_gif, show_game
    from gofish_env.engine.record import load_record
    from gofish_env.policies.fitting import checked_for, load_seated

    record = load_record(file)
    rules = record.game.rules
    if viewer is not None:
        whole_number("--seat", viewer, 0, rules.num_players - 1)
    (adviser,) = load_seated(policy, argmax=True, observation=observation)
    adviser = adviser and checked_for(adviser, rules)
    check_writable([gif], force)
    if gif:
        export_gif(record, viewer, gif)
    else:
        show_game(record, viewer, adviser, None)
