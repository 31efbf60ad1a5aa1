"""Poor connections and quick fingers, in Chromium."""

import pytest

from tests.support import position
from tests.web.browsing import CARDS, PLAYERS, ask, bot_button, menu_of, press
from tests.web.support import Relay, running

pytestmark = pytest.mark.slow


def double_tap(page, control):
    box = control.bounding_box()
    for _ in range(2):
        page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def change_at_once(page, **values):
    """All in one task of the page, so that no answer from the server comes between them."""
    page.evaluate(
        """(values) => Object.entries(values).forEach(([label, value]) => {
            const control = document.querySelector(`:is(select, input)[data-key^="${label}"]`);
            control[control.type === "checkbox" ? "checked" : "value"] = value;
            control.dispatchEvent(new Event("change"));
        })""",
        values,
    )


def test_quick_changes_all_count_also_while_an_ask_is_acted_out(site, visitors, expect):
    ann, _ = site.table("Ann", "Raj", deal=False)
    page = visitors.of(ann)
    change_at_once(page, Seats="2", Ranks="9", Hand="One card", Pace="Slow", Allow=True)
    ann.until(lambda table: table["options"]["hints"])
    assert ann.table["setup"]["house_rules"] == {"num_ranks": 9, "give": "one"}
    ann.do("deal", turn=0)
    press(page, "Settings")
    ann.do("move", **ann.some_move())
    expect(page.locator(".act")).to_have_attribute("data-ending", "asking")
    change_at_once(page, Allow=False, Show=True)
    ann.until(lambda table: table["options"]["notes"])
    assert ann.table["options"] == {"hints": False, "notes": True, "log": True, "pace": "slow"}


def test_a_double_tap_counts_once(site, visitors, expect):
    ann = site.open()
    page = visitors.new(f"/t/{ann.code}")
    page.get_by_label("Your name").fill("Raj")
    # The worst case: by the second tap, "Stand up" lies under the finger.
    page.evaluate(
        """addEventListener("click", ({ clientX, clientY }) => new MutationObserver(() => {
            const button = document.querySelector("[data-key='Stand up']");
            const place = `position: fixed; left: ${clientX - 20}px; top: ${clientY - 20}px`;
            if (button) button.style.cssText = place;
        }).observe(document.body, { childList: true, subtree: true }), { once: true })"""
    )
    box = page.get_by_role("button", name="Sit down").bounding_box()
    touch = page.context.new_cdp_session(page)
    for seconds in 1.0, 1.3:  # by the finger's clock, however slow this machine is
        for kind in "mousePressed", "mouseReleased":
            click = {"type": kind, "button": "left", "clickCount": 1, "timestamp": 2e9 + seconds}
            touch.send("Input.dispatchMouseEvent", click | {"x": box["x"] + 40, "y": box["y"] + 20})
        page.get_by_role("button", name="Stand up").wait_for()
    raj = site.visit(ann.code, page.evaluate("localStorage.token"))
    assert raj.table["you"] == 1
    page = visitors.of(ann.do("deal", turn=0))
    double_tap(page, page.locator(CARDS).first)
    page.locator(CARDS).first.press("Enter")
    expect(page.locator(PLAYERS)).to_have_count(1)


def test_an_open_menu_stays_open_when_someone_sits(site, visitors, expect):
    ann = site.open()
    page = visitors.of(ann)
    menu_of(page, "Seats").click()
    for name in "Raj", "Kim":
        site.visit(ann.code).do("sit", name=name)
        expect(page.locator(".who b").last).to_have_text(name)
    assert menu_of(page, "Seats").evaluate("menu => menu.matches(':open')")


def test_a_silent_loss_is_told_keeps_the_pictures_and_drops_no_ask(
    tmp_path, visitors, stacked, expect
):
    stacked(position("A 2 3 3", "3 3 5 6"))
    limits = {"silence_seconds": 3, "host_away_seconds": 3}
    with running(tmp_path, **limits) as site, Relay().leading_to(site.port) as wifi:
        ann, raj = site.table("Ann", "Raj")
        ann.link.close()
        page = visitors.of(ann, url=f"http://127.0.0.1:{wifi.port}")
        assert not raj.caught_up().table["is_host"]
        wifi.is_cut = True
        ask(page, "threes", "Raj")
        expect(page.locator(".offline")).to_have_text("Reconnecting… Your move will be sent then.")
        press(page, "How to play")
        assert page.locator(".lesson .animal use").evaluate("use => use.getBBox().width") > 0
        assert raj.until(lambda table: table["is_host"]).table["turn"] == 1
        wifi.is_cut = False
        expect(page.locator(".board")).to_have_attribute("data-turn", "2")
        expect(page.locator(".offline")).to_be_empty()
        assert not raj.caught_up().table["is_host"]


@pytest.mark.parametrize("request_", ["api/server", "api/mine", "js/home.js", "css/pages.css"])
def test_the_home_page_comes_after_a_failed_request(visitors, expect, request_):
    page = visitors.new(prepare=lambda page: page.route(f"**/{request_}", abort, times=1))
    expect(page.locator(".opponents").first).to_have_css("display", "grid")


def test_a_request_that_hangs_is_given_up_and_can_be_made_again(visitors, expect):
    impatient = "AbortSignal.timeout = ((timeout) => () => timeout(300))(usual.bind(AbortSignal))"
    page = visitors.new()
    page.route("**/api/tables", lambda route: None, times=1)
    pike = bot_button(page, "Pike")
    pike.wait_for()
    page.evaluate(f"() => {{ window.usual = AbortSignal.timeout; {impatient} }}")
    pike.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("The server cannot be reached.")
    page.evaluate("() => { AbortSignal.timeout = usual }")
    pike.press("Enter")
    expect(page.locator(".board")).to_be_visible()


def abort(route):
    route.abort()
