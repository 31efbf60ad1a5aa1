"""A package as a policy: its program is asked for each move, and is never answered for."""

import copy
import os
import threading
from pathlib import Path
from typing import Any, NoReturn

import msgspec
import numpy as np

from gofish_env.engine.game import as_game
from gofish_env.engine.rules import describe_rules, resolve_rules
from gofish_env.errors import PolicyError
from gofish_env.fishlab import messages
from gofish_env.fishlab.deck import USUAL_DECK, USUAL_SET_NAMES, card_number
from gofish_env.fishlab.messages import Ask, Declare, Decline, Pass, Ready, State
from gofish_env.fishlab.states import SEATS, Move, codes_of, state_of
from gofish_env.literature.actions import to_action
from gofish_env.literature.game import objection
from gofish_env.literature.moves import actions_of
from gofish_env.literature.rules import SET_SIZE
from gofish_env.literature.view import View
from gofish_env.policies.calling import TurnError
from gofish_env.policies.package import PROTOCOL, Package
from gofish_env.policies.policy import Policy
from gofish_env.policies.process import Process, ProcessError
from gofish_env.policies.turns import Turns, games_seen

_STARTING_REQUESTS = 3  # `hello`, `new_game`, and a first decision, for which it may load a model


class PackagePolicy(Policy):
    """Each seat has a copy, and each copy starts a process of its own at its first turn."""

    only_game, training_rules = "literature", resolve_rules("club")
    remembers_games = True  # Nothing stops a program from keeping notes.

    def __init__(self, path: Path, name: str) -> None:
        self.name, self.package = name, Package(path)
        vars(self).update(_policy_attributes(self.package))
        self._processes: dict[int, BotProcess] = {}  # by our process ID, which a fork changes

    def for_rules(self, rules: Any) -> Policy:
        if rules != resolve_rules(f"club,max_asks={rules.max_asks}"):
            raise PolicyError(
                f"{self.name} is a package, whose protocol cannot express {describe_rules(rules)}; "
                'play it with rules="club" or --rules club, in which only max_asks may be changed'
            )
        fitted = copy.copy(self)
        fitted.training_rules = rules
        return fitted

    def act(self, turns: Turns) -> list[int]:
        actions: list[int] = []
        process = self._processes.pop(os.getpid(), None)  # After any failure, a new one is started.
        try:
            if process is None:
                process = BotProcess(self.package)
                process.load()
            for row in range(len(turns)):
                actions.append(process.action(turns, row))
        except ProcessError as error:
            report = f"package {self.name!r} failed. {error}\n{error.printed}"
            raise TurnError(report.strip(), len(actions)) from None
        self._processes[os.getpid()] = process
        return actions

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_processes": {}}


def _policy_attributes(package: Package) -> dict[str, Any]:
    return {
        "reads_history": True,
        "memory_size": SET_SIZE,  # the holders of a claim, which our engine takes one at a time
        "always_offered": package.manifest.poll_off_turn,
    }


