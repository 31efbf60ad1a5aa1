"""Scenes as an animated GIF.

Pillow's own writer keeps every frame until the last is drawn. Here each is encoded as it comes.
"""

from collections.abc import Sequence

import numpy as np
from PIL import GifImagePlugin, Image

from gofish_env.storage.files import PathLike, replacing
from gofish_env.text.canvas import HEIGHT, WIDTH
from gofish_env.text.scene import BaseScene
from gofish_env.text.wording import wording

_COLOURS = 96
_UNCHANGED = _COLOURS  # the transparent colour, through which the frame before shows
_END_OF_FILE = b";"


def save_gif(scenes: Sequence[BaseScene], path: PathLike, seconds: float = 1.2) -> None:
    palette, before = _palette(scenes), np.full((HEIGHT, WIDTH), _UNCHANGED, np.uint8)
    with replacing(path) as file:
        header, _ = GifImagePlugin.getheader(palette.crop((0, 0, WIDTH, HEIGHT)), info={"loop": 0})
        file.writelines(header)
        for number, scene in enumerate(scenes, start=1):
            picture = wording(scene.rules).draw(scene)
            frame = np.array(picture.quantize(palette=palette, dither=Image.Dither.NONE))
            changes = Image.fromarray(np.where(frame == before, _UNCHANGED, frame))
            duration = 1000 * seconds * (3 if number == len(scenes) else 1)
            blocks = GifImagePlugin.getdata(changes, duration=duration, transparency=_UNCHANGED)
            file.writelines(blocks)
            before = frame
        file.write(_END_OF_FILE)


def _palette(scenes: Sequence[BaseScene]) -> Image.Image:
    """One palette for all frames keeps the file small, since only changes are then stored."""
    sheet = Image.new("RGB", (WIDTH, 3 * HEIGHT))
    for place, scene in enumerate((scenes[0], scenes[len(scenes) // 2], scenes[-1])):
        sheet.paste(wording(scene.rules).draw(scene), (0, place * HEIGHT))
    return sheet.quantize(_COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=2)
