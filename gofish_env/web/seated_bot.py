"""A policy in one seat of one table."""

import asyncio
from typing import NamedTuple

import numpy as np

from gofish_env.engine.game import AnyGame, store_of
from gofish_env.play.table import play_turn
from gofish_env.policies.player import Player
from gofish_env.policies.policy import Policy
from gofish_env.policies.seats import fresh_instance


class Answer(NamedTuple):
    game: AnyGame
    has_moved: bool  # False if it declined a move out of turn
    memory: bytes


class SeatedBot:
    """It has an instance of its own, which no other seat, table or review uses."""

    def __init__(self, policy: Policy) -> None:
        self.lock = asyncio.Lock()  # It may still be thinking about a turn that has gone by.
        self._policy = policy
        self._instance: Policy | None = None

    def answer(self, game: AnyGame, game_id: str, memory: bytes | None, seed: int) -> Answer:
        """Play one whole move for the `current` seat. Only the saved memory counts."""
        self._instance = self._instance or fresh_instance(self._policy, game.rules)
        player, seat = Player(self._instance, game.rules, table=game_id), game.current
        row = player.memory[0, seat]  # a view, which the move writes to
        if memory is not None and len(memory) == row.nbytes:  # The bot may have been changed.
            player.has_moved[0, seat] = True
            row[:] = np.frombuffer(memory, np.float32)
        events, random = store_of(game).games["public"]["num_events"], np.random.default_rng(seed)
        before = events[0]
        while game.current == seat and events[0] == before and not game.over:
            play_turn(player, game, random)
        return Answer(game, game.over or events[0] != before, row.tobytes())