class BotProcess(Process):
    """One seat's program. The limits on time are the manifest's, unless others are given."""

    def __init__(
        self,
        package: Package,
        move_seconds: float | None = None,
        start_seconds: float | None = None,
        memory_mb: int | None = None,
        stopped: threading.Event | None = None,
    ) -> None:
        super().__init__(package.command, package.folder, package.variables, memory_mb, stopped)
        self.package = package
        self.attributes = _policy_attributes(package)
        self._move_seconds = move_seconds or package.manifest.timeout_ms / 1000
        self._start_seconds = start_seconds or self._move_seconds
        self._request, self._reply = b"", b""  # the latest, for a report
        self._game: messages.NewGame | None = None  # what the program was last told of
        self._history: list[messages.PastEvent] = []

    @property
    def is_starting(self) -> bool:
        return self.requests <= _STARTING_REQUESTS

    def load(self) -> None:
        hello = messages.Hello(
            protocol=PROTOCOL,
            engine="gofish_env",
            timeout_ms=round(1000 * self._move_seconds),
            cards=USUAL_DECK.codes,
            sets=USUAL_SET_NAMES,
        )
        self._send(hello, Ready)

    def action(self, turns: Turns, row: int) -> int:
        view: View = turns.views[row]
        if view.claiming is not None:
            holder = int(turns.memory[row, view.named.index(None)])
            return to_action(view.rules, view.seat, "name", holder)
        if view.offer is not None and not self.package.manifest.poll_off_turn:
            return actions_of(view, ("decline",))[0]
        state = state_of(view, turns.histories[row])
        dealt_to = games_seen(turns).games["dealt_to"][row]
        self._announce_game(state, codes_of((dealt_to == view.seat).tolist()))
        move = self._move(state, view)
        action = actions_of(view, move)[0]
        if move[0] == "claim":
            turns.memory[row] = move[2]
        elif move[0] == "ask":
            is_teammate = move[1] % 2 == view.seat % 2  # No action stands for asking one.
            if is_teammate or not turns.action_mask[row, action]:
                game = as_game(games_seen(turns).take(np.array([row])))
                self._fail("illegal move", f"That is not allowed: {objection(game, *move)}.")
        return action

    def _announce_game(self, state: State, dealt: list[str]) -> None:
        """Games are played side by side, so one is announced each time that it is returned to."""
        game = messages.NewGame(state.seat, state.deck_sets, dealt, state.rules)
        if game != self._game or state.history[: len(self._history)] != self._history:
            self._send(game, Ready)
        self._game, self._history = game, state.history

    def _move(self, state: State, view: View) -> Move:
        reply = self._send(messages.PollRequest(state), Declare | Decline)
        if isinstance(reply, Declare):
            return self._claim(reply, view)
        if view.offer is not None:
            return ("decline",)
        to_left = [(state.seat + step) % SEATS for step in range(1, SEATS)]
        opponents = [seat for seat in to_left[0::2] if state.hand_counts[seat]]
        teammates = sorted(seat for seat in to_left[1::2] if state.hand_counts[seat])
        if not opponents:
            return self._forced_claim(state, view)
        if state.hand:
            reply = self._send(messages.AskRequest(state), Ask)
            return "ask", reply.target, card_number(reply.card)
        if not teammates:  # The protocol has no such move, as the whole other team then claims.
            return "hand_over", opponents[0]
        reply = self._send(messages.PassRequest(teammates, state), Pass)
        if reply.to not in teammates:
            self._fail("illegal move", "It passed to a seat that is not among the candidates.")
        return "hand_over", reply.to

    def _forced_claim(self, state: State, view: View) -> Move:
        """The set that it is surest of. If it will claim none, it must claim the first."""

        def declaration(set_: int, is_last_resort: bool) -> Declare | None:
            request = messages.ForcedRequest(set_, 0.0, is_last_resort, state)
            reply = self._send(request, Declare | Decline)
            if not isinstance(reply, Declare) or reply.set != set_:
                return None
            self._claim(reply, view)  # A fault is reported now, with its own request.
            return reply

        sets = [set_ for set_, is_active in enumerate(state.set_active) if is_active]
        willing = [reply for set_ in sets if (reply := declaration(set_, False))]
        best = max(willing, key=lambda reply: reply.confidence, default=None)
        if not (best := best or declaration(sets[0], True)):
            self._fail("illegal move", "It must declare that set as a last resort.")
        return self._claim(best, view)

    def _claim(self, reply: Declare, view: View) -> Move:
        set_ = USUAL_DECK.our_set(reply.set)
        holders = USUAL_DECK.our_holders(reply.set, reply.owner)
        held = view.hand.reshape(-1, SET_SIZE)[set_]
        if not view.in_play[set_]:
            self._fail("illegal move", "It declared a set that is out of play.")
        if any(seat % 2 != view.seat % 2 for seat in holders):
            self._fail("illegal move", "It named a seat of the other team.")
        if any(seat != view.seat for seat, own in zip(holders, held, strict=True) if own):
            self._fail("illegal move", "It named a teammate for a card in its own hand.")
        return "claim", set_, holders

    def _send(self, request: messages.Request, expected: Any) -> Any:
        self._request, self._reply = msgspec.json.encode(request), b""
        seconds = self._start_seconds if self.requests < _STARTING_REQUESTS else self._move_seconds
        try:
            self._reply = self.ask(self._request + b"\n", seconds)
        except ProcessError as error:
            self._fail(error.cause, str(error), error.printed)
        try:
            reply = msgspec.json.decode(self._reply, type=dict)
            if isinstance(reply.get("error"), str):
                self._fail("crash", "It reported an error.")
            return msgspec.convert(reply, expected)
        except (ValueError, msgspec.MsgspecError) as error:
            self._fail("illegal move", f"Its reply is not what the protocol asks for: {error}.")

    def _fail(self, cause: str, reason: str, printed: str = "") -> NoReturn:
        self.close()
        if self.requests == 1 and (requirements := self.package.manifest.python.requirements):
            reason += (
                f" It needs what its {requirements} lists, which is never installed for you: "
                "install that beside gofish_env, or in a .venv in the package's folder."
            )
        reply = self._reply.decode(errors="replace").strip() or "none"
        message = f"{reason}\nRequest: {self._request.decode()}\nReply: {reply}"
        raise ProcessError(cause, message, printed + self.printed())
