"""A finished game, shown ask by ask."""

import time
from pathlib import Path

from gofish_env.cli.terminal import Quit, Terminal
from gofish_env.core.game import forfeiter
from gofish_env.core.policies.policy import Policy
from gofish_env.core.record import Record, positions
from gofish_env.go_fish.cards import PLURALS
from gofish_env.go_fish.scene import Scene
from gofish_env.go_fish.text.narration import narrate, notes, seat_lines, status
from gofish_env.play.review import steps
from gofish_env.play.seat_names import distinct_names

MAX_GIF_ASKS = 2000


def export_gif(record: Record, viewer: int | None, path: Path) -> None:
    from gofish_env.core.display.animation import save_gif

    asks = sum(event.kind == "ask" for event in record.game.history())
    if asks > MAX_GIF_ASKS:
        raise ValueError(
            f"this game has {asks:,} asks, and a GIF holds up to {MAX_GIF_ASKS:,}; "
            "leave out --gif to see it as text"
        )
    names = distinct_names(record.players)
    games = positions(record.game)
    save_gif([Scene.of(game, viewer, names, face_up=viewer is None) for game in games], path)


def show_game(
    record: Record, viewer: int | None, adviser: Policy | None, delay: float | None
) -> None:
    """At a terminal, wait `delay` seconds between asks, or for Enter if that is None."""
    terminal, names = Terminal(), distinct_names(record.players)
    for move, (game, events, opinion) in enumerate(steps(record.game, viewer, adviser)):
        scene = Scene.of(game, viewer, names, face_up=viewer is None)
        terminal.say(f"Move {move}" if move else "The deal", "bold")
        terminal.say(narrate(event, names) for event in events)
        terminal.say(seat_lines(scene), "cyan")
        if viewer is not None:
            terminal.say(f"  Heard of {line}" for line in notes(game.view(viewer), names))
        if adviser and opinion:
            target, rank = opinion.choice
            fault = "" if opinion.choice in game.legal_asks() else ", which is illegal"
            words = f"{names[target]} for {PLURALS[rank]}{fault}"
            terminal.say(f"{adviser.name} would ask {words}.", "yellow")
        if (seat := forfeiter(game)) is not None:
            terminal.say(f"{names[seat]} made too many illegal asks, and forfeits.")
        terminal.say([status(scene, names), ""])
        if terminal.interactive and game is not record.game and not _wait(terminal, delay):
            return


def _wait(terminal: Terminal, delay: float | None) -> bool:
    """Whether to go on."""
    if delay is not None:
        time.sleep(delay)
        return True
    try:
        return terminal.read("Enter for the next ask, q to stop. ").casefold() not in ("q", "quit")
    except Quit:
        return False
