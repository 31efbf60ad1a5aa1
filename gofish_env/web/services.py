"""What all of a server's tables share: the database, the opponents and the limits."""

import logging
import secrets
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TypeVar
from warnings import catch_warnings
from weakref import WeakSet

from anyio import CapacityLimiter, to_thread

from gofish_env.checks import brief
from gofish_env.engine.definition import playable
from gofish_env.engine.game import AnyGame
from gofish_env.engine.rules import BaseRules, describe_rules, game_of
from gofish_env.fishlab.host import PackagePolicy
from gofish_env.play.opponents import Opponents
from gofish_env.policies.fitting import checked_for
from gofish_env.policies.policy import Policy
from gofish_env.web.database import Database
from gofish_env.web.limits import Limits, Rates, Refusal
from gofish_env.web.seated_bot import SeatedBot
from gofish_env.web.table_state import TableState

Result = TypeVar("Result")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Services:
    database: Database
    opponents: Opponents
    limits: Limits
    rates: Rates
    fresh_seed: Callable[[], int]
    _programs: WeakSet[SeatedBot] = field(default_factory=WeakSet, init=False)

    def save(self, state: TableState) -> None:
        with saving(f"table {state.code}"):
            self.database.save(state)

    def deal(self, state: TableState) -> TableState:
        state = state.gathered()
        if state.rules.max_asks > self.limits.asks:
            raise Refusal(f"A game on this server has up to {self.limits.asks:,} asks.")
        for seat in state.seats:
            if seat.bot:
                self.policy(seat.bot, state.rules)
        return state.dealt(new_game(state.rules, self.fresh_seed()), new_game_id())

    def policy(self, name: str, rules: BaseRules) -> Policy:
        """The policy of that name, if the operator offers it and it can play these rules."""
        if (opponent := self.opponents[game_of(rules)].get(name)) is None:
            raise Refusal(f"This server offers no opponent called {brief(name)}.")
        try:
            return checked_for(opponent.policy, rules)
        except Exception as error:  # Its own words may name its files, so no page is sent them.
            if (trained_on := opponent.policy.training_rules) not in (None, rules):
                reason = f"It was made for {describe_rules(trained_on)}."
            else:
                log.warning("%s refused the rules: %s", name, error)
                reason = "The server's log says why."
            raise Refusal(f"{opponent.label} cannot play these rules. {reason}") from None

    def seat_bot(self, policy: Policy) -> SeatedBot:
        """A package's counts towards the limit for as long as its table keeps it."""
        bot = SeatedBot(policy)
        if isinstance(policy, PackagePolicy):
            if len(self._programs) >= self.limits.programs:
                raise Refusal("Too many tables use such bots now.", 503)
            self._programs.add(bot)
        return bot

    @cached_property
    def unfit(self) -> Callable[[BaseRules], dict[str, str]]:
        """From rules to the opponents that cannot play them, each with its reason."""
        return lru_cache(1024)(self._unfit)

    def _unfit(self, rules: BaseRules) -> dict[str, str]:
        reasons = {}
        for name in self.opponents[game_of(rules)]:
            try:
                with catch_warnings(action="ignore"):  # None is playing yet.
                    self.policy(name, rules)
            except Refusal as refusal:
                reasons[name] = str(refusal)
        return reasons


def new_game(rules: BaseRules, seed: int) -> AnyGame:
    game: AnyGame = playable(rules).game(rules, seed)
    return game


def new_game_id() -> str:
    return secrets.token_hex(12)


@contextmanager
def saving(what: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        log.error("cannot save %s: %s", what, error)
        raise Refusal("The server could not save that, so it did not happen.", 503) from None


async def in_thread(work: Callable[..., Result], *given: object) -> Result:
    """Each call of a policy has a thread at once, so that none holds up the server or another."""
    return await to_thread.run_sync(work, *given, limiter=CapacityLimiter(1))
