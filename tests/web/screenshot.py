"""Makes the picture in docs/serving.md, from seeded games.

python -m tests.web.screenshot
"""

import io
import tempfile
from pathlib import Path

from PIL import Image

from tests.support import ROOT
from tests.web.browsing import CARDS, PHONE, Visitors, chromium, press
from tests.web.support import play, running

GAP = 20


def picture(page):
    return Image.open(io.BytesIO(page.screenshot(animations="disabled")))


def at_own_turn(site, visitors, game, asks):
    (ann,) = play(site.table("Ann", *["memory"] * 5, game=game, options={"hints": True}), asks)
    return visitors.of(ann.until(lambda table: table["game"]["legal"]))


def main():
    with tempfile.TemporaryDirectory() as folder, running(Path(folder)) as site, chromium() as app:
        visitors = Visitors(app, site.url)
        page = at_own_turn(site, visitors, "go_fish", asks=3)
        page.locator(CARDS).nth(1).tap()
        pictures = [picture(page)]
        page = at_own_turn(site, visitors, "literature", asks=3)
        page.locator(".sets button:enabled").nth(2).tap()
        pictures.append(picture(page))
        press(page, "Claim")
        page.locator(".set-menu input").first.check()
        for number, row in enumerate(page.locator(".claim-row .radios").all()):
            row.locator("input").nth(number % 2).check()
        pictures.append(picture(page))
    width, height = PHONE["viewport"].values()
    sheet = Image.new("RGB", (len(pictures) * (width + GAP) - GAP, height), "white")
    for place, each in enumerate(pictures):
        sheet.paste(each, (place * (width + GAP), 0))
    sheet.save(ROOT / "docs" / "images" / "browser.png", optimize=True)


if __name__ == "__main__":
    main()
