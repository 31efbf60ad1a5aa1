"""The PettingZoo environments."""

from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from pettingzoo import AECEnv
from pettingzoo.utils.conversions import turn_based_aec_to_parallel_wrapper

from gofish_env.checks import one_of
from gofish_env.display.renderer import FRAMES_A_SECOND, RENDER_MODES, Renderer
from gofish_env.envs.self_play import deal_all, step_one
from gofish_env.envs.store import Reward, Tables, never_starts
from gofish_env.game.actions import checked_action
from gofish_env.game.game import Game
from gofish_env.game.observation import full_state, observe, state_upper_bounds
from gofish_env.game.rules import Rules, resolve_rules
from gofish_env.game.state import Array


class GoFishAECEnv(AECEnv):
    """Every seat is an agent. It makes the checks of PettingZoo's usual wrappers itself."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "gofish_v0",
        "render_modes": list(RENDER_MODES),
        "render_fps": FRAMES_A_SECOND,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        num_players: int | None = None,
        rules: Rules | str = "standard",
        *,
        reward: Reward = "win",
        on_illegal: str = "refuse",
        observation: str = "tracked",
        render_mode: str | None = None,
        viewer: int | str | None = None,
    ) -> None:
        super().__init__()
        self.rules = resolve_rules(rules, num_players)
        self._tables = tables = Tables(self.rules, 1, reward, on_illegal, observation, True)
        self._renderer = Renderer(self.rules, render_mode, viewer)
        self.render_mode = render_mode
        self._seats = {f"player_{seat}": seat for seat in range(self.rules.num_players)}
        self.possible_agents = list(self._seats)
        self.agents: list[str] = []
        self.action_spaces = {
            agent: spaces.Discrete(tables.num_actions) for agent in self.possible_agents
        }
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=tables.observation_space(),
                action_mask=spaces.Box(0, 1, (tables.num_actions,), np.int8),
            )
            for agent in self.possible_agents
        }
        high = state_upper_bounds(self.rules)
        self.state_space = spaces.Box(np.zeros_like(high), high, dtype=np.float32)
        self._rewards, self._flags = np.zeros(self.rules.num_players), np.zeros(3, bool)
        self._over = True

    @property
    def game(self) -> Game:
        """The game in play, with every card on show."""
        return self._tables.window(0)

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[one_of("agent", agent, self._seats)]

    def action_space(self, agent: str) -> spaces.Discrete[np.int64]:
        return self.action_spaces[one_of("agent", agent, self._seats)]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        games, logs = self._tables.undealt(seed, options)
        if not deal_all(games):
            raise never_starts(games)
        self._tables.games, self._tables.logs, self._over = games, logs, False
        self.agents = self.possible_agents.copy()
        self.agent_selection = self.agents[games["public"]["current"][0]]
        self._skip_agent_selection = None
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {"illegal": False} for agent in self.agents}
        if self.render_mode == "human":
            self.render()

    def step(self, action: Any) -> None:
        tables, agents = self._tables, self.agents
        if self._over:
            if not agents:
                raise ResetNeeded("no game is in play; call reset()")
            self._was_dead_step(action)
            return
        action = checked_action(action, tables.num_actions)
        if tables.on_illegal == "raise":
            tables.vet(np.array([action]))
        mover = self.agent_selection
        seat = step_one(tables.games, tables.logs, action, tables.terms, self._rewards, self._flags)
        terminated, truncated, illegal = self._flags.tolist()
        rewards = self._rewards.tolist()
        self.rewards = dict(zip(agents, rewards))  # noqa: B905 (the keyword costs time)
        self._cumulative_rewards[mover] = 0.0
        if any(rewards):
            self._accumulate_rewards()
        self.infos = {agent: {"illegal": False} for agent in agents}
        self.agent_selection = agents[seat]
        if terminated or truncated:
            self._over = True
            self.terminations = dict.fromkeys(agents, terminated)
            self.truncations = dict.fromkeys(agents, truncated)
            self.agent_selection = agents[0]
        if illegal:
            self.infos[mover]["illegal"] = True
            tables.count_illegal(1)
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Array]:
        tables = self._tables
        if self._over or agent not in self._seats:
            tables.require_reset()
            one_of("agent", agent, self._seats)
        observation, mask = np.empty(tables.size, np.float32), np.empty(tables.num_actions, np.int8)
        observe(tables.games, self._seats[agent], tables.recent, observation, mask)
        return {"observation": observation, "action_mask": mask}

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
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
        self._tables.require_reset()
        return super().agent_iter(max_iter)

    def state(self) -> Array:
        """Every hand and the table, for a centralised critic."""
        self._tables.require_reset()
        return np.asarray(full_state(self._tables.games, self.rules)[0])

    def render(self, mode: str | None = None) -> Any:
        """Show the selected agent's side of the table. `mode` is ignored: RLlib passes one."""
        return self._renderer.render(self.game, self._seats[self.agent_selection])

    def close(self) -> None:
        """There is nothing to release."""


class GoFishParallelEnv(turn_based_aec_to_parallel_wrapper):
    """All agents hand in an action, and only the mover's is played."""

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        observations, infos = super().reset(seed, options)
        return observations, self._naming_the_mover(infos)

    def step(self, actions: dict[str, Any]) -> Any:
        self.aec_env.unwrapped._tables.require_reset()
        if self.agents and self.aec_env.agent_selection not in actions:
            raise ValueError(f"there is no action for {self.aec_env.agent_selection}, the mover")
        *outcome, infos = super().step(actions)
        self.agents: list[str] = list(self.agents)
        return *outcome, self._naming_the_mover(infos)

    def _naming_the_mover(self, infos: dict[str, Any]) -> dict[str, Any]:
        # PettingZoo names the mover in a string, on some steps. Libraries need numbers, on all.
        mover = self.aec_env.agent_selection if self.agents else None
        return {
            agent: {"illegal": info["illegal"], "to_move": agent == mover}
            for agent, info in infos.items()
        }


env = raw_env = GoFishAECEnv


def parallel_env(*args: Any, **options: Any) -> GoFishParallelEnv:
    """The game in PettingZoo's parallel form. Takes the options of `env`."""
    return GoFishParallelEnv(GoFishAECEnv(*args, **options))
