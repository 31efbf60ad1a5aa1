"""The `pyspiel.Game`. It is registered as "gofish_env", with the fields of Rules as parameters."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import pyspiel

from gofish_env.engine.rules import describe_rules, resolve_rules
from gofish_env.go_fish.actions import to_ask
from gofish_env.go_fish.cards import PLURALS, SINGULARS
from gofish_env.go_fish.game import Game, actions_of
from gofish_env.go_fish.rules import MAX_PLAYERS, SUITS, Rules
from gofish_env.openspiel.observer import Observer
from gofish_env.openspiel.position import Position

_PRESET_HAND = 0  # OpenSpiel's parameters cannot be None.
_OBSERVATION = pyspiel.IIGObservationType(perfect_recall=False)
_TYPE = pyspiel.GameType(
    short_name="gofish_env",
    long_name="Go Fish (gofish_env)",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=MAX_PLAYERS,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=asdict(Rules()) | {"hand_size": _PRESET_HAND},
)


class GoFishGame(pyspiel.Game):
    def __init__(self, params: dict[str, Any] | None = None) -> None:
        params = params or {}
        options: dict[str, Any] = params | {"hand_size": params.get("hand_size") or None}
        self.rules = rules = Rules(**options)
        info = pyspiel.GameInfo(
            num_distinct_actions=rules.num_actions,
            max_chance_outcomes=max(rules.num_ranks, SUITS + 1),
            num_players=rules.num_players,
            min_utility=-1 / (rules.num_players - 1),
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=rules.max_asks,
        )
        super().__init__(_TYPE, info, params)

    def new_initial_state(self) -> "GoFishState":
        return GoFishState(self)

    def max_chance_nodes_in_history(self) -> int:
        return self.rules.num_players * self.rules.num_ranks + self.rules.deck_size

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Observer:
        if isinstance(iig_obs_type, dict):  # OpenSpiel passes only `params` for its default.
            iig_obs_type = None
        return Observer(self.rules, iig_obs_type or _OBSERVATION)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.get_parameters(),)


class GoFishState(pyspiel.State):
    def __init__(self, game: GoFishGame) -> None:
        super().__init__(game)
        self.position = Position(game.rules)

    @property
    def table(self) -> Game:
        """The engine's game, at a decision or at the end. Undrawn cards are in no set order."""
        if self.position.game is None:
            raise ValueError("the deal is not finished")
        return self.position.game

    def current_player(self) -> int:
        if self.position.is_chance:
            return int(pyspiel.PlayerId.CHANCE)
        return int(pyspiel.PlayerId.TERMINAL) if self.table.over else self.table.current

    def is_terminal(self) -> bool:
        return not self.position.is_chance and self.table.over

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return self.position.chances()

    def returns(self) -> list[float]:
        return self.position.returns()

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "GoFishState":
        """A state that `player` cannot tell from this one, drawn without regard to hidden cards."""
        world, rules = self.table.resample(player, int(sampler() * 2**53)), self.position.rules
        deck, state = world.deck, self.get_game().new_initial_state()
        for seat in range(rules.num_players):
            hand = deck[seat : rules.cards_dealt : rules.num_players]
            for rank in range(rules.num_ranks):
                state.apply_action(hand.count(rank))
        pond, actions = iter(deck[rules.cards_dealt :]), actions_of(world)[::-1]
        while actions or state.is_chance_node():
            state.apply_action(next(pond) if state.is_chance_node() else actions.pop())
        assert isinstance(state, GoFishState)
        return state

    def _legal_actions(self, player: int) -> list[int]:
        return self.position.legal_actions()

    def _apply_action(self, action: int) -> None:
        if action not in (legal := self.legal_actions()):
            raise ValueError(f"action {action} is not legal here; choose from {legal}")
        self.position = self.position.after(action)

    def _action_to_string(self, player: int, action: int) -> str:
        if player != pyspiel.PlayerId.CHANCE:
            target, rank = to_ask(self.position.rules, player, action)
            return f"ask {target} for {PLURALS[rank]}"
        return f"deal {action}" if self.position.is_dealing else f"draw {SINGULARS[action]}"

    def __reduce__(self) -> tuple[Any, ...]:
        return _replayed, (self.get_game(), self.history())

    def __str__(self) -> str:
        position = self.position
        settled = f"dealt {position.dealt}, drawn {position.drawn}, pending {position.pending}"
        return "\n".join([settled, *position.information_states])


def _replayed(game: GoFishGame, history: list[int]) -> GoFishState:
    state = game.new_initial_state()
    for action in history:
        state.apply_action(action)
    return state


def load_game(rules: Rules | str = "standard", num_players: int | None = None) -> GoFishGame:
    """Make the game for OpenSpiel's algorithms. This package's engine plays it.

    Args:
        rules: A `Rules`, or the name of a preset.
        num_players: Seats at the table. None takes the rules' own, or 2.

    Returns:
        A `pyspiel.Game`, with the environments' actions and their "win" reward.

    Raises:
        ValueError: If the rules are not Go Fish's, or contradict `num_players`.
    """
    parameters = asdict(go_fish_rules(rules, num_players))
    game: GoFishGame = pyspiel.load_game(_TYPE.short_name, parameters)
    return game


def go_fish_rules(given: Rules | str, num_players: int | None = None) -> Rules:
    if not isinstance(rules := resolve_rules(given, num_players), Rules):
        raise ValueError(f"the OpenSpiel bridge plays only Go Fish, not {describe_rules(rules)}")
    return rules


pyspiel.register_game(_TYPE, GoFishGame)
