"""Who plays each seat of a batch of games: the caller, a compiled bot, or a batched policy."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import count
from typing import Any, TypeAlias

import numpy as np

from gofish_env.engine.definition import definition
from gofish_env.engine.roster import CONTROLLER, Kind
from gofish_env.engine.rules import BaseRules
from gofish_env.engine.state import Offers
from gofish_env.engine.store import GameStore
from gofish_env.jit.records import Array
from gofish_env.policies.calling import TurnError, needs_logs
from gofish_env.policies.compiled import CompiledPolicy, Move
from gofish_env.policies.player import Player
from gofish_env.policies.policy import Policy
from gofish_env.policies.pool import mix_of
from gofish_env.policies.seats import seated_apart
from gofish_env.policies.turns import counts_of

# None is the caller. A list is a mix, with each member's weight, that may have the caller in it.
Occupant: TypeAlias = Policy | list[tuple[Policy | None, float]] | None
_CALLER = 0  # its number in the roster
_NO_MOVE = -1  # in place of an action


def is_called(policy: Policy) -> bool:
    """Whether it ever plays from Python, and not inside the step."""
    return not all(isinstance(member, CompiledPolicy) for member, _ in mix_of(policy).values())


def offers_to(policy: Policy | None) -> Offers:
    return Offers.EVERY_MOVE if policy and policy.always_offered else Offers.WHEN_USEFUL


class Lineup:
    """`players[place]` sits that many seats to the left of each game's learner. None is the caller.

    The members of a `Pool` join the roster, and one is drawn at each deal.
    """

    def __init__(
        self,
        rules: BaseRules,
        num_games: int,
        players: Sequence[Occupant],
        *,
        on_illegal: str = "refuse",
    ) -> None:
        self.rules, self.on_illegal = rules, on_illegal
        self.num_games = num_games
        self._names = str([each.name for each in players if isinstance(each, Policy)])
        self.has_caller = any(each is None for each in players)
        # These three are by a member's number in the roster.
        self.members: dict[int, Policy | None] = {_CALLER: None}
        self._players: dict[int, Player] = {}  # for those that are called from Python
        self._moves: dict[int, Move] = {}
        # By a count's name in `Result`, and whether it was of the learner's team.
        self.counts: Counter[tuple[str, bool]] = Counter()
        self.running: Policy | None = None  # the one that is being called, or that failed
        self.seat(players)

    def seat(self, players: Sequence[Occupant], in_play: Collection[int] = ()) -> None:
        """Seat these players from each game's next deal. Members `in_play` finish their games."""
        mixes = [mix_of(each) for each in seated_apart(players, self.rules)]  # by place
        wanted = {id(member): member for mix in mixes for member, _ in mix.values()}
        self._dismiss_all_but(wanted, in_play)
        numbers = self._enrol(wanted.values())
        chances = np.zeros((max(self.members) + 1, len(players)))  # [member's number, place]
        for place, mix in enumerate(mixes):
            for member, chance in mix.values():
                chances[numbers[id(member)], place] = chance
        totals = chances.cumsum(axis=0)
        self.roster: Any = np.zeros(len(chances), CONTROLLER)
        self.roster["seated"][:, : len(players)] = totals / totals[-1]
        self.needs_logs = self.reads_logs(players)
        self._link()

    def _dismiss_all_but(self, wanted_ids: Collection[int], in_play: Collection[int]) -> None:
        for number, member in list(self.members.items()):
            if number != _CALLER and number not in in_play and id(member) not in wanted_ids:
                del self.members[number]
                self._players.pop(number, None)
                self._moves.pop(number, None)

    def _enrol(self, policies: Iterable[Policy | None]) -> dict[int, int]:
        """Give each new policy the lowest free number. Returns every member's, by its id."""
        numbers = {id(member): number for number, member in self.members.items()}
        vacant = (number for number in count() if number not in self.members)
        for policy in policies:
            if id(policy) not in numbers:
                numbers[id(policy)] = number = next(vacant)
                self.members[number] = policy
        return numbers

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_moves": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Addresses belong to one process, and to one copy of the settings."""
        vars(self).update(state)
        self._link()

    @property
    def memories(self) -> Collection[Array]:
        return [player.memory for player in self._players.values()]

    def reads_logs(self, players: Sequence[Occupant]) -> bool:
        members = (member for player in players for member, _ in mix_of(player).values())
        return any(needs_logs(member) for member in members if member is not None)

    def stuck(self) -> TurnError:
        if not self.networks():
            bots = (member for number, member in self.members.items() if number in self._moves)
            names = " or ".join(repr(bot.name) for bot in bots if bot)
            return TurnError(f"bot {names} chose an illegal move, or none")
        names = " or ".join(repr(each.name) for each in self.networks())
        return TurnError(f"policy {names} has logits that are not finite numbers")

    def networks(self) -> list[Policy]:
        return [
            each for each in self.members.values() if each is not None and each.action_selection
        ]

    def _link(self) -> None:
        """Give each new member its move or its memory, and write into the roster how each plays."""
        for number, member in self.members.items():
            entry = self.roster[number]
            entry["offers"] = offers_to(member)
            if isinstance(member, CompiledPolicy):
                move = self._moves[number] = self._moves.get(number) or member.move(self.rules)
                entry["kind"] = Kind.COMPILED if move.kernel else Kind.RANDOM
                if move.kernel:
                    entry["code"], entry["settings"] = move.addresses(definition(self.rules).record)
            elif member is not None:
                entry["kind"] = Kind.CALLED
                if number not in self._players:
                    self._players[number] = Player(
                        member, self.rules, self.num_games, self.on_illegal, self._names
                    )

    def answer(self, store: GameStore) -> tuple[Array, Array]:
        """One round of moves: the rows that wait for a policy, and its actions."""
        public, rows = store.games["public"], np.arange(len(store))
        movers = np.where(
            public["over"], _CALLER, store.games["controllers"][rows, public["current"]]
        )
        actions = np.full(len(store), _NO_MOVE)
        for number in self._players:
            if len(rows := np.flatnonzero(movers == number)):
                actions[rows] = self._call(number, store, rows)
        rows = np.flatnonzero(actions != _NO_MOVE)
        return rows, actions[rows]

    def count(self, name: str, store: GameStore, row: int) -> None:
        """Add one to a count of the seat that is to move in this row."""
        game = store.games[row]
        place = int(game["public"]["current"]) - int(game["learner"])
        self.counts[name, place % self.rules.num_teams == 0] += 1

    def _call(self, number: int, store: GameStore, rows: Array) -> Array:
        player, seats = self._players[number], store.games["public"]["current"][rows]
        turns, self.running = player.turns(store, rows), player.policy
        try:
            actions = player.act(turns, rows)
        except TurnError as error:
            if error.row is not None:
                error.row, error.seat = int(rows[error.row]), int(seats[error.row])
            raise
        self.running = None
        for name, row in counts_of(turns):
            self.count(name, store, rows[row])
            if name == "forfeits":  # as a contest's entry does when it fails
                actions[row], game = _NO_MOVE, store.games[rows[row]]
                game["forfeiter"], game["public"]["over"] = seats[row], True
        return actions
