"""Literature on a phone and by keyboard, and a study, in Chromium."""

import pytest

from gofish_env.literature import Game
from tests.literature.support import dealt
from tests.web.browsing import (
    SIDEWAYS,
    SMALL_PHONE,
    bot_button,
    choose,
    overflow,
    press,
    sit,
)
from tests.web.support import play
from tests.web.test_literature import SIX, move, table
from tests.web.test_study import serving, study_with

pytestmark = pytest.mark.slow


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def test_a_game_from_one_tap_to_its_review_on_a_small_screen(site, visitors, stacked, expect):
    stacked(dealt("000121", "034444", "003355"))
    page = visitors.new(screen=SMALL_PHONE)
    bot_button(page, "Minnow", "Literature").click()
    expect(page.locator(".prompt")).to_be_focused()
    ann = site.visit(page.url[-5:], page.evaluate("localStorage.token"))
    ann.do("allow", options={"pace": "fast"})
    expect(page.get_by_role("group", name="low clubs").get_by_role("img")).to_have_count(3)

    page.get_by_role("button", name="5 of clubs").click()
    expect(page.locator(".player:enabled")).to_have_count(3)
    page.get_by_role("button", name="Bob").click()
    expect(page.locator(".move")).to_contain_text("You ask Bob for the 5♣, and get it.")
    expect(page.locator(".prompt")).to_be_focused()

    keys(page, "Tab", "Tab", "Tab", "ArrowDown", "ArrowUp", "Enter")  # past Hint and Claim
    expect(page.locator(".prompt")).to_contain_text("Who has the 7 of clubs?")
    keys(page, "Enter")
    expect(page.get_by_role("img", name="Your 7 of clubs")).to_be_visible()
    expect(page.locator(".prompt")).to_be_focused()

    press(page, "Claim")
    page.get_by_role("radio", name="low clubs").check()
    expect(page.get_by_role("button", name="Check my claim")).to_be_disabled()
    page.get_by_role("radiogroup", name="6 of clubs").get_by_role("radio", name="Carol").check()
    page.get_by_role("button", name="Check my claim").press("Enter")
    expect(page.get_by_role("heading", name="Claim the low clubs?")).to_be_focused()
    assert ann.caught_up().game["won"] == [[], []]
    keys(page, "Tab", "Enter")
    expect(page.get_by_role("region", name="Your team").get_by_label("low clubs")).to_be_visible()
    expect(page.locator(".move")).to_contain_text(["for the 7♣", "You claim the low clubs."])
    assert overflow(page) == [0, 0]

    play([ann.do("allow", options={"pace": "instant"})])
    expect(page.locator(".ending h2")).to_have_text(ann.game["status"])
    page.get_by_role("link", name="Review").click()
    choose(page, "Policy", "champion-v0")
    expect(page.get_by_role("row", name="played next")).to_contain_text("for the 5 of clubs")
    own_beliefs = page.locator(".beliefs tbody tr").first.locator("td")
    expect(own_beliefs).to_have_text(["100, and it is there"] * 3 + ["0"] * 3)
    assert overflow(page)[0] == 0


def test_the_host_arranges_teams_and_a_guest_claims_out_of_turn(site, visitors, stacked, expect):
    stacked(dealt("000022", "111333", players=4, claim_when="any_time"))
    host = visitors.new(screen=SMALL_PHONE)
    host.get_by_role("radio", name="Literature").check()
    sit(host, "Ann")
    choose(host, "Seats", "4")
    sit(raj := visitors.new(host.url.removeprefix(site.url), screen=SMALL_PHONE), "Raj")
    press(host, "Move Raj to the other team")
    press(host, "Swap with open seat 3")
    expect(raj.locator("[data-side=ours] .name")).to_have_text(["Ann", "Raj"])
    host.get_by_label("Give all open seats to").select_option("Minnow bot")
    host.get_by_label("Keep a log").uncheck()
    assert overflow(host)[0] == 0
    press(host, "Deal")
    press(raj, "Claim")
    raj.get_by_role("radio", name="low clubs").check()
    for name in "Check my claim", "Yes, claim":  # With one partner, there is nothing to choose.
        raj.get_by_role("button", name=name).press("Enter")
    expect(host.locator(".move")).to_contain_text("Raj claims the low clubs. Your team wins")
    expect(host.locator(".prompt")).to_contain_text("Your turn")
    press(host, "Log")
    expect(host.locator(".sheet")).to_contain_text("This table plays from memory.")


def test_the_page_explains_the_limit_on_idle_asks_and_has_the_turn_handed_over(
    site, visitors, stacked, expect
):
    stacked(dealt("012345", "111111", "100000"))
    ann, raj, *_ = table(site, *SIX)
    for asker, target in (ann, 1), (raj, 0), (ann, 1):
        move(asker, "ask", target, 2)
    page = visitors.of(raj, screen=SMALL_PHONE)
    expect(page.locator(".move")).to_contain_text("It is idle ask 2 of 2.")
    expect(page.locator(".notice")).to_contain_text("Idle asks are at their limit of 2.")
    page.get_by_role("button", name="4 of clubs").tap()
    expect(page.locator(".player:enabled .name")).to_have_text(["Kim", "Max"])
    for set_ in range(3):
        move(raj, "claim", set_, [1] * 6)
    expect(page.locator(".prompt")).to_contain_text("Tap who gets your turn")
    page.get_by_role("button", name="Give the turn to Sam").tap()
    expect(page.locator(".prompt")).to_contain_text("Sam to move.")


def test_a_hand_with_every_set_fits_a_phone_either_way_up(site, visitors, stacked, expect):
    stacked(Game("club", owners=list(range(6)) * 9))
    ann, raj, *_ = table(site, "Wolfeschlegelste", *SIX[1:], options={"hints": True})
    move(ann, "ask", 1, 2)
    page = visitors.of(raj, screen=SMALL_PHONE)
    expect(page.locator(".set")).to_have_count(9)
    expect(page.locator(".set").last).to_be_in_viewport(ratio=1)
    sizes = "all => all.flatMap((each) => [each.offsetWidth, each.offsetHeight])"
    for screen in SMALL_PHONE, SIDEWAYS:
        page.set_viewport_size(screen["viewport"])
        assert overflow(page) == [0, 0]
        assert min(page.locator("button:enabled").evaluate_all(sizes)) >= 28


def test_a_participant_reads_plays_rates_waits_and_is_thanked(tmp_path, visitors, expect):
    with serving(study_with(tmp_path, "pace =", "wait_minutes = 0\npace =")) as site:
        page = visitors.new(url=site.url, screen=SMALL_PHONE)
        paragraphs = ["Welcome, and <b>thank you</b>.", "There are two games."]
        expect(page.locator(".own-words")).to_have_text(paragraphs)
        press(page, "Begin")
        expect(page.locator("h1")).to_have_text("Game 1 of 2")
        expect(page.locator(".player .name")).to_have_text(["Turtle", "Crab", "You", "Octopus"])
        expect(page.locator(".state, [aria-label=Hint], [aria-label=Settings]")).to_have_count(0)
        token = page.evaluate("localStorage.token")
        play([site.visit(site.request("/api/study", {}, token)[1]["code"], token)])
        page.reload()
        page.get_by_role("radio", name="Good").check()
        press(page, "Go on")
        expect(page.locator("main")).to_contain_text("Game 2 of 2 begins when every player is")
        page.get_by_role("button", name="Skip this game").press("Enter")
        expect(page.locator("main")).to_contain_text("You were participant 1.")
        assert site.app.participants._by_device.popitem()[1].ratings == (3, None)
