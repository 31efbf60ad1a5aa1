"""The card table on which every game is drawn, with Pillow."""

import textwrap
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from PIL import Image, ImageDraw, ImageFont

from gofish_env.text.scene import BaseScene
from gofish_env.text.words import printable

WIDTH, HEIGHT = 864, 576
_SCALE = 2  # Drawn large and reduced, because Pillow does not smooth the edges of shapes.

ROOM, RAIL, FELT, MAT = "#182026", "#5b3a21", "#1e6b4c", "#17573d"
PAPER, EDGE, INK, BACK = "#fbf8f0", "#8d8a80", "#22262b", "#27508f"
WHITE, PALE, GOLD, CORAL = "#ffffff", "#b9d9c8", "#f2c14e", "#ff9478"


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def middle(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2


_NEAR, _ACROSS = Box(182, 408, 500, 142), Box(232, 26, 400, 140)
_LEFT, _RIGHT = Box(26, 180, 262, 140), Box(576, 180, 262, 140)
_FAR_ROW, _NEAR_ROW = ([Box(x, y, 262, 140) for x in (26, 301, 576)] for y in (26, 410))
# By the number of players: the viewer's mat, then the others round to the left.
_MATS = {
    2: (_NEAR, _ACROSS),
    3: (_NEAR, Box(56, 26, 360, 140), Box(448, 26, 360, 140)),
    4: (_NEAR, _LEFT, _ACROSS, _RIGHT),
    5: (_NEAR, _LEFT, Box(116, 26, 306, 140), Box(442, 26, 306, 140), _RIGHT),
    6: (_NEAR, _LEFT, *_FAR_ROW, _RIGHT),
    8: (_NEAR_ROW[1], _NEAR_ROW[0], _LEFT, *_FAR_ROW, _RIGHT, _NEAR_ROW[2]),
}


class Canvas:
    def __init__(self, scene: BaseScene) -> None:
        self.scene, self.names = scene, [_short(name) for name in scene.names]
        self._image = Image.new("RGB", (WIDTH * _SCALE, HEIGHT * _SCALE), ROOM)
        self._pen = ImageDraw.Draw(self._image)
        self.box(Box(4, 4, WIDTH - 8, HEIGHT - 8), 36, RAIL)
        self.box(Box(14, 14, WIDTH - 28, HEIGHT - 28), 26, FELT)

    def picture(self) -> Image.Image:
        return self._image.reduce(_SCALE)

    def mats(self) -> Iterator[tuple[int, Box]]:
        """Each seat, with its place at the table."""
        players = len(self.names)
        for places, mat in enumerate(_MATS[players]):
            yield ((self.scene.viewer or 0) + places) % players, mat

    def seat(self, seat: int, mat: Box, tally: str, colour: str = MAT) -> None:
        """The mat, the name, and the hand if it is face down."""
        lit = seat == self.scene.mover or seat in self.scene.winners
        self.box(mat, 12, colour, GOLD if lit else None, 2)
        self.text(mat.x + 12, mat.y + 17, self.names[seat], 15, GOLD if lit else WHITE, "lm")
        self.text(mat.x + mat.width - 12, mat.y + 17, tally, 12, PALE, "rm")
        count = self.scene.hand_sizes[seat] if self.scene.hands[seat] is None else 0
        step = min(18, (mat.width - 60) / max(count - 1, 1))
        start = mat.middle[0] - 20 - step * (count - 1) / 2
        for place in range(count):
            self.back(Box(start + place * step, mat.y + 41, 40, 58))

    def talk(self, headline: str, is_good: bool, more: Sequence[str], status: str) -> None:
        """The last move, what came of it, and whose turn it is."""
        self.text(WIDTH / 2, 340, headline, 18, GOLD if is_good else CORAL)
        details = textwrap.shorten(" ".join(more), 115, placeholder=" ...")
        self.text(WIDTH / 2, 365, details, 14, WHITE)
        self.text(WIDTH / 2, 388, status, 14, PALE)

    def back(self, card: Box) -> None:
        self.box(card, 4, PAPER, EDGE)
        self.box(Box(card.x + 3, card.y + 3, card.width - 6, card.height - 6), 2, BACK)

    def box(
        self, box: Box, radius: float, fill: str | None, outline: str | None = None, line: int = 1
    ) -> None:
        corners = [_SCALE * at for at in (box.x, box.y, box.x + box.width, box.y + box.height)]
        self._pen.rounded_rectangle(corners, radius * _SCALE, fill, outline, line * _SCALE)

    def polygon(self, points: Sequence[tuple[float, float]], fill: str) -> None:
        self._pen.polygon([(x * _SCALE, y * _SCALE) for x, y in points], fill)

    def text(
        self, x: float, y: float, text: str, size: int, colour: str, anchor: str = "mm"
    ) -> None:
        self._pen.text((x * _SCALE, y * _SCALE), text, colour, _font(size), anchor)


@cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size * _SCALE)


def _short(name: str) -> str:
    name = printable(name)
    return name if len(name) <= 16 else "..." + name[-13:]
