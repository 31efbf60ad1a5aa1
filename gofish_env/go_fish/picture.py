"""A scene as a picture of a card table, drawn with Pillow."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from PIL import Image, ImageDraw, ImageFont

from gofish_env.core.display.words import counted, printable
from gofish_env.go_fish.cards import SYMBOLS
from gofish_env.go_fish.scene import Scene
from gofish_env.go_fish.text.narration import narrate, status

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


_NEAR = Box(182, 408, 500, 142)
_LEFT, _RIGHT = Box(26, 180, 262, 140), Box(576, 180, 262, 140)
_FAR_LEFT, _FAR, _FAR_RIGHT = (Box(x, 26, 262, 140) for x in (26, 301, 576))
_ACROSS = Box(232, 26, 400, 140)
# By the number of players: the viewer's mat, then the others round to the left.
_MATS = {
    2: (_NEAR, _ACROSS),
    3: (_NEAR, Box(56, 26, 360, 140), Box(448, 26, 360, 140)),
    4: (_NEAR, _LEFT, _ACROSS, _RIGHT),
    5: (_NEAR, _LEFT, Box(116, 26, 306, 140), Box(442, 26, 306, 140), _RIGHT),
    6: (_NEAR, _LEFT, _FAR_LEFT, _FAR, _FAR_RIGHT, _RIGHT),
}


class _Canvas:
    def __init__(self) -> None:
        self.image = Image.new("RGB", (WIDTH * _SCALE, HEIGHT * _SCALE), ROOM)
        self.pen = ImageDraw.Draw(self.image)

    def box(
        self, box: Box, radius: float, fill: str | None, outline: str | None = None, line: int = 1
    ) -> None:
        corners = [_SCALE * at for at in (box.x, box.y, box.x + box.width, box.y + box.height)]
        self.pen.rounded_rectangle(corners, radius * _SCALE, fill, outline, line * _SCALE)

    def text(
        self, x: float, y: float, text: str, size: int, colour: str, anchor: str = "mm"
    ) -> None:
        self.pen.text((x * _SCALE, y * _SCALE), text, colour, _font(size), anchor)

    def card(self, box: Box, rank: int | None) -> None:
        """Face up if it has a rank."""
        self.box(box, 4, PAPER, EDGE)
        if rank is None:
            self.box(Box(box.x + 3, box.y + 3, box.width - 6, box.height - 6), 2, BACK)
        else:
            size = min(round(box.width * 0.68), 24)
            self.text(box.x + box.width / 2, box.y + box.height / 2, SYMBOLS[rank], size, INK)


@cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size * _SCALE)


def draw_scene(scene: Scene) -> Image.Image:
    canvas = _Canvas()
    canvas.box(Box(4, 4, WIDTH - 8, HEIGHT - 8), 36, RAIL)
    canvas.box(Box(14, 14, WIDTH - 28, HEIGHT - 28), 26, FELT)
    players = scene.rules.num_players
    for places, mat in enumerate(_MATS[players]):
        _draw_seat(canvas, scene, ((scene.viewer or 0) + places) % players, mat)
    _draw_pond(canvas, scene)
    _draw_talk(canvas, scene)
    return canvas.image.reduce(_SCALE)


def _draw_seat(canvas: _Canvas, scene: Scene, seat: int, mat: Box) -> None:
    lit = seat == scene.mover or seat in scene.winners
    canvas.box(mat, 12, MAT, GOLD if lit else None, 2)
    tally = f"{counted(scene.hand_sizes[seat], 'card')}, {counted(len(scene.books[seat]), 'book')}"
    canvas.text(mat.x + 12, mat.y + 17, _short(scene.names[seat]), 15, GOLD if lit else WHITE, "lm")
    canvas.text(mat.x + mat.width - 12, mat.y + 17, tally, 12, PALE, "rm")
    room, hand = Box(mat.x + 10, mat.y + 33, mat.width - 20, 74), scene.hands[seat]
    if hand is None:
        _draw_backs(canvas, room, scene.hand_sizes[seat])
    else:
        _draw_faces(canvas, room, hand)
    books = scene.books[seat]
    step = min(24, room.width / max(len(books), 1))
    for place, rank in enumerate(books):
        tile = Box(room.x + place * step, mat.y + 113, step - 2, 19)
        canvas.box(tile, 3, GOLD)
        canvas.text(
            tile.x + tile.width / 2, tile.y + 10, SYMBOLS[rank], min(12, int(step * 0.7)), INK
        )


def _draw_backs(canvas: _Canvas, room: Box, count: int) -> None:
    width = 40
    step = min(18, (room.width - width) / max(count - 1, 1))
    start = room.x + (room.width - width - step * (count - 1)) / 2
    for place in range(count):
        canvas.card(Box(start + place * step, room.y + 8, width, 58), None)


def _draw_faces(canvas: _Canvas, room: Box, hand: Sequence[int]) -> None:
    """One pile a rank, so that even a hand of 39 shows every rank and how many of it."""
    piles = Counter(hand)
    step = min(44, room.width / max(len(piles), 1))
    start = room.x + (room.width - step * len(piles)) / 2
    for place, (rank, count) in enumerate(piles.items()):
        for layer in range(count):
            y = room.y + 20 - 10 * (count - 1 - layer)
            canvas.card(Box(start + place * step + 1, y, step - 2, 54), rank)


def _draw_pond(canvas: _Canvas, scene: Scene) -> None:
    slot = Box(WIDTH / 2 - 26, 200, 52, 74)
    canvas.box(slot, 5, None, PALE)
    for layer in range(-(-scene.pond_size // 6)):
        canvas.card(slot._replace(x=slot.x - 1.5 * layer, y=slot.y - 1.5 * layer), None)
    label = f"Pond: {scene.pond_size}" if scene.pond_size else "The pond is empty"
    canvas.text(WIDTH / 2, 292, label if scene.rules.pond else "No pond", 14, WHITE)


def _draw_talk(canvas: _Canvas, scene: Scene) -> None:
    names = [_short(name) for name in scene.names]
    told = [narrate(event, names) for event in scene.latest]
    if scene.latest and scene.latest[0].kind == "ask":
        colour = GOLD if scene.latest[0].count else CORAL
        canvas.text(WIDTH / 2, 340, told.pop(0), 18, colour)
    while len(" ".join(told)) > 115:
        told[-2:] = ["..."] if told[-1] == "..." else [told[-2], "..."]
    canvas.text(WIDTH / 2, 365, " ".join(told), 14, WHITE)
    canvas.text(WIDTH / 2, 388, status(scene, names), 14, PALE)


def _short(name: str) -> str:
    name = printable(name)
    return name if len(name) <= 16 else "..." + name[-13:]
