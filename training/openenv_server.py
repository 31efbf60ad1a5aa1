"""The text environment, served through OpenEnv for TRL and other trainers that read it.

python training/openenv_server.py --port 8000 --prompt history --opponents memory

Each WebSocket connection has a game of its own. An action is
{"reply": "<answer>Player 1, kings</answer>"}.
"""

import argparse
import os
from functools import partial
from typing import Any

# OpenEnv's dependencies read these as they are imported. Left alone, some would call home.
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["FASTMCP_CHECK_FOR_UPDATES"] = "off"

import gymnasium as gym
import uvicorn
from openenv.core.env_server.http_server import create_fastapi_app
from openenv.core.env_server.interfaces import Environment
from openenv.core.env_server.types import Action, Observation, State


class Reply(Action):
    reply: str


class Prompt(Observation):
    """The prompt, and the step's `info`."""

    prompt: str
    legal_asks: list[str]
    illegal: bool
    unreadable: bool
    seat: int
    win_share: float
    truncated: bool = False


class GoFish(Environment[Reply, Prompt, State]):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, **options: Any) -> None:
        super().__init__()
        self.env, self._state = gym.make("gofish_env:GoFishText-v1", **options), State()

    @property
    def state(self) -> State:
        """Any client may read this, so it holds no card."""
        return self._state

    def reset(self, seed: int | None = None, episode_id: str | None = None, **more: Any) -> Prompt:
        if more:
            raise ValueError(f"reset takes no {', '.join(more)}; set options as the server starts")
        prompt, info = self.env.reset(seed=seed)
        self._state = State(episode_id=episode_id)
        return Prompt(prompt=prompt, **info)

    def step(self, action: Reply, timeout_s: float | None = None, **_: Any) -> Prompt:
        prompt, reward, terminated, truncated, info = self.env.step(action.reply)
        self._state.step_count += 1
        done = terminated or truncated
        return Prompt(prompt=prompt, reward=reward, done=done, truncated=truncated, **info)


def make_app(sessions: int, **options: Any) -> Any:
    GoFish(**options).reset(seed=0)  # Refuse bad options, and compile, before any client waits.
    # `create_app` would add a web interface if an environment variable asked for one.
    app = create_fastapi_app(partial(GoFish, **options), Reply, Prompt, sessions, env_name="gofish")
    # These pages load their scripts from other sites.
    app.router.routes[:] = [r for r in app.routes if not r.path.startswith(("/docs", "/redoc"))]
    return app


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", default="127.0.0.1", help="anyone who can reach it may play")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--sessions", type=int, default=64, help="the most games at once")
    parser.add_argument("--players", type=int, dest="num_players")
    parser.add_argument("--rules", default="standard", help="such as quick or literature")
    parser.add_argument("--opponents", default="memory")
    parser.add_argument("--partners", help="in Literature")
    parser.add_argument("--reward", default="win")
    parser.add_argument("--on-illegal", default="random")
    parser.add_argument("--prompt", default="history")
    parser.add_argument("--list-asks", action=argparse.BooleanOptionalAction, default=True)
    settings = vars(parser.parse_args())
    host, port = settings.pop("host"), settings.pop("port")
    if not 0 <= port < 2**16:
        parser.error(f"--port must be from 0 to 65535, not {port}")
    try:
        served = make_app(**settings)
    except ValueError as error:
        raise SystemExit(f"error: {error}") from None
    uvicorn.run(served, host=host, port=port, access_log=False)
