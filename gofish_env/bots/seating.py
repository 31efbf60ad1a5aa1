"""Who sits where in a batch of games, and how each gets its turn."""

from collections.abc import Sequence

import numpy as np

from gofish_env.bots.ladder import ScriptedBot
from gofish_env.bots.policy import Policy, TurnError, Turns, consult
from gofish_env.bots.scratch import ScratchRecord
from gofish_env.bots.scripted import Style, scripted_action
from gofish_env.game.compiling import compiled, compiled_apart
from gofish_env.game.episode import attempt
from gofish_env.game.game import Game
from gofish_env.game.rules import Rules
from gofish_env.game.state import Array, GameRecord, left_of

NO_ACTION = -1
_SCRIPT = np.dtype([("style", "i8"), ("recall", "f8")], align=True)


class Seating:
    """`lineup[k]` plays k seats to the left of each game's learner; None is the caller's seat."""

    def __init__(self, rules: Rules, lineup: Sequence[Policy | None], num_games: int) -> None:
        self.rules = rules
        self.scripts = np.zeros(rules.num_players, _SCRIPT)
        self.callers: list[Policy] = []  # the distinct policies that have to be called from Python
        self.caller_at = np.full(rules.num_players, -1)
        for place, policy in enumerate(lineup):
            if isinstance(policy, ScriptedBot):
                self.scripts[place] = policy.style, policy.recall
            elif policy is not None:
                if not any(policy is caller for caller in self.callers):
                    self.callers.append(policy)
                self.caller_at[place] = [policy is caller for caller in self.callers].index(True)
        self.needs_logs = any(policy._reads_history for policy in self.callers)
        self.memories = [
            np.zeros((num_games, rules.num_players, policy.memory_size), np.float32)
            for policy in self.callers
        ]
        self.illegal = np.zeros(rules.num_players, int)  # by place
        self.unreadable = np.zeros(rules.num_players, int)

    def answer(self, games: Array, logs: Array) -> tuple[Array, Array]:
        """One round of moves: the rows that wait for a policy, and its actions. One call each."""
        places = self.places_to_move(games)
        waiting_for = np.where(games["table"]["over"], -1, self.caller_at[places])
        actions = np.zeros(len(games), np.int64)
        for number, (policy, memory) in enumerate(zip(self.callers, self.memories, strict=True)):
            rows = np.flatnonzero(waiting_for == number)
            if len(rows):
                actions[rows] = self._ask(policy, memory, games, logs, rows, places[rows])
        rows = np.flatnonzero(waiting_for >= 0)
        return rows, actions[rows]

    def places_to_move(self, games: Array) -> Array:
        return np.asarray((games["table"]["current"] - games["learner"]) % self.rules.num_players)

    def _ask(
        self, policy: Policy, memory: Array, games: Array, logs: Array, rows: Array, places: Array
    ) -> Array:
        turns = turns_for(self.rules, policy, games, logs, rows)
        if policy.memory_size:
            turns.memory = np.where(turns.first[:, None], turns.memory, memory[rows, places])
        try:
            actions = consult(policy, turns)
        except TurnError as error:
            if error.row is not None:
                error.row = int(rows[error.row])
            raise
        if policy.memory_size:
            memory[rows, places] = turns.memory
        if policy._reads_history:
            np.add.at(self.illegal, places, turns._illegal)
            np.add.at(self.unreadable, places, turns._unreadable)
        return actions


def turns_for(rules: Rules, policy: Policy, games: Array, logs: Array, rows: Array) -> Turns:
    turns = Turns(rules, policy, games, rows)
    if policy._reads_history:
        windows = (Game._over(rules, games[row : row + 1], logs[row : row + 1]) for row in rows)
        turns._histories = [game.history(game.current) for game in windows]
    return turns


@compiled
def place_to_move(game: GameRecord) -> int:
    return left_of(game.table, game.table.current, game.table.rules.num_players - game.learner)


@compiled_apart
def play_on(
    game: GameRecord, action: int, patience: int, scripts: Array, log: Array, scratch: ScratchRecord
) -> bool:
    """Play the action, if any, then the scripted bots that follow. False if it was refused."""
    table = game.table
    while not table.over:
        if action == NO_ACTION:
            script = scripts[place_to_move(game)]
            if script.style == Style.NOT_SCRIPTED:
                break
            hand, luck = game.hands[table.current], game.luck[table.current :]
            action = scripted_action(script.style, script.recall, table, hand, luck, scratch)
        if not attempt(game, action, patience, log):
            return False
        action = NO_ACTION
    return True
