"""One game at the terminal, between people and policies."""

from collections.abc import Sequence
from typing import Any

from gofish_env.cli.terminal import Quit, Terminal
from gofish_env.engine.definition import playable
from gofish_env.engine.game import forfeiter
from gofish_env.play.score_pad import ScorePad
from gofish_env.play.table import Table
from gofish_env.text.typed import UnclearMoveError
from gofish_env.text.wording import wording

COMMANDS = "Commands: hint, notes, table, rules, score, help, quit."


class TerminalGame:
    def __init__(
        self, table: Table, names: Sequence[str], terminal: Terminal, pad: ScorePad
    ) -> None:
        self.table = table
        self.game: Any = table.game
        self.definition, self.words = playable(self.game.rules), wording(self.game.rules)
        self.names, self.terminal, self.pad = names, terminal, pad
        # For each person's seat, how many events they have been told of.
        self.events_told = {seat: 0 for seat, policy in enumerate(table.policies) if policy is None}
        self.at_screen = None if len(self.events_told) > 1 else min(self.events_told)

    def play(self) -> None:
        while not self.game.over:
            seat = self.game.current
            if seat not in self.events_told:
                self.table.move()
                continue
            if self.at_screen != seat:
                self.terminal.read(f"{self.names[seat]}, press Enter when only you can see. ")
                self.at_screen = seat
            self._catch_up(seat)
            self._show_seats(seat)
            move = self._read_move(seat)
            if move:
                self.definition.play_move(self.game, move)
            keeps_screen = move and self.words.scene(self.game, seat).mover == seat
            if len(self.events_told) > 1 and not keeps_screen:
                self._catch_up(seat)
                self.terminal.read("Press Enter to hide your hand. ")
                self.terminal.clear()
                self.at_screen = None
        self._show_end()

    def _catch_up(self, seat: int) -> None:
        history = self.game.history(seat)
        self._tell(history[self.events_told[seat] :])
        self.events_told[seat] = len(history)

    def _tell(self, events: list[Any]) -> None:
        self.terminal.say(self.words.narrate(event, self.names) for event in events)

    def _show_seats(self, seat: int | None) -> None:
        scene = self.words.scene(self.game, seat, self.names)
        self.terminal.say(["", *self.words.seat_lines(scene)], "cyan")
        if self.game.over:
            self.terminal.say([self.words.status(scene, self.names), ""], "bold")

    def _show_end(self) -> None:
        if self.at_screen is None:
            self._tell(self.game.history()[min(self.events_told.values()) :])
        else:
            self._catch_up(self.at_screen)
        if (seat := forfeiter(self.game)) is not None:
            self.terminal.say(f"{self.names[seat]} made too many illegal asks, and forfeits.")
        self._show_seats(None)

    def _read_move(self, seat: int) -> Any:
        """The move, or None if another person takes the screen to claim out of turn."""
        so_far = None
        while True:
            line = self.terminal.read(self.words.question(self.game))
            if (other := self._interrupters(seat).get(line.casefold())) is not None:
                self.game.offer(other)
                return None
            if line and not self._run_command(line.casefold(), seat):
                try:
                    return self.words.typed_move(line, self.game, self.names, so_far)
                except UnclearMoveError as error:
                    dropped = "That move is dropped. " * bool(so_far and not error.so_far)
                    self.terminal.say(f"{dropped}{error}", "yellow")
                    so_far = error.so_far

    def _interrupters(self, seat: int) -> dict[str, int]:
        """The other people who may claim out of turn, by the command that lets each do so."""
        others = set(self.events_told) - {seat, self.words.scene(self.game, seat).mover}
        return {
            f"let {self.names[other]} claim".casefold(): other
            for other in sorted(others)
            if self.definition.may_move(self.game, other)
        }

    def _run_command(self, command: str, seat: int) -> bool:
        """Carry out the line if it is a command. "q" is not one: it asks for queens."""
        if command in ("quit", "exit"):
            raise Quit
        if command == "table":
            self._show_seats(seat)
        elif command == "hint":
            self.terminal.say(self.words.hint(self.game, self.names))
        elif command == "notes":
            self.terminal.say(self.words.notes(self.game.view(seat), self.names))
        elif command == "rules":
            self.terminal.say(self.words.explain(self.game.rules))
        elif command == "score":
            self.terminal.say(self.pad.lines())
        elif command in ("help", "?"):
            self.terminal.say([self.words.how_to_type(self.names, seat), COMMANDS])
            self.terminal.say(f"Or: {command}." for command in self._interrupters(seat))
        else:
            return False
        return True
