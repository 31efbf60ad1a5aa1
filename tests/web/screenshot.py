"""Makes the README's picture, from seeded games.

python -m tests.web.screenshot
"""

import io
import tempfile
from pathlib import Path

from PIL import Image

from tests.support import ROOT
from tests.web.browsing import CARDS, Visitors, chromium, play
from tests.web.support import running

HEIGHT, GAP = 760, 20


def picture(page):
    return Image.open(io.BytesIO(page.screenshot(animations="disabled")))


def main():
    with tempfile.TemporaryDirectory() as folder, running(Path(folder)) as site, chromium() as app:
        visitors = Visitors(app, f"http://127.0.0.1:{site.port}")
        bots = ["Minnow bot"] * 2
        ann, _ = pages = visitors.table("Ann", *bots, "Raj", *bots)
        play(pages, asks=4)
        ann.locator(CARDS).or_(ann.get_by_text("Raj to ask")).first.wait_for()
        phone, desktop = pages if ann.locator(CARDS).count() else pages[::-1]
        phone.locator(CARDS).nth(1).tap()
        desktop.set_viewport_size({"width": 1100, "height": HEIGHT})
        left, right = picture(phone), picture(desktop)
    both = Image.new("RGB", (left.width + GAP + right.width, HEIGHT), "white")
    both.paste(left)
    both.paste(right, (left.width + GAP, 0))
    both.save(ROOT / "docs" / "images" / "browser.png", optimize=True)


if __name__ == "__main__":
    main()
