"""The PettingZoo environments."""

from typing import Any, Unpack

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from pettingzoo import AECEnv
from pettingzoo.utils.conversions import turn_based_aec_to_parallel_wrapper

from gofish_env.checks import one_of, whole_number
from gofish_env.engine.actions import checked_action
from gofish_env.engine.encoding import bounds_of, state_layout
from gofish_env.engine.episode import lone_win_share
from gofish_env.engine.rules import RulesLike, game_of, version_of
from gofish_env.engine.state import Offers
from gofish_env.envs.common import Copyable, EnvCore
from gofish_env.envs.config import AECOptions, with_options
from gofish_env.jit.records import Array
from gofish_env.policies.fitting import Opponents
from gofish_env.text.renderer import FRAMES_A_SECOND, RENDER_MODES

_PLAIN_INFO: dict[str, Any] = {"illegal": False, "win_share": 0.0}
_FLOAT, _BYTE = np.dtype(np.float32), np.dtype(np.int8)  # NumPy is slow to look a type up.


class GoFishAECEnv(Copyable, AECEnv):
    """The game in PettingZoo's turn-based form, in which every seat is an agent.

    The agents are `player_0`, `player_1` and so on, and the rules pick the game. With `opponents`,
    only the seats of one team are agents: each game draws a seat for `player_0`, and `player_2`
    sits two to its left. It makes the checks of PettingZoo's usual wrappers itself, so `env` and
    `raw_env` are the same.

    Attributes:
        rules: The rules in force.
    """

    metadata: dict[str, Any] = {  # noqa: RUF012
        "name": "gofish_v0",
        "render_modes": list(RENDER_MODES),
        "render_fps": FRAMES_A_SECOND,
        "is_parallelizable": False,
    }

    @with_options
    def __init__(
        self,
        num_players: int | None = None,
        rules: RulesLike = "standard",
        *,
        opponents: Opponents = None,
        **options: Unpack[AECOptions],
    ) -> None:
        """Make the environment. Call `reset` before the first step.

        Args:
            ...

        Raises:
            ValueError: If an option has a value that is not allowed.
            TypeError: If there is no such option.
        """
        super().__init__()
        given = {"rules": rules, "num_players": num_players, "opponents": opponents, **options}
        self._self_play = opponents is None
        self._core = core = EnvCore(
            1, given, self_play=self._self_play, whole_team=True, keep_logs=True
        )
        self.rules, self.render_mode = core.rules, core.renderer.mode
        name = f"{game_of(self.rules).replace('_', '')}_v{version_of(self.rules)}"
        self.metadata = self.metadata | {"name": name}
        places = range(0, self.rules.num_players, 1 if self._self_play else self.rules.num_teams)
        self._places = {f"player_{place}": place for place in places}  # from the seat of player_0
        self._seat_agents(0)
        self.possible_agents = list(self._places)
        self.agents: list[str] = []
        self.action_spaces = {
            agent: spaces.Discrete(core.num_actions) for agent in self.possible_agents
        }
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=core.observation_space(),
                action_mask=spaces.Box(0, 1, (core.num_actions,), np.int8),
            )
            for agent in self.possible_agents
        }
        high = bounds_of(state_layout(self.rules))
        self.state_space = spaces.Box(np.zeros_like(high), high, dtype=np.float32)
        self._shape = core.encoding.shape(self.rules)
        self._rewards, self._flags = np.zeros(len(places)), np.zeros(3, bool)
        self._no_rewards, self._zeros = dict.fromkeys(self._seats, 0.0), self._rewards.tobytes()
        self._over = True
        cycles = options.get("max_cycles")
        self.max_cycles = None if cycles is None else whole_number("max_cycles", cycles, 1, 2**62)
        self._steps_left, self._is_parallel = 0, False

    @property
    def game(self) -> Any:
        """The game in play, with every card on show. Only a copy of it can be played."""
        return self._core.live_game(0)

    def observation_space(self, agent: str) -> spaces.Dict:
        """Describe an agent's observations.

        Args:
            agent: Its name.

        Returns:
            A `Dict` of the `observation` and the `action_mask`.
        """
        return self.observation_spaces[one_of("agent", agent, self._seats)]

    def action_space(self, agent: str) -> spaces.Discrete[np.int64]:
        """Describe an agent's actions.

        Args:
            agent: Its name.

        Returns:
            A `Discrete` of `rules.num_actions` actions.
        """
        return self.action_spaces[one_of("agent", agent, self._seats)]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal a game.

        Args:
            seed: The seed of this game and of those after it. None goes on with the last one.
            options: `{"deck": deck}`, or in Literature `{"owners": owners}`, gives this deal.

        Raises:
            ValueError: If the seed or the deal is not valid. The game in play is unchanged.
        """
        core = self._core
        if self._self_play:
            seat = core.driver.reset_one(core.seeds(seed), core.deal_in(options))
            core.warn_of_illegal_asks()
        else:
            core.driver.lineup.roster["offers"][0] = core.driver.offers  # The caller's entry.
            seat = int(core.reset(seed, options).seats[0])
            self._seat_agents(int(core.store.games["learner"][0]))
        cycle = 1 if self._is_parallel else len(self.possible_agents)
        self._over, self._steps_left = False, (self.max_cycles or 0) * cycle
        self.agents = self.possible_agents.copy()
        self.agent_selection = self._agent_in[seat]
        self._skip_agent_selection = None
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: _PLAIN_INFO.copy() for agent in self.agents}
        if self.render_mode == "human":
            self.render()

    def step(self, action: Any) -> None:
        """Play the selected agent's action.

        Args:
            action: A whole number in the action space. Once the game is over, each agent takes
                one more step, with None.

        Raises:
            ValueError: If the action is outside the action space. The game is unchanged.
            IllegalAskError: If it is masked out, under `on_illegal="raise"`.
        """
        core, agents = self._core, self.agents
        if self._over:
            if not agents:
                raise ResetNeeded("no game is in play; call reset()")
            self._was_dead_step(action)
            return
        action = checked_action(action, core.num_actions)
        mover, replaced = self.agent_selection, False
        if not core.plays_as_given:
            (action,), replaced = core.true_actions(np.array([action]))
        if self._self_play:
            seat = core.driver.step_one(action, self._rewards, self._flags)
        else:
            seat = self._step_with_opponents(action)
        terminated, truncated, illegal = self._flags.tolist()
        self._steps_left -= 1
        self.rewards = self._no_rewards.copy()
        self._cumulative_rewards[mover] = 0.0
        if self._rewards.tobytes() != self._zeros:
            self.rewards.update(zip(agents, self._rewards.tolist(), strict=True))
            self._accumulate_rewards()
        self.infos = infos = {}
        for agent in agents:  # A comprehension is a call, which costs time here.
            infos[agent] = _PLAIN_INFO.copy()
        self.agent_selection = self._agent_in[seat]
        if terminated or truncated or not self._steps_left:
            self._end(terminated)
        if illegal or replaced:
            infos[mover]["illegal"] = True
            core.driver.illegal_asks += illegal and self._self_play  # `step` counts its own.
            if not self._is_parallel:  # `parallel_seed_test` plays a whole game unmasked.
                core.warn_of_illegal_asks()
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Array]:
        """Show what one agent sees now.

        Args:
            agent: Its name.

        Returns:
            Its `observation`, and its `action_mask`, which is all zero unless it is to move.
        """
        core = self._core
        if self._over or agent not in self._seats:
            core.require_reset()
            one_of("agent", agent, self._seats)
        records, seen = core.driver.records, np.empty(self._shape, _FLOAT)
        mask = np.empty(core.num_actions, _BYTE)
        core.encoding.observe_one(records.games, records.logs, self._seats[agent], seen, mask)
        return {"observation": seen, "action_mask": mask}

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Show where the selected agent stands.

        Args:
            observe: Whether to make its observation. Without, that is None.

        Returns:
            Its observation, all that it has earned since its last step, whether the game has
            ended, whether it was cut off, and its info.
        """
        if not self.agents:
            raise ResetNeeded("no game is in play; call reset()")
        agent = self.agent_selection
        return (
            self.observe(agent) if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        """Go through the turns of a game.

        Args:
            max_iter: The most turns to go through.

        Returns:
            An iterable of the agent that is selected at each turn.
        """
        self._core.require_reset()
        return super().agent_iter(max_iter)

    def hidden_hands(self, agent: str | None = None) -> Array:
        """Show every hand, as labels to learn from. Never give them to a policy.

        Args:
            agent: The agent whose observation they go with. None is the selected one.

        Returns:
            [seat from that agent's own, rank or card] counts, ordered as in its observation.
        """
        self._core.require_reset()
        seat = self._seats[one_of("agent", agent or self.agent_selection, self._seats)]
        return np.asarray(self._core.hidden_hands(np.array([seat]))[0])

    def state(self) -> Array:
        """Show every card, for a centralised critic.

        Returns:
            [size] float32: every hand by seat, then all that is public, as `player_0` sees it.
        """
        return np.asarray(self._core.state(np.array([self._seats["player_0"]]))[0])

    def render(self, mode: str | None = None) -> Any:
        """Show the selected agent's side of the table.

        Args:
            mode: Ignored. RLlib passes one.

        Returns:
            Text under "ansi", an image under "rgb_array", and otherwise None.
        """
        self._core.require_reset()
        return self._core.render(0, self._seats[self.agent_selection])

    def close(self) -> None:
        """Do nothing, since there is nothing to release."""

    def _seat_agents(self, first: int) -> None:
        players = self.rules.num_players
        self._seats = {agent: (first + place) % players for agent, place in self._places.items()}
        self._agent_in = {seat: agent for agent, seat in self._seats.items()}

    def _step_with_opponents(self, action: int) -> int:
        """As the driver's `step_one`."""
        outcome = self._core.driver.step(np.array([action]))
        self._rewards[:] = outcome.rewards[0, :: self.rules.num_teams]
        self._flags[:] = outcome.flags[:, 0]
        return int(outcome.seats[0])

    def _end(self, terminated: bool) -> None:
        games = self._core.driver.records.games
        if not terminated:
            self._core.driver.cut_off(np.zeros(1, np.int64))
        self._over, self.agent_selection = True, self.agents[0]
        self.terminations = dict.fromkeys(self.agents, terminated)
        self.truncations = dict.fromkeys(self.agents, not terminated)
        for agent, info in self.infos.items():
            info["win_share"] = lone_win_share(games, self._seats[agent])


class GoFishParallelEnv(Copyable, turn_based_aec_to_parallel_wrapper):
    """All agents hand in an action, and only the mover's is played."""

    def __init__(self, aec_env: GoFishAECEnv) -> None:
        super().__init__(aec_env)
        aec_env._is_parallel = True
        # Every agent sees each step, so an extra one would show that some seat knows of a claim.
        aec_env._core.driver.offers = Offers.EVERY_STEP

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        observations, infos = super().reset(seed, options)
        return _with_one_action_for_waiting(observations), self._naming_the_mover(infos)

    def step(self, actions: dict[str, Any]) -> Any:
        self.aec_env._core.require_reset()
        if self.agents and self.aec_env.agent_selection not in actions:
            raise ValueError(f"there is no action for {self.aec_env.agent_selection}, the mover")
        observations, *outcome, infos = super().step(actions)
        self.agents: list[str] = list(self.agents)
        return _with_one_action_for_waiting(observations), *outcome, self._naming_the_mover(infos)

    def hidden_hands(self, agent: str | None = None) -> Array:
        return np.asarray(self.aec_env.hidden_hands(agent))

    def _naming_the_mover(self, infos: dict[str, Any]) -> dict[str, Any]:
        # PettingZoo names the mover in a string, on some steps. Libraries need numbers, on all.
        mover = self.aec_env.agent_selection if self.agents else None
        return {
            agent: {key: info[key] for key in _PLAIN_INFO} | {"to_move": agent == mover}
            for agent, info in infos.items()
        }


def _with_one_action_for_waiting(observations: dict[str, Any]) -> dict[str, Any]:
    """A masked softmax needs an action. With only one, a waiting agent adds no policy gradient."""
    for seen in observations.values():
        if not seen["action_mask"].any():
            seen["action_mask"][0] = 1
    return observations


env = raw_env = GoFishAECEnv


@with_options
def parallel_env(
    num_players: int | None = None,
    rules: RulesLike = "standard",
    *,
    opponents: Opponents = None,
    **options: Unpack[AECOptions],
) -> GoFishParallelEnv:
    """Make the game in PettingZoo's parallel form.

    Each step takes an action for every agent, and plays only the mover's. Each agent's info says
    whether it is `to_move`. The mask of any other agent allows action 0 alone, which does nothing.
    With `opponents`, the agents are the seats of one team, as in `env`.

    Args:
        ...

    Returns:
        A `ParallelEnv`.

    Raises:
        ValueError: If an option has a value that is not allowed.
        TypeError: If there is no such option.
    """
    return GoFishParallelEnv(GoFishAECEnv(num_players, rules, opponents=opponents, **options))
