"""Whole games in Chromium, with a separate browser context for each person."""

import pytest

from gofish_env import Rules, load_record
from tests.support import position
from tests.web.browsing import (
    CARDS,
    DESKTOP,
    PLAYERS,
    Visitors,
    ask,
    bot_button,
    choose,
    hand,
    menu_of,
    play,
    press,
)
from tests.web.support import ServerProcess

pytestmark = pytest.mark.slow


def test_three_people_play_a_whole_game(visitors, expect):
    names, preset = ("Ann", "Raj", "美咲"), "quick"
    pages = visitors.table(*names, preset=preset, ranks=6)
    play(pages)
    with pages[1].expect_download() as download:
        pages[1].get_by_role("link", name="Download").click()
    game, players = load_record(download.value.path())
    assert (game.rules, players) == (Rules.preset(preset, 3, num_ranks=6), names)
    for seat, page in enumerate(pages):
        expect(page.locator(".winner")).to_have_count(len(game.winners))
        for winner in game.winners:
            expect(page.locator(".ending h2")).to_contain_text(
                "You" if winner == seat else names[winner]
            )
        cells = page.get_by_role("row", name=names[seat]).locator("td")
        expect(cells).to_have_text(["1", str(int(seat in game.winners)), str(game.books[seat])])
    press(pages[0], "Play again")
    expect(pages[1].locator(".prompt")).to_contain_text("Your turn")


@pytest.mark.parametrize("preset", ["standard", "pairs", "authors"])
def test_a_page_plays_each_kind_of_game_to_its_end(site, visitors, preset, expect):
    (ann,) = site.table("Ann", "memory", "memory", preset=preset, house_rules={"num_ranks": 7})
    play([page := visitors.of(ann)])
    expect(page.locator(".ending h2")).to_have_text(ann.caught_up().game["status"])


def test_a_game_goes_on_through_a_killed_server_a_reload_and_a_second_tab(
    browser, tmp_path, expect
):
    server = ServerProcess(tmp_path).start()
    visitors = Visitors(browser, server.url)
    try:
        ann, raj = pages = visitors.table("Ann", "Raj", ranks=6)
        play(pages, asks=7)
        for page in pages:
            expect(page.locator(".board")).to_have_attribute("data-turn", "8")
        hands = [hand(page) for page in pages]
        server.kill()
        expect(ann.get_by_text("Reconnecting")).to_be_visible()
        server.start("newcomer=greedy")
        raj.reload()
        tab = raj.context.new_page()
        tab.goto(raj.url)
        for page, cards in zip([ann, raj, tab], [*hands, hands[1]], strict=True):
            expect(page.locator(".board")).to_have_attribute("data-turn", "8")
            expect(page.locator(".offline")).to_be_empty()
            assert hand(page) == cards
        play([ann, tab])
        expect(raj.locator(".ending")).to_be_visible()
        assert ann.locator(".log li").count() == raj.locator(".log li").count() > 7
        press(ann, "Settings")
        expect(menu_of(ann, "Who plays seat 2")).to_contain_text("newcomer")
    finally:
        visitors.close()
        server.kill()
    assert visitors.faults == []


def test_each_ask_is_acted_out_and_its_three_endings_differ(site, visitors, stacked, expect):
    stacked(position("A 2 3 3", "3 3 5 6", pond="A 9"))
    devices = site.table("Ann", "Raj", options={"pace": "fast"})
    ann, raj = (visitors.of(device, motion="no-preference") for device in devices)
    raj.evaluate(
        """window.acts = [];
           new MutationObserver(() => acts.push(document.querySelector(".act").innerText))
             .observe(document.querySelector(".stage"), { childList: true, subtree: true });"""
    )
    assert (ann.locator(CARDS).count(), ann.locator(PLAYERS).count()) == (3, 0)
    assert raj.locator(CARDS).count() == 0
    for rank, ending in ("threes", "handed"), ("aces", "caught"), ("twos", "missed"):
        ask(ann, rank, "Raj")
        expect(raj.locator(".act")).to_have_attribute("data-ending", ending)
    expect(raj.locator(".prompt")).to_contain_text("Your turn")
    acted = " ".join(raj.evaluate("acts"))
    cues = "any threes?", "Here you go!", "Book!", "any aces?", "A catch!", "any twos?", "Go fish!"
    assert sorted(cues, key=acted.index) == list(cues)
    expect(ann.locator("#announcer")).to_contain_text("You draw a nine.")
    expect(raj.locator("#announcer")).to_contain_text("Ann draws a card.")
    expect(raj.get_by_role("img", name="books: 3")).to_be_visible()


def test_a_bot_is_one_tap_away_and_can_be_played_by_keyboard_with_no_motion(visitors, expect):
    page = visitors.new(screen=DESKTOP)
    bot_button(page, "Champion").click()
    expect(page.locator(".prompt")).to_be_focused()
    for key in "Tab", "Enter":
        page.keyboard.press(key)
    expect(page.locator(".prompt")).to_contain_text("The champion would ask")
    for key in "Escape", "Enter":
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Ask for")).to_be_focused()
    page.keyboard.press("Enter")
    page.locator(".outcome").wait_for()
    assert page.evaluate("document.getAnimations().length") == 0
    expect(page.locator("#announcer")).to_contain_text("You ask Bob for")
    page.get_by_role("link", name="Home").click()
    expect(page.get_by_role("link", name="Player, Bob")).to_be_visible()


def test_a_name_typed_on_the_home_page_is_used_against_a_bot(visitors, expect):
    page = visitors.new()
    page.get_by_label("Your name").fill(" Zoë ")
    bot_button(page, "Pike").tap()
    page.locator(".board").wait_for()
    page.get_by_role("link", name="Home").click()
    expect(page.get_by_role("link", name="Zoë, Bob")).to_be_visible()


def test_a_seat_goes_to_a_bot_and_back(site, visitors, expect):
    ann, raj = map(visitors.of, site.table("Ann", "Raj"))
    press(ann, "Settings")
    choose(ann, "Who plays seat 2", "Pike bot")
    press(raj, "Take my seat back")
    expect(menu_of(ann, "Who plays seat 2")).to_have_value("Raj")
