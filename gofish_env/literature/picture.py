"""A scene of Literature as a picture."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from gofish_env.literature.scene import Scene
from gofish_env.literature.text.narration import SYMBOLS, headline, holdings, status
from gofish_env.text.canvas import EDGE, INK, PAPER, WHITE, WIDTH, Box, Canvas
from gofish_env.text.words import counted

_RED, _TEAMS, _CANCELLED = "#c0272d", ("#1d3f66", "#66293a"), "#4a524e"
_FACES = [*((symbol[:-1], symbol[-1]) for symbol in SYMBOLS[:-2]), ("R", "J"), ("B", "J")]
_SET_LABELS = [*((half, suit) for suit in "CDHS" for half in ("2-7", "9-A")), ("8", "J")]

# Pillow's font has no suits. Each is some outlines, as complex numbers within 1 of the middle.
_ANGLES = np.linspace(0, 2 * np.pi, 40)
_COSINES = np.cos(np.outer(_ANGLES, range(5)))
_HEART = np.sin(_ANGLES) ** 3 - 1j / 16 * (_COSINES @ [2, 13, -5, -2, -1])
_STEM = np.array([0, 0.35 + 1.1j, -0.35 + 1.1j])
_SUITS = {
    "C": [_STEM, *(at + 0.54 * np.exp(1j * _ANGLES) for at in (-0.55j, 0.5 + 0.2j, -0.5 + 0.2j))],
    "D": [np.array([-1.1j, 0.8, 1.1j, -0.8])],
    "H": [_HEART],
    "S": [_STEM, -0.9 * _HEART - 0.2j],
}


def draw_scene(scene: Scene) -> Image.Image:
    canvas = Canvas(scene)
    for seat, mat in canvas.mats():
        tally = f"team {seat % 2}, {counted(scene.hand_sizes[seat], 'card')}"
        canvas.seat(seat, mat, tally, _TEAMS[seat % 2])
        _draw_hand(canvas, mat, scene.hands[seat] or ())
    _draw_sets(canvas, scene)
    names, last = canvas.names, scene.latest
    told = " ".join(headline(event, names) for event in last)
    shown = [holdings(event.set, event.holders, names) for event in last if event.holders]
    canvas.talk(told, all(event.hit is not False for event in last), shown, status(scene, names))
    return canvas.picture()


def _draw_hand(canvas: Canvas, mat: Box, hand: Sequence[int]) -> None:
    """In the fewest rows that leave each card wide enough to read."""
    room = mat.width - 20
    rows = next((rows for rows in (1, 2) if len(hand) <= rows * (room // 26)), 3)
    columns, height = max(-(-len(hand) // rows), 1), min(102 / rows, 64)
    width = min(room / columns, height * 0.72)
    left, top = mat.middle[0] - width * columns / 2, mat.y + 83 - height * rows / 2
    for place, card in enumerate(hand):
        row, column = divmod(place, columns)
        box = Box(left + column * width + 1, top + row * height, width - 2, height - 2)
        _draw_card(canvas, box, *_FACES[card])


def _draw_sets(canvas: Canvas, scene: Scene) -> None:
    """A claimed set takes the colour of the team that scored it."""
    count = scene.rules.num_sets
    for set_, label in enumerate(_SET_LABELS[:count]):
        box = Box(WIDTH / 2 - 24 * -(-count // 2) + 48 * (set_ // 2), 184 + 52 * (set_ % 2), 44, 48)
        scorer = scene.claimed.get(set_)
        colour = _CANCELLED if scorer is None else _TEAMS[scorer]
        _draw_card(canvas, box, *label, colour if set_ in scene.claimed else PAPER)
    canvas.text(WIDTH / 2, 304, "Team 0: {}     Team 1: {}".format(*scene.scores), 16, WHITE)


def _draw_card(canvas: Canvas, box: Box, rank: str, suit: str, paper: str = PAPER) -> None:
    ink = WHITE if paper != PAPER else _RED if suit in "DH" or rank == "R" else INK
    (x, y), size = box.middle, min(box.width * 0.72, box.height * 0.4)
    canvas.box(box, 4, paper, EDGE)
    canvas.text(x, y - box.height * 0.2, rank, round(size), ink)
    if suit == "J":
        canvas.text(x, y + box.height * 0.22, "joker", round(size * 0.5), ink)
    for outline in _SUITS.get(suit, ()):
        points = x + 1j * (y + box.height * 0.22) + 0.4 * size * outline
        canvas.polygon([(point.real, point.imag) for point in points], ink)
