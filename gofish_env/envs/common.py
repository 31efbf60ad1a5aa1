"""What every environment does around the driver: check its options, seeds and actions."""

import copy
import threading
import warnings
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, Self

import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec
from gymnasium.error import ResetNeeded

from gofish_env.checks import one_of, true_or_false, whole_number
from gofish_env.engine.actions import made_legal
from gofish_env.engine.advance import ILLEGAL
from gofish_env.engine.critic import full_state, hidden_hands
from gofish_env.engine.definition import (
    AnyDefinition,
    PlayableDefinition,
    definition,
    definition_named,
    playable,
)
from gofish_env.engine.driver import Driver, Outcome
from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.episode import MAX_REFUSALS, learners_scores, lone_win_share
from gofish_env.engine.game import as_game
from gofish_env.engine.rules import (
    describe_rules,
    first_version,
    game_of,
    resolve_rules,
    version_of,
)
from gofish_env.engine.store import GameStore
from gofish_env.engine.threads import MAX_THREADS
from gofish_env.envs.config import DEFAULTS, reward_weights
from gofish_env.envs.resets import Seeds, checked_seeds, read_options
from gofish_env.errors import IllegalAskError, IllegalAskWarning
from gofish_env.jit.records import Array
from gofish_env.policies.fitting import Opponents, load_opponents
from gofish_env.policies.lineup import Lineup
from gofish_env.policies.policy import Policy
from gofish_env.registry import GAMES
from gofish_env.storage.migrations import current_env_options
from gofish_env.text.renderer import Renderer

MAX_GAMES = 1_000_000
# API checkers make a few unmasked moves on purpose. Only a learner gets this far.
ILLEGAL_ASKS_BEFORE_WARNING = 128
_AGENT_IGNORES_MASK = (
    "an agent is ignoring the action mask. Use an algorithm that applies it, such as sb3-contrib's "
    "MaskablePPO, or set on_illegal='random'. The mask is action_masks() and info['action_mask'] "
    "in Gymnasium, observation['action_mask'] in PettingZoo, and step.action_mask in GameBatch."
)
_OPPONENT_IGNORES_MASK = (
    "an opponent is ignoring the action mask, and may be forfeiting its games. on_illegal covers "
    "only the learner."
)
_FIRST_IDS = ("GoFish-v0", "GoFishText-v1", "Literature-v0", "LiteratureText-v0")
_ON_ILLEGAL = ("refuse", "random", "forfeit", "raise")


def _checked_rules(options: Mapping[str, Any]) -> Any:
    """The rules that the options ask for, which must suit the ID's `version` and `game`."""
    if options["version"] is None or whole_number("version", options["version"], 0, 1) == 1:
        rules = resolve_rules(options["rules"], options["num_players"])
    else:
        rules = first_version(options["rules"], options["num_players"])
        if version_of(rules):
            raise ValueError(
                f"version 0 has no limit on idle asks, so it cannot play {options['rules']!r}; "
                "use the ID that ends in -v1"
            )
    if options["game"] not in (None, game_of(rules)):
        wanted = definition_named(one_of("game", options["game"], GAMES)).title
        raise ValueError(
            f"this environment plays {wanted}, but the rules {describe_rules(rules)!r} are for "
            f"{definition(rules).title}; give {wanted}'s rules, or use the other game's ID"
        )
    return rules


