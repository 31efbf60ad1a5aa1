"""People at real pages, in Chromium. Each has a browser context, which shares nothing."""

import os
import shutil
from contextlib import contextmanager

PHONE = {"viewport": {"width": 390, "height": 760}, "has_touch": True}
SMALL_PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True}
TINY_PHONE = {"viewport": {"width": 320, "height": 568}, "has_touch": True}
SIDEWAYS = {"viewport": {"width": 640, "height": 320}, "has_touch": True}
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
CARDS, PLAYERS = ".hand button:enabled", ".seat:enabled"
PATIENCE_MS = 60_000
_UNWANTED = [
    # A window's own toolbar, which nobody sees, costs more than a page of the game.
    *("InitialWebUI", "WebUIReloadButton", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup"),
    # The flag replaces Playwright's own, which keeps Chromium steady and off the network.
    *("AimEnabled", "HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "LensOverlay"),
    *("MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints", "PreconnectToSearch"),
    *("DestroyProfileOnBrowserClose", "PaintHolding"),
]


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert program, "install Chromium, or name its program in $CHROMIUM"
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--no-proxy-server", f"--disable-features={','.join(_UNWANTED)}"]
        browser = playwright.chromium.launch(executable_path=program, args=flags)
        yield browser
        browser.close()


class Visitors:
    """Opens pages, and notes each script error, broken policy and request to another site."""

    def __init__(self, browser, url):
        self.browser, self.url, self.contexts, self.faults = browser, url, [], []

    def new(self, path="/", screen=PHONE, motion="reduce", token=None, url=None, prepare=None):
        """`url` is another address of the server, and `prepare` gets the page before it loads."""
        context = self.browser.new_context(**screen, reduced_motion=motion)
        own = self.url, url or self.url
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: self.faults.append(error.error))
        context.on("request", lambda r: r.url.startswith(own) or self.faults.append(r.url))
        context.on("console", lambda m: "Security Policy" in m.text and self.faults.append(m.text))
        self.contexts.append(context)
        if token:
            context.add_init_script(f"if (location.host) localStorage.token = '{token}'")
        page = context.new_page()
        if prepare:
            prepare(page)
        page.goto(own[1] + path)
        return page

    def of(self, device, **options):
        """A page for a device that is at a table already, which saves setting that up by taps."""
        page = self.new(f"/t/{device.code}", token=device.token, **options)
        page.locator("main").wait_for()
        return page

    def table(self, *players, preset="standard", ranks=None, **options):
        """A page for each person. A name that ends in "bot" is a bot."""
        pages = [host := self.new(**options)]
        host.get_by_label("Your name").fill(players[0])
        press(host, "Open a table")
        choose(host, "Seats", str(len(players)))
        choose(host, "Game", preset.replace("_", " "))
        choose(host, "Pace", "No pauses")
        if ranks:
            host.get_by_text("House rules").click()
            choose(host, "Ranks in the deck", str(ranks))
        for seat, player in list(enumerate(players, start=1))[1:]:
            if player.endswith("bot"):
                choose(host, f"Who plays seat {seat}", player)
                continue
            pages.append(page := self.new(host.url.removeprefix(self.url), **options))
            sit(page, player)
            host.get_by_text(player, exact=True).wait_for()
        press(host, "Deal")
        for page in pages:
            page.locator(".board").wait_for()
        return pages

    def close(self):
        for context in self.contexts:
            context.close()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def bot_button(page, name, game="Go Fish"):
    return page.locator(f"[data-key^='{game} with']").get_by_role("button", name=name)


def sit(page, name):
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Your name").press("Enter")


def menu_of(page, label):
    return page.get_by_role("combobox", name=label, exact=True)


def ask(page, rank, name):
    page.get_by_role("button", name=f"{rank},").tap()
    page.locator(PLAYERS, has_text=name).tap()


def upload(page, record):
    file = {"name": "game.json", "mimeType": "application/json", "buffer": record.encode()}
    page.get_by_label("A JSON file").set_input_files(file)


def overflow(page):
    """By how many pixels the page is wider, and higher, than its screen."""
    return page.evaluate(
        "[document.documentElement.scrollWidth - innerWidth,"
        " document.documentElement.scrollHeight - innerHeight]"
    )


def choose(page, label, text):
    """Pick the option that starts with the text, and wait until the server has agreed."""
    menu = menu_of(page, label)
    menu.wait_for()
    options = menu.locator("option").all_inner_texts()
    wanted = next(each for each in options if each.lower().startswith(text.lower()))
    menu.select_option(label=wanted)
    menu.locator("option[selected]", has_text=wanted).wait_for(state="attached")


# One ask, by the page's own buttons. A scripted click costs a tenth of a pointer's.
_ASK = """async ([cards, players]) => {
    const board = document.querySelector(".board"), turn = Number(board.dataset.turn);
    const tap = async (selector, salt) => {
        const offered = document.querySelectorAll(selector);
        offered[((turn * salt) % 101) % offered.length].click();
    };
    if (board.dataset.phase === "card" && !document.querySelector(".offline").textContent) {
        await tap(cards, 7919);
        await tap(players, 104729);
        return "asked";
    }
    await new Promise((resolve) => setTimeout(resolve, 10));
    return board.dataset.phase;
}"""


def play(pages, asks=2000):
    """Play on, until every page shows the end or these people have made so many asks."""
    for _ in range(20_000):
        phases = []
        for page in pages:
            phases.append(page.evaluate(_ASK, [CARDS, PLAYERS]))
            if (asks := asks - (phases[-1] == "asked")) == 0:
                return
        if set(phases) == {"over"}:
            return
    raise AssertionError("the game does not go on")


def hand(page):
    return [each.get_attribute("aria-label") for each in page.locator(".hand button").all()]
