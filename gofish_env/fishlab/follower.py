"""A policy in one seat of a game that is played elsewhere, of which it is told hand and events."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from zlib import crc32

import numpy as np

from gofish_env.engine.game import play_action, store_of
from gofish_env.errors import IllegalAskError
from gofish_env.fishlab.states import Move
from gofish_env.literature.actions import to_action
from gofish_env.literature.events import Event
from gofish_env.literature.game import Game
from gofish_env.literature.moves import move_of, next_move, play_move
from gofish_env.literature.rebuilding import rebuild
from gofish_env.literature.rules import SET_SIZE, Rules
from gofish_env.policies.player import Player
from gofish_env.policies.policy import Policy
from gofish_env.policies.seats import keeps_state

_DECLINE: Move = ("decline",)
_ONE_SET = 2**SET_SIZE - 1  # its cards, as bits


class Follower:
    """Its move depends on the position alone. What it keeps between calls only saves time.

    `dealt` is the seat's first hand, or empty. Only a policy with a memory has a use for it: after
    a wrong claim, the hand and the events no longer show which of that set's cards the seat had.
    """

    def __init__(self, policy: Policy, rules: Rules, seat: int, dealt: Sequence[int]) -> None:
        self.policy, self.rules, self.seat, self.dealt = policy, rules, seat, dealt
        self._decided: tuple[list[Event], set[int], Move] | None = None  # the latest decision
        self._rebuilt: tuple[list[Event], Game] | None = None

    def move_after(self, events: list[Event], hand: Collection[int]) -> Move:
        """Asking twice, as a poll and an `ask` do, is one decision."""
        if self._decided and self._decided[:2] == (events, set(hand)):
            return self._decided[2]
        self._game = game = self._position(events, hand)
        earlier, self._decided = self._decided, None  # If the policy fails, it starts afresh.
        if earlier and len(earlier[0]) < len(events) and _starts_with(events, earlier[0]):
            first_missed = len(earlier[0]) + 1
        else:
            self._player, first_missed = Player(self.policy, self.rules, table=str(self.dealt)), 0
        remembers = self.policy.memory_size or keeps_state(self.policy)
        if remembers and first_missed < len(events) and not self.policy.names_games:
            self._catch_up(events, first_missed)  # A text policy reads it all in its prompt.
        self._decided = events, set(hand), self._decide(game)
        return self._decided[2]

    def claim_of(self, set_: int) -> Move:
        """The policy's holders for a set that it is made to claim, in the latest position."""
        game = self._game.copy()
        if game.turn != self.seat:
            game.offer(self.seat)
        if set_ not in game.legal_claims():
            raise ValueError("that set is out of play")
        if game.hands[self.seat].reshape(-1, SET_SIZE)[set_].all():
            return "claim", set_, [self.seat] * SET_SIZE
        play_action(game, to_action(self.rules, self.seat, "claim", set_))
        return self._decide(game)

    def confidence(self, set_: int, holders: Sequence[int]) -> float:
        """A rough chance, as if each card were equally likely in each hand that may have it."""
        possible = self._game.view(self.seat).possible[:, SET_SIZE * set_ :][:, :SET_SIZE]
        rows = (np.array(holders) - self.seat) % self.rules.num_players
        return float(np.prod(possible[rows, range(SET_SIZE)] / possible.sum(axis=0)))

    def _decide(self, game: Game) -> Move:
        if game.current != self.seat or game.over:
            return _DECLINE
        # The same position gets the same move. Others cannot foresee it, as they lack the hand.
        num_events = int(store_of(game).games["public"]["num_events"][0])
        seed, player = crc32(game.hands[self.seat].tobytes(), num_events), self._player
        return next_move(game, lambda position: int(player.act(player.turn_in(position, seed))[0]))

    def _catch_up(self, events: list[Event], first_missed: int) -> None:
        """Give the policy the turns that it would have had, from before that event on."""
        hand = set(self.dealt or np.flatnonzero(np.array(self._game.deal) == self.seat).tolist())
        for number, event in enumerate(events):
            if number >= first_missed:
                game, seats = self._position(events[:number], hand), self.rules.num_players
                # Claims are offered from the left of the turn, and that seat itself comes last.
                if (self.seat - game.turn - 1) % seats <= (event.seat - game.turn - 1) % seats:
                    self._decide(game)
            if event.kind == "claim":
                hand = {card for card in hand if card // SET_SIZE != event.set}
            elif event.hit and self.seat in (event.seat, event.target):
                hand ^= {event.card or 0}

    def _position(self, events: list[Event], hand: Collection[int]) -> Game:
        """The game, in which the seat is `current` if it has the turn or is offered a claim."""
        game = self._played_on(events, hand) or rebuild(self.rules, self.seat, hand, events)
        self._rebuilt = events, game.copy()
        if game.turn == self.seat or game.over:
            return game
        # As in direct play, it is offered the sets that it knows its team to hold.
        view = game.view(self.seat)
        are_ours = ~view.possible[1::2].reshape(-1, self.rules.num_sets, SET_SIZE).any(axis=(0, 2))
        sets = np.flatnonzero(view.in_play & (are_ours | self.policy.always_offered)).tolist()
        if sets:
            game.offer(self.seat)
            store_of(game).games["offer"] = sum(_ONE_SET << SET_SIZE * each for each in sets)
        return game

    def _played_on(self, events: list[Event], hand: Collection[int]) -> Game | None:
        """The game that was rebuilt last, if its deal fits the new events, as it mostly does."""
        if not self._rebuilt or not _starts_with(events, self._rebuilt[0]):
            return None
        (earlier, game), self._rebuilt = self._rebuilt, None
        with suppress(IllegalAskError):
            for event in events[len(earlier) :]:
                if event.kind == "claim" or event.seat != game.turn:
                    return None
                if play_move(game, move_of(event)) != [event]:
                    return None
            if set(np.flatnonzero(game.hands[self.seat]).tolist()) == set(hand):
                return game
        return None


def _starts_with(events: list[Event], earlier: list[Event]) -> bool:
    return events[: len(earlier)] == earlier
