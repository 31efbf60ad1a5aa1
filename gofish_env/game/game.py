"""One game, played ask by ask from Python."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from gofish_env.checks import brief, seed_or_entropy, whole_number
from gofish_env.errors import IllegalAskError
from gofish_env.game.actions import to_action, to_ask, write_mask
from gofish_env.game.cards import PLURALS, stack_deck
from gofish_env.game.compiling import kernel
from gofish_env.game.episode import MAX_REFUSALS, attempt, seed_games, start_game, win_share
from gofish_env.game.events import FROM_THE_POND, Event, events_since
from gofish_env.game.log import actions_so_far, blank_logs
from gofish_env.game.resample import resample_deck
from gofish_env.game.rules import Rules, resolve_rules
from gofish_env.game.state import Array, PublicRecord, blank_games, clone
from gofish_env.game.view import View


class Game:
    """A game of Go Fish with every card on show. Give a policy `view(seat)`, never the game."""

    def __init__(
        self,
        rules: Rules | str = "standard",
        seed: int | None = None,
        deck: Sequence[int] | Array | None = None,
    ) -> None:
        self._rules = resolve_rules(rules)
        self._games = blank_games(self._rules, 1)
        self._logs = blank_logs(self._rules, 1)
        seed_games(self._games, np.array([seed_or_entropy(seed)], np.uint64))
        if deck is not None:
            stack_deck(self._games, deck, self._rules)
        _start(self._games)

    @classmethod
    def _over(cls, rules: Rules, games: Array, logs: Array) -> Self:
        """A window on a batch of one that someone else plays."""
        game = cls.__new__(cls)
        game._rules, game._games, game._logs = rules, games, logs
        return game

    @classmethod
    def _replayed(cls, rules: Rules, deck: Sequence[int], actions: Iterable[int]) -> Self:
        game = cls(rules, seed=0, deck=deck)
        for action in actions:
            _play(game._games, game._logs, action)
        return game

    @property
    def _public(self) -> PublicRecord:
        return self._games["public"][0]

    @property
    def _actions(self) -> list[int]:
        return actions_so_far(self._logs[0], self._games[0])

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def current(self) -> int:
        return int(self._public["current"])

    @property
    def over(self) -> bool:
        """Whether play has stopped, at the game's end or because it was cut off."""
        return bool(self._public["over"])

    @property
    def truncated(self) -> bool:
        return bool(self._public["truncated"])

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats that share the win: none while play goes on, or if it was cut off."""
        if not self.over or self.truncated:
            return ()
        return tuple(seat for seat in range(self.rules.num_players) if _share(self._games, seat))

    @property
    def hands(self) -> Array:
        """[seat, rank] counts."""
        return self._games["hands"][0, : self.rules.num_players, : self.rules.num_ranks].astype(int)

    @property
    def books(self) -> Array:
        return np.array(self._public["books"][: self.rules.num_players], int)

    @property
    def pond_size(self) -> int:
        return int(self._public["pond_size"])

    @property
    def deck(self) -> list[int]:
        """The whole deck as it lay before the deal."""
        return [int(card) for card in self._games["deck"][0, : self.rules.deck_size]]

    def legal_asks(self) -> list[tuple[int, int]]:
        """Each (target seat, rank) that the mover may ask, in the order of their actions."""
        mover = self.current
        return [to_ask(self.rules, mover, action) for action in self._legal_actions()]

    def ask(self, target: int, rank: int) -> list[Event]:
        """Play one ask for the mover, and return the events that the whole table heard."""
        try:
            target = whole_number("the target seat", target, 0, self.rules.num_players - 1)
            rank = whole_number("the rank", rank, 0, self.rules.num_ranks - 1)
        except ValueError as error:
            raise IllegalAskError(str(error)) from None
        if (target, rank) not in self.legal_asks():
            raise IllegalAskError(self._objection(target, rank))
        return self._act(to_action(self.rules, self.current, target, rank))

    def view(self, seat: int) -> View:
        seat = self._checked_seat(seat)
        return View.of(self.rules, self._public, self._games["hands"][0, seat], seat)

    def history(self, seat: int | None = None) -> list[Event]:
        """Every event since the deal: the public ones, with `seat`'s own draws filled in."""
        seat = None if seat is None else self._checked_seat(seat)
        rerun = Game(self.rules, seed=0, deck=self.deck)
        events = events_since(rerun._public, 0)
        for action in self._actions:
            events += rerun._act(action)
        draws = [place for place, event in enumerate(events) if event.kind in FROM_THE_POND]
        for place, rank in zip(draws, self.deck[self.rules.cards_dealt :], strict=False):
            if events[place].seat == seat:
                events[place] = replace(events[place], rank=rank)
        return events

    def copy(self) -> Self:
        return self._over(self.rules, clone(self._games), self._logs.copy())

    __copy__ = copy

    def resample(self, seat: int, seed: int | None = None) -> Self:
        """This game with the cards that `seat` has not seen dealt afresh.

        The result has the same history and view for that seat, and depends on nothing else.
        """
        seat, seed = self._checked_seat(seat), seed_or_entropy(seed)
        dealt = self.deck[seat : self.rules.cards_dealt : self.rules.num_players]
        deck = resample_deck(self.rules, seat, dealt, self.history(seat), seed)
        world = self._replayed(self.rules, deck, self._actions)
        world._games["forfeiter"] = self._games["forfeiter"]
        world._public["over"] = self.over
        return world

    def __repr__(self) -> str:
        status = "over" if self.over else f"seat {self.current} to move"
        return f"<Game: {status}, books {self.books.tolist()}, pond {self.pond_size}>"

    def _act(self, action: int) -> list[Event]:
        public = self._public
        first = int(public["num_events"])
        _play(self._games, self._logs, action)
        return events_since(public, first)

    def _legal_actions(self) -> list[int]:
        mask = np.empty(self.rules.num_actions, np.int8)
        _write_movers_mask(self._games, mask)
        actions: list[int] = mask.nonzero()[0].tolist()
        return actions

    def _checked_seat(self, seat: int) -> int:
        return whole_number("seat", seat, 0, self.rules.num_players - 1)

    def _objection(self, target: int, rank: int) -> str:
        """Why an ask that is not among the legal ones is refused."""
        if self.over:
            return "the game is over"
        if target == self.current:
            return f"seat {target} cannot ask itself"
        if not self.hands[self.current, rank]:
            return f"seat {self.current} holds no {PLURALS[rank]} (rank {rank}) to ask with"
        return f"seat {target} has no cards, so it cannot be asked"


def checked_game(game: object) -> Game:
    if not isinstance(game, Game):
        raise ValueError(f"expected a Game, such as env.unwrapped.game, not {brief(game)}")
    return game


@kernel
def _start(games: Array) -> None:
    start_game(games[0])


@kernel
def _play(games: Array, logs: Array, action: int) -> None:
    attempt(games[0], action, MAX_REFUSALS, logs[0])


@kernel
def _write_movers_mask(games: Array, mask: Array) -> None:
    public = games[0].public
    write_mask(public, games[0].hands[public.current], public.current, mask)


@kernel
def _share(games: Array, seat: int) -> float:
    return win_share(games[0], seat)
