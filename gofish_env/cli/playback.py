"""A finished game, shown move by move."""

import time
from pathlib import Path

from gofish_env.cli.terminal import Quit, Terminal
from gofish_env.engine.definition import playable
from gofish_env.engine.game import forfeiter
from gofish_env.engine.record import Record, positions
from gofish_env.play.review import steps
from gofish_env.policies.policy import Policy
from gofish_env.text.wording import wording
from gofish_env.text.words import distinct_names

MAX_GIF_MOVES = 2000


def export_gif(record: Record, viewer: int | None, path: Path) -> None:
    from gofish_env.text.animation import save_gif

    definition = playable(record.game.rules)
    moves = len(definition.moves_of(record.game))
    if moves > MAX_GIF_MOVES:
        raise ValueError(
            f"this game has {moves:,} {definition.moves_name}, and a GIF holds up to "
            f"{MAX_GIF_MOVES:,}; leave out --gif to see it as text"
        )
    names = distinct_names(record.players)
    games, scene = positions(record.game), wording(record.game.rules).scene
    save_gif([scene(game, viewer, names, face_up=viewer is None) for game in games], path)
    print(f"Saved {path}.")


def show_game(
    record: Record, viewer: int | None, adviser: Policy | None, delay: float | None
) -> None:
    """At a terminal, wait `delay` seconds between moves, or for Enter if that is None."""
    terminal, names = Terminal(), distinct_names(record.players)
    words = wording(record.game.rules)
    for move, (game, events, opinion) in enumerate(steps(record.game, viewer, adviser)):
        scene = words.scene(game, viewer, names, face_up=viewer is None)
        terminal.say(f"Move {move}" if move else "The deal", "bold")
        terminal.say(words.narrate(event, names) for event in events)
        terminal.say(words.seat_lines(scene), "cyan")
        if viewer is not None:
            terminal.say(f"  Heard of {line}" for line in words.notes(game.view(viewer), names))
        if adviser and opinion:
            fault = "" if opinion.is_legal else ", which is illegal"
            advice = words.move_words(opinion.choice, names)
            terminal.say(f"{adviser.name} would {advice}{fault}.", "yellow")
        if (seat := forfeiter(game)) is not None:
            terminal.say(f"{names[seat]} forfeits.")
        terminal.say([words.status(scene, names), ""])
        if terminal.interactive and game is not record.game and not _wait(terminal, delay):
            return


def _wait(terminal: Terminal, delay: float | None) -> bool:
    """Whether to go on."""
    if delay is not None:
        time.sleep(delay)
        return True
    try:
        return terminal.read("Enter for the next move, q to stop. ").casefold() not in ("q", "quit")
    except Quit:
        return False
