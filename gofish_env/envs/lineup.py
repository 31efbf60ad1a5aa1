"""Who sits where in a batch of games, and how each gets its turn."""

from collections.abc import Sequence

import numpy as np

from gofish_env.bots.ladder import ScriptedBot
from gofish_env.bots.scripted import Style, scripted_action
from gofish_env.bots.workspace import Workspace
from gofish_env.game.compiling import compiled, compiled_apart
from gofish_env.game.episode import attempt
from gofish_env.game.game import Game
from gofish_env.game.rules import Rules
from gofish_env.game.state import Array, GameRecord, left_of
from gofish_env.policies.policy import Policy, TurnError, Turns, call_policy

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
        waiting_for = np.where(games["public"]["over"], -1, self.caller_at[places])
        actions = np.zeros(len(games), np.int64)
        for number, (policy, memory) in enumerate(zip(self.callers, self.memories, strict=True)):
            rows = np.flatnonzero(waiting_for == number)
            if len(rows):
                actions[rows] = self._ask(policy, memory, games, logs, rows, places[rows])
        rows = np.flatnonzero(waiting_for >= 0)
        return rows, actions[rows]

    def places_to_move(self, games: Array) -> Array:
        return np.asarray((games["public"]["current"] - games["learner"]) % self.rules.num_players)

    def _ask(
        self, policy: Policy, memory: Array, games: Array, logs: Array, rows: Array, places: Array
    ) -> Array:
        turns = turns_for(self.rules, policy, games, logs, rows)
        if policy.memory_size:
            turns.memory = np.where(turns.first[:, None], turns.memory, memory[rows, places])
        try:
            actions = call_policy(policy, turns)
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
    return left_of(game.public, game.public.current, game.public.rules.num_players - game.learner)


@compiled_apart
def play_on(
    game: GameRecord, action: int, patience: int, scripts: Array, log: Array, workspace: Workspace
) -> bool:
    """Play the action, if any, then the scripted bots that follow. False if it was refused."""
    public = game.public
    while not public.over:
        if action == NO_ACTION:
            script = scripts[place_to_move(game)]
            if script.style == Style.NOT_SCRIPTED:
                break
            hand, policy_rng = game.hands[public.current], game.policy_rng[public.current :]
            action = scripted_action(
                script.style, script.recall, public, hand, policy_rng, workspace
            )
        if not attempt(game, action, patience, log):
            return False
        action = NO_ACTION
    return True
