"""The render modes that every environment offers."""

import warnings

import numpy as np

from gofish_env.checks import one_of, whole_number
from gofish_env.engine.game import AnyGame
from gofish_env.engine.rules import BaseRules
from gofish_env.jit.records import Array
from gofish_env.text.wording import wording

RENDER_MODES = ("ansi", "human", "rgb_array")
FRAMES_A_SECOND = 1
SPECTATOR = "spectator"


class Renderer:
    """`viewer` is a seat, "spectator" to see every hand, or None for the agent's own seat."""

    def __init__(self, rules: BaseRules, mode: str | None, viewer: int | str | None) -> None:
        self.mode = None if mode is None else one_of("render_mode", mode, RENDER_MODES)
        if viewer not in (None, SPECTATOR):
            viewer = whole_number("viewer, if not 'spectator',", viewer, 0, rules.num_players - 1)
        self.viewer = viewer
        if self.mode:
            wording(rules)  # A game that has none is refused now, and not at its first frame.

    def render(self, game: AnyGame, agents_seat: int) -> str | Array | None:
        if self.mode is None:
            warnings.warn("render() needs a render_mode when the environment is made", stacklevel=3)
            return None
        viewer = agents_seat if self.viewer is None else self.viewer
        seat = None if isinstance(viewer, str) else viewer
        words = wording(game.rules)
        scene = words.scene(game, seat, face_up=seat is None)
        if self.mode == "rgb_array":
            return np.array(words.draw(scene))
        events = [words.narrate(event, scene.names) for event in scene.latest]
        text = "\n".join([*events, *words.seat_lines(scene), words.status(scene, scene.names), ""])
        if self.mode == "human":
            print(text)
            return None
        return text