class EnvCore:
    """`count` games with an environment's options. In `self_play`, the caller plays every seat.

    Otherwise it plays one seat, or with `whole_team`, each seat of one team. `keep_logs` and
    `keep_ended` are what the environment itself needs. With `warns`, many illegal asks bring a
    warning that a mask is being ignored.
    """

    def __init__(
        self,
        count: int,
        options: Mapping[str, Any],
        *,
        self_play: bool,
        whole_team: bool = False,
        keep_logs: bool = False,
        keep_ended: bool = False,
        warns: bool = True,
        **driver_options: Any,
    ) -> None:
        options = DEFAULTS | dict(options)
        self.rules = rules = _checked_rules(options)
        self.count, self.num_actions = count, rules.num_actions
        self.encoding = find_encoding(options["observation"], rules)
        self.on_illegal = one_of("on_illegal", options["on_illegal"], _ON_ILLEGAL)
        self.keep_games = true_or_false("keep_games", options["keep_games"])
        self.renderer = Renderer(rules, options["render_mode"], options["viewer"])
        seat = 0 if self_play else options["seat"]
        self._partners: Opponents = None
        players: list[Policy | None] = [None] * rules.num_players  # None is the caller.
        if not self_play:
            players = self.players(options["opponents"], options["partners"])
        if whole_team:
            players[:: rules.num_teams] = [None] * (rules.num_players // rules.num_teams)
        self.driver = Driver(
            Lineup(rules, count, players),
            seat=None if seat is None else whole_number("seat", seat, 0, rules.num_players - 1),
            encoding=self.encoding,
            weights=reward_weights(options["reward"], self.definition.points),
            patience=1 if self.on_illegal == "forfeit" else MAX_REFUSALS,
            keep_logs=keep_logs or self.keep_games or bool(self.renderer.mode),
            keep_ended=keep_ended or self.keep_games,
            threads=whole_number("threads", options["threads"], 1, MAX_THREADS),
            reuse_buffers=true_or_false("reuse_buffers", options["reuse_buffers"]),
            **driver_options,
        )
        self.has_whole_logs = self.driver.keep_logs
        self._warned = not warns
        # Whether the caller's actions can go to the driver as they are.
        self.plays_as_given = (
            self.on_illegal in ("refuse", "forfeit") and not self.encoding.reorders
        )
        self.lock = threading.RLock()  # Kernels run without the GIL, so threads must take turns.

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, lock=threading.RLock())

    @property
    def definition(self) -> AnyDefinition:
        return definition(self.rules)

    @property
    def was_reset(self) -> bool:
        return bool(len(self.driver.records))

    @property
    def store(self) -> GameStore:
        self.require_reset()
        return self.driver.store

    def observation_space(self) -> Any:
        """It records the rules, because a saved Stable-Baselines3 model keeps only its spaces."""
        high = self.encoding.upper_bounds(self.rules)
        space: Any = spaces.Box(np.zeros_like(high), high, dtype=np.float32)
        space.gofish_rules = asdict(self.rules)
        return space

    def require_reset(self) -> None:
        if not len(self.driver.records.games):
            raise ResetNeeded("call reset() first")

    def reset(self, seed: Seeds, options: Mapping[str, Any] | None) -> Outcome:
        with self.lock:
            outcome = self.driver.reset(self.seeds(seed), self.deal_in(options))
        self.warn_of_illegal_asks()
        return outcome

    def deal_in(self, options: Mapping[str, Any] | None) -> object:
        """The deal that the options of a `reset` give, or None."""
        if options is None or not isinstance(self.definition, PlayableDefinition):
            return None
        name = self.definition.deal_name
        return read_options(options, (name,)).get(name)

    def step(self, actions: Array) -> Outcome:
        """`actions` must be in range. If an opponent fails, every game is put back as it was."""
        self.require_reset()
        with self.lock:
            if self.plays_as_given:
                outcome = self.driver.step(actions)
            else:
                actions, replaced = self.true_actions(actions)
                outcome = self.driver.step(actions)
                outcome.flags[ILLEGAL] |= replaced
        self.warn_of_illegal_asks()
        return outcome

    def seeds(self, seed: Seeds) -> Array | None:
        """What a `reset` asks the driver for. With None, each game's stream of deals goes on."""
        goes_on = seed is None and self.was_reset
        return None if goes_on else checked_seeds(seed, self.count)

    def true_actions(self, shown: Array) -> tuple[Array, Any]:
        """The actions for the driver, and which of them replace illegal ones."""
        store = self.store
        actions = self.encoding.true_actions(store, shown)
        if self.on_illegal in ("refuse", "forfeit"):
            return actions, False
        legal, replaced = made_legal(store, actions)
        if self.on_illegal == "raise" and replaced.any():
            row = int(replaced.argmax())
            reason = playable(self.rules).objection(self.live_game(row), int(actions[row]))
            where = f" in row {row}" if self.count > 1 else ""
            raise IllegalAskError(f"action {shown[row]}{where} is masked out: {reason}")
        return legal, replaced

    def warn_of_illegal_asks(self) -> None:
        count = self.driver.illegal_asks
        if count >= ILLEGAL_ASKS_BEFORE_WARNING and not self._warned:
            self._warned = True
            by_opponents = self.driver.lineup.counts["illegal_asks", False]
            advice = _OPPONENT_IGNORES_MASK if 2 * by_opponents > count else _AGENT_IGNORES_MASK
            warnings.warn(f"{count} illegal asks so far: {advice}", IllegalAskWarning, stacklevel=2)

    def state(self, seats: Array | None = None) -> Array:
        with self.lock:
            return full_state(self.store, seats)

    def hidden_hands(self, seats: Array | None = None) -> Array:
        """Every hand, as labels for the observations of these seats, or for those last shown."""
        with self.lock:
            games, public = self.store.games, self.store.games["public"]
            if seats is None:
                seats = np.where(public["over"], games["learner"], public["current"])
            return hidden_hands(self.store, seats, self.encoding)

    def win_shares(self, over: Array, cut_off: Array | None = None) -> Array:
        """[game]: the learner's, where a game is over or is about to be cut off; 0 elsewhere."""
        games, shares = self.driver.records.games, np.zeros(self.count)
        if cut_off is not None and len(rows := np.flatnonzero(cut_off)):
            shares[rows] = learners_scores(games.take(rows))[0]
        if len(rows := np.flatnonzero(over)):
            # If the row has been dealt again, the game that ended is kept after those in play.
            offset = self.count if self.driver.plan["deal_at_once"][0] else 0
            shares[rows] = learners_scores(games.take(rows + offset))[0]
        return shares

    def win_share_now(self, seat: int) -> float:
        """A seat's win share in a lone game, were it scored now.

        A wrapper such as `TimeLimit` can end the game after any step, and not tell the environment.
        """
        return lone_win_share(self.driver.records.games, seat)

    def render(self, row: int, seat: int | None = None) -> Any:
        """A row's game, from the seat given, or else from its learner's."""
        learner = int(self.store.games["learner"][row])
        with self.lock:
            return self.renderer.render(self.live_game(row), learner if seat is None else seat)

    def live_game(self, row: int) -> Any:
        """The game in one row. It follows that row's play until the next reset."""
        return as_game(self.store.rows(row, row + 1), live=True)

    def players(self, opponents: Opponents, partners: Opponents) -> list[Policy | None]:
        """The learner and the others. With no `partners`, it keeps those that it has."""
        partners = self._partners if partners is None else partners
        others = load_opponents(opponents, self.rules, partners, observation=self.encoding.name)
        players: list[Policy | None] = [None, *others]
        teams = self.rules.num_teams
        self._partners = players[teams::teams] or None
        return players


class Copyable:
    """For an environment. A shallow copy would share its games, so each copy is a deep one."""

    def __copy__(self) -> Self:
        return copy.deepcopy(self)


class WithOpponents(Copyable):
    """For an environment in which policies play the other seats."""

    _core: EnvCore
    _spec: EnvSpec | None = None

    @property
    def spec(self) -> EnvSpec | None:
        """What Gymnasium made it from, if it did."""
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        # A spec that was saved before the option `version` has it only in its ID, which Gymnasium
        # tells an environment once it is made.
        if spec and spec.id in _FIRST_IDS and "version" not in spec.kwargs:
            options = {k: v for k, v in spec.kwargs.items() if k != "vectorization_mode"}
            vars(self).update(vars(type(self)(**current_env_options(options))))
        self._spec = spec

    def set_opponents(self, opponents: Opponents, partners: Opponents = None) -> None:
        """Change the other players, from each game's next deal.

        Args:
            opponents: As the option of that name.
            partners: The same. None keeps them.

        Raises:
            PolicyError: If one cannot be loaded. The players are unchanged.
        """
        players = self._core.players(opponents, partners)
        with self._core.lock:
            self._core.driver.seat(players)
