"""What all of a server's tables share: the database, the opponents and the limits."""

import logging
import secrets
import sqlite3
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from anyio import CapacityLimiter, to_thread

from gofish_env.checks import brief
from gofish_env.engine.rules import describe_rules
from gofish_env.go_fish.game import Game
from gofish_env.go_fish.rules import Rules
from gofish_env.play.opponents import Opponent
from gofish_env.policies.fitting import checked_for
from gofish_env.policies.policy import Policy
from gofish_env.web.database import Database
from gofish_env.web.limits import Limits, Rates, Refusal
from gofish_env.web.table_state import TableState

Result = TypeVar("Result")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Services:
    database: Database
    opponents: Mapping[str, Opponent]
    limits: Limits
    rates: Rates
    fresh_seed: Callable[[], int]

    def save(self, state: TableState) -> None:
        try:
            self.database.save(state)
        except sqlite3.Error as error:
            log.error("cannot save table %s: %s", state.code, error)
            raise Refusal("The server could not save that, so it did not happen.", 503) from None

    def deal(self, state: TableState) -> TableState:
        state = state.gathered()
        if state.rules.max_asks > self.limits.asks:
            raise Refusal(f"A game on this server has up to {self.limits.asks:,} asks.")
        for seat in state.seats:
            if seat.bot:
                self.policy(seat.bot, state.rules)
        return state.dealt(Game(state.rules, self.fresh_seed()), secrets.token_hex(12))

    def policy(self, name: str, rules: Rules) -> Policy:
        """The policy of that name, if the operator offers it and it can play these rules."""
        if name not in self.opponents:
            raise Refusal(f"This server offers no opponent called {brief(name)}.")
        opponent = self.opponents[name]
        try:
            return checked_for(opponent.policy, rules)
        except Exception as error:  # Its own words may name its files, so no page is sent them.
            log.warning("%s refused the rules: %s", name, error)
            reason = "The server's log says why."
            if (trained_on := opponent.policy.training_rules) not in (None, rules):
                reason = f"It was trained for {describe_rules(trained_on)}."
            raise Refusal(f"{opponent.label} cannot play these rules. {reason}") from None


async def in_thread(work: Callable[..., Result], *given: object) -> Result:
    """Each call of a policy has a thread at once, so that none holds up the server or another."""
    return await to_thread.run_sync(work, *given, limiter=CapacityLimiter(1))
