"""Who plays each seat of a batch of games: the caller, a compiled bot, or a batched policy."""

from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from typing import Any, Protocol

import numpy as np

from gofish_env.bots.scripted import ScriptedBot
from gofish_env.game.rules import MAX_PLAYERS
from gofish_env.game.state import Array, record_dtype
from gofish_env.game.store import GameStore
from gofish_env.policies.calling import TurnError, call_policy, needs_logs, turns_for
from gofish_env.policies.compiled import CompiledPolicy, Move
from gofish_env.policies.policy import Policy
from gofish_env.policies.turns import mishaps_of


class Kind(IntEnum):
    CALLER = 0  # whoever calls `step`
    CALLED = 1  # from Python, once a round, for all the games that wait for it
    COMPILED = 2  # its `Move` runs inside the step
    RANDOM = 3  # the step's own random ask, which is too quick to be worth a call


class Controller(Protocol):
    kind: int
    code: int  # the addresses of its `Move`
    settings: int
    seated: Array  # [place] whether it takes that place at a deal


CONTROLLER = record_dtype(
    ("kind", "i8"), ("code", "i8"), ("settings", "i8"), ("seated", "u1", (MAX_PLAYERS,))
)


def is_called(policy: Policy) -> bool:
    """Whether it plays from Python, and not inside the step."""
    return not (isinstance(policy, CompiledPolicy) and policy.move())


class Lineup:
    """`players[place]` sits that many seats to the left of each game's learner. None is the caller.

    Without `compile_bots`, a scripted bot is called like any other policy, so that each round is
    one ask.
    """

    def __init__(
        self, players: Sequence[Policy | None], num_games: int, compile_bots: bool = True
    ) -> None:
        self.members = [None, *{id(each): each for each in players if each is not None}.values()]
        self.roster: Any = np.zeros(len(self.members), CONTROLLER)
        self.memories: dict[int, Array] = {}  # by each called policy's number: [game, seat, size]
        self._moves: dict[int, Move] = {}
        for number, (member, entry) in enumerate(zip(self.members, self.roster, strict=True)):
            entry["seated"][: len(players)] = [member is each for each in players]
            if compile_bots and isinstance(member, ScriptedBot) and member.style == "random":
                entry["kind"] = Kind.RANDOM
            elif compile_bots and isinstance(member, CompiledPolicy) and (move := member.move()):
                entry["kind"], self._moves[number] = Kind.COMPILED, move
            elif member is not None:
                entry["kind"] = Kind.CALLED
                shape = num_games, len(players), member.memory_size
                self.memories[number] = np.zeros(shape, np.float32)
        self.has_caller = any(each is None for each in players)
        self.needs_logs = any(needs_logs(each) for each in players if each is not None)
        # By a count's name in `Result`, and whether it was the learner's.
        self.mishaps: Counter[tuple[str, bool]] = Counter()
        self._link()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_moves": list(self._moves)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Addresses belong to one process, and to one copy of the settings."""
        vars(self).update(state)
        self._moves = {number: state["members"][number].move() for number in state["_moves"]}
        self._link()

    def _link(self) -> None:
        for number, move in self._moves.items():
            self.roster["code"][number], self.roster["settings"][number] = move.addresses()

    def answer(self, store: GameStore) -> tuple[Array, Array]:
        """One round of moves: the rows that wait for a policy, and its actions."""
        public, rows = store.games["public"], np.arange(len(store))
        movers = np.where(public["over"], 0, store.games["controllers"][rows, public["current"]])
        actions = np.full(len(store), -1)
        for number in self.memories:
            if len(rows := np.flatnonzero(movers == number)):
                actions[rows] = self._call(number, store, rows)
        rows = np.flatnonzero(actions >= 0)
        return rows, actions[rows]

    def count(self, mishap: str, store: GameStore, row: int) -> None:
        """Put a mishap down to the seat that is to move in this row."""
        game = store.games[row]
        self.mishaps[mishap, bool(game["public"]["current"] == game["learner"])] += 1

    def _call(self, number: int, store: GameStore, rows: Array) -> Array:
        policy, memory = self.members[number], self.memories[number]
        assert policy is not None
        turns, seats = turns_for(policy, store, rows), store.games["public"]["current"][rows]
        if policy.memory_size:
            turns.memory = np.where(turns.first[:, None], turns.memory, memory[rows, seats])
        try:
            actions = call_policy(policy, turns)
        except TurnError as error:
            if error.row is not None:
                error.row, error.seat = int(rows[error.row]), int(seats[error.row])
            raise
        if policy.memory_size:
            memory[rows, seats] = turns.memory
        for mishap, row in mishaps_of(turns):
            self.count(mishap, store, rows[row])
        return actions
