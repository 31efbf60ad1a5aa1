"""One of our policies behind the protocol. Each position is rebuilt from its request."""

from functools import lru_cache
from typing import Any

import msgspec
import numpy as np

from gofish_env.engine.rules import resolve_rules
from gofish_env.fishlab import messages
from gofish_env.fishlab.deck import CARD_CODES, USUAL_DECK, Deck, card_number
from gofish_env.fishlab.follower import Follower
from gofish_env.fishlab.messages import Ask, Declare, Decline, Pass, Ready
from gofish_env.fishlab.states import SEATS, Translation
from gofish_env.literature.game import Game
from gofish_env.literature.rules import Rules
from gofish_env.policies.compiled import CompiledPolicy
from gofish_env.policies.loading import load_policy
from gofish_env.policies.package import PROTOCOL
from gofish_env.policies.policy import Policy
from gofish_env.version import __version__

_MOST_GAMES = 4096  # that are followed side by side. An older one is caught up with again.


class Bot:
    def __init__(self, policy: Policy) -> None:
        self.policy, self.deck = policy, USUAL_DECK
        self._dealt: tuple[int, ...] = ()  # the hand in the latest `new_game`
        self._follower = lru_cache(_MOST_GAMES)(lambda *game: Follower(policy, *game))

    def reply_to(self, line: bytes) -> str:
        try:
            reply = self._answer(msgspec.json.decode(line, type=messages.Request))
        except (ValueError, msgspec.MsgspecError) as error:
            reply = {"error": str(error)}
        return msgspec.json.encode(reply).decode()

    def _answer(self, request: messages.Request) -> object:
        if isinstance(request, messages.Hello):
            if request.protocol != PROTOCOL:
                raise ValueError(f"this bot speaks {PROTOCOL}, not {request.protocol}")
            self.deck = Deck(request.cards)
            self._warm_up()
            return Ready(True, self.policy.name[:40], __version__, "fishlab-json-v1")
        if isinstance(request, messages.NewGame):
            self._dealt = tuple(map(card_number, request.hand))
            return Ready(True)
        return self._decision(request)

    def _decision(self, request: Any) -> object:
        state = request.state
        table = Translation(state, self.deck)
        follower = self._follower(_club(state.rules.max_asks), table.seat, self._dealt)
        move = follower.move_after(table.events, table.hand)
        is_poll = isinstance(request, messages.PollRequest)
        if isinstance(request, messages.ForcedRequest):
            set_ = self.deck.our_set(request.set)
            if move[:2] != ("claim", set_):
                if move[0] == "claim" and not request.last_resort:
                    return Decline()  # It would rather claim that other set first.
                move = follower.claim_of(set_)
        elif isinstance(request, messages.AskRequest) and move[0] == "ask":
            return Ask(CARD_CODES[move[2]], table.hosts_seat(move[1]))
        elif isinstance(request, messages.PassRequest) and move[0] == "hand_over":
            return Pass(table.hosts_seat(move[1]))
        elif not is_poll:
            raise ValueError(f"in this position the policy's move is to {move[0]}; poll it first")
        if move[0] != "claim":
            return Decline()
        _, set_, holders = move
        confidence = follower.confidence(set_, holders)
        if is_poll and confidence < 1 and not any(state.hand_counts[1 - state.seat % 2 :: 2]):
            return Decline()  # In the endgame, a teammate may be surer when `forced` is sent.
        owners = [table.hosts_seat(seat) for seat in self.deck.hosts_owners(set_, holders)]
        return Declare(self.deck.hosts_set(set_), owners, confidence)

    def _warm_up(self) -> None:
        """Compile now, so that no decision has to. A user's own code is not called for this."""
        game = Game("club", 0)
        game.ask(*game.legal_asks()[0])
        game.offer((game.turn + 1) % SEATS)
        hand = np.flatnonzero(game.view(game.turn).hand).tolist()
        policy = self.policy if isinstance(self.policy, CompiledPolicy) else load_policy("random")
        Follower(policy, game.rules, game.turn, ()).move_after(game.history(), hand)


@lru_cache
def _club(max_asks: int) -> Rules:
    rules: Rules = resolve_rules(f"club,max_asks={max_asks}")
    return rules
