"""`gofish replay`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gofish_env.cli import options
from gofish_env.core.checks import whole_number
from gofish_env.core.files import check_writable


def replay(
    file: Annotated[Path, Argument(help="A game's record.")],
    viewer: options.Viewer = None,
    policy: Annotated[str | None, Option(help="Show what this policy would have played.")] = None,
    gif: options.Gif = None,
    force: options.Force = False,
) -> None:
    """Step through a saved game."""
    from gofish_env.cli.playback import export_gif, show_game
    from gofish_env.core.policies.loading import checked_for, load_policy
    from gofish_env.core.record import load_record

    record = load_record(file)
    rules = record.game.rules
    if viewer is not None:
        whole_number("--seat", viewer, 0, rules.num_players - 1)
    adviser = None if policy is None else checked_for(load_policy(policy, argmax=True), rules)
    check_writable([gif], force)
    if gif:
        export_gif(record, viewer, gif)
        print(f"Saved {gif}.")
    else:
        show_game(record, viewer, adviser, None)
