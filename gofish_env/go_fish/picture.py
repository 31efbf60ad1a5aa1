"""A scene of Go Fish as a picture."""

from collections import Counter
from collections.abc import Sequence

from PIL import Image

from gofish_env.go_fish.cards import SYMBOLS
from gofish_env.go_fish.scene import Scene
from gofish_env.go_fish.text.narration import narrate, status
from gofish_env.text.canvas import EDGE, GOLD, INK, PALE, PAPER, WHITE, WIDTH, Box, Canvas
from gofish_env.text.words import counted


def draw_scene(scene: Scene) -> Image.Image:
    canvas = Canvas(scene)
    for seat, mat in canvas.mats():
        cards, books = scene.hand_sizes[seat], scene.books[seat]
        canvas.seat(seat, mat, f"{counted(cards, 'card')}, {counted(len(books), 'book')}")
        _draw_hand(canvas, mat, scene.hands[seat] or ())
        _draw_books(canvas, mat, books)
    _draw_pond(canvas, scene)
    sentences = [narrate(event, canvas.names) for event in scene.latest]
    ask = scene.latest[0] if sentences and scene.latest[0].kind == "ask" else None
    headline = sentences.pop(0) if ask else ""
    canvas.talk(headline, bool(ask and ask.count), sentences, status(scene, canvas.names))
    return canvas.picture()


def _draw_hand(canvas: Canvas, mat: Box, hand: Sequence[int]) -> None:
    """One pile a rank, so that even a hand of 39 shows every rank and how many of it."""
    piles = Counter(hand)
    step = min(44, (mat.width - 20) / max(len(piles), 1))
    start = mat.middle[0] - step * len(piles) / 2
    for place, (rank, count) in enumerate(piles.items()):
        for layer in reversed(range(count)):
            card = Box(start + place * step + 1, mat.y + 53 - 10 * layer, step - 2, 54)
            canvas.box(card, 4, PAPER, EDGE)
            canvas.text(*card.middle, SYMBOLS[rank], min(round(card.width * 0.68), 24), INK)


def _draw_books(canvas: Canvas, mat: Box, books: Sequence[int]) -> None:
    step = min(24, (mat.width - 20) / max(len(books), 1))
    for place, rank in enumerate(books):
        tile = Box(mat.x + 10 + place * step, mat.y + 113, step - 2, 19)
        canvas.box(tile, 3, GOLD)
        canvas.text(tile.middle[0], tile.y + 10, SYMBOLS[rank], min(12, int(step * 0.7)), INK)


def _draw_pond(canvas: Canvas, scene: Scene) -> None:
    slot = Box(WIDTH / 2 - 26, 200, 52, 74)
    canvas.box(slot, 5, None, PALE)
    for layer in range(-(-scene.pond_size // 6)):
        canvas.back(slot._replace(x=slot.x - 1.5 * layer, y=slot.y - 1.5 * layer))
    label = f"Pond: {scene.pond_size}" if scene.pond_size else "The pond is empty"
    canvas.text(WIDTH / 2, 292, label if scene.rules.pond else "No pond", 14, WHITE)
