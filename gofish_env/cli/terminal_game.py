"""One game at the terminal, between people and policies."""

from collections.abc import Sequence

from gofish_env.cli.terminal import Quit, Terminal
from gofish_env.core.game import forfeiter
from gofish_env.go_fish.cards import PLURALS
from gofish_env.go_fish.scene import Scene
from gofish_env.go_fish.text.ask_parser import UnclearAskError, parse_ask, parse_seat
from gofish_env.go_fish.text.narration import narrate, notes, seat_lines, status
from gofish_env.play.hint import hint_for
from gofish_env.play.how_to_play import explain
from gofish_env.play.score_pad import ScorePad
from gofish_env.play.table import Table

COMMANDS = "Commands: hint, notes, table, rules, score, help, quit."


class TerminalGame:
    def __init__(
        self, table: Table, names: Sequence[str], terminal: Terminal, pad: ScorePad
    ) -> None:
        self.table, self.game = table, table.game
        self.names, self.terminal, self.pad = names, terminal, pad
        # For each person's seat, how many events they have been told of.
        self.told = {seat: 0 for seat, policy in enumerate(table.policies) if policy is None}
        self.at_screen = None if len(self.told) > 1 else min(self.told)

    def play(self) -> None:
        while not self.game.over:
            seat = self.game.current
            if seat not in self.told:
                self.table.move()
                continue
            self._hand_over_to(seat)
            self._catch_up(seat)
            self._show_seats(seat)
            self.game.ask(*self._read_ask(seat))
            if len(self.told) > 1 and (self.game.over or self.game.current != seat):
                self._catch_up(seat)
                self.terminal.read("Press Enter to hide your hand. ")
                self.terminal.clear()
                self.at_screen = None
        self._show_end()

    def _hand_over_to(self, seat: int) -> None:
        if self.at_screen != seat:
            self.terminal.read(f"{self.names[seat]}, press Enter when only you can see. ")
            self.at_screen = seat

    def _catch_up(self, seat: int) -> None:
        history = self.game.history(seat)
        self.terminal.say(narrate(event, self.names) for event in history[self.told[seat] :])
        self.told[seat] = len(history)

    def _show_seats(self, seat: int) -> None:
        self.terminal.say(["", *seat_lines(Scene.of(self.game, seat, self.names))], "cyan")

    def _show_end(self) -> None:
        if self.at_screen is None:
            public = self.game.history()[min(self.told.values()) :]
            self.terminal.say(narrate(event, self.names) for event in public)
        else:
            self._catch_up(self.at_screen)
        if (seat := forfeiter(self.game)) is not None:
            self.terminal.say(f"{self.names[seat]} made too many illegal asks, and forfeits.")
        scene = Scene.of(self.game, None, self.names)
        self.terminal.say(["", *seat_lines(scene)], "cyan")
        self.terminal.say([status(scene, self.names), ""], "bold")

    def _read_ask(self, seat: int) -> tuple[int, int]:
        legal = self.game.legal_asks()
        targets, rank_so_far = {target for target, _ in legal}, None
        while True:
            line = self.terminal.read("Your ask: ")
            if not line or self._obey(line.casefold(), seat):
                continue
            whom = None if rank_so_far is None else parse_seat(line, self.names)
            try:
                if whom is not None and rank_so_far is not None:
                    target, rank = whom, rank_so_far
                else:
                    target, rank = parse_ask(line, self.names, seat, targets)
            except UnclearAskError as error:
                self.terminal.say(str(error), "yellow")
                rank_so_far = error.rank
                continue
            if (target, rank) in legal:
                return target, rank
            self.terminal.say(self._refusal(seat, target, rank), "yellow")
            rank_so_far = None

    def _refusal(self, seat: int, target: int, rank: int) -> str:
        if not self.game.view(seat).hand[rank]:
            return f"You hold no {PLURALS[rank]}, and may ask only for a rank that you hold."
        return (
            "You cannot ask yourself." if target == seat else f"{self.names[target]} has no cards."
        )

    def _obey(self, command: str, seat: int) -> bool:
        """Carry out the line if it is a command. "q" is not one: it asks for queens."""
        if command in ("quit", "exit"):
            raise Quit
        if command == "table":
            self._show_seats(seat)
        elif command == "hint":
            self.terminal.say(hint_for(self.game).words(self.names))
        elif command == "notes":
            self.terminal.say(notes(self.game.view(seat), self.names))
        elif command == "rules":
            self.terminal.say(explain(self.game.rules))
        elif command == "score":
            self.terminal.say(self.pad.lines())
        elif command in ("help", "?"):
            other = (seat + 1) % len(self.names)
            self.terminal.say(f'Ask as in "7", "{self.names[other]}, any jacks?" or "{other} Q".')
            self.terminal.say(COMMANDS)
        else:
            return False
        return True
