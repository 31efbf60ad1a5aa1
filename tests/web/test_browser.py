"""Whole games in Chromium, with a separate browser context for each person."""

import json

import pytest

from gofish_env import Rules, load_record
from gofish_env.core.record import record_text
from gofish_env.go_fish.rules import PRESETS
from gofish_env.web import live_table
from tests.support import played, position
from tests.web.browsing import (
    CARDS,
    DESKTOP,
    PLAYERS,
    SMALL_PHONE,
    Visitors,
    choose,
    chromium,
    hand,
    play,
    press,
)
from tests.web.support import ServerProcess

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def expect():
    from playwright.sync_api import expect

    return expect


@pytest.fixture
def visitors(browser, site):
    visitors = Visitors(browser, f"http://127.0.0.1:{site.port}")
    yield visitors
    visitors.close()
    assert visitors.faults == []


@pytest.fixture
def stacked(monkeypatch):
    def deal(game):
        monkeypatch.setattr(live_table, "Game", lambda rules, seed: game.copy())

    return deal


def ask(page, rank, name):
    page.get_by_role("button", name=f"{rank},").tap()
    page.locator(PLAYERS, has_text=name).tap()


def upload(page, record):
    file = {"name": "game.json", "mimeType": "application/json", "buffer": record.encode()}
    page.get_by_label("A JSON file").set_input_files(file)


@pytest.mark.parametrize("preset", PRESETS)
def test_three_people_play_a_whole_game(visitors, preset, expect):
    names = "Ann", "Raj", "美咲"
    pages = visitors.table(*names, preset=preset)
    play(pages)
    with pages[1].expect_download() as download:
        pages[1].get_by_role("link", name="Download").click()
    game, players = load_record(download.value.path())
    assert (game.rules, players) == (Rules.preset(preset, 3), names)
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


def test_a_game_goes_on_through_a_killed_server_a_reload_and_a_second_tab(
    browser, tmp_path, expect
):
    server = ServerProcess(tmp_path).start()
    visitors = Visitors(browser, server.url)
    try:
        ann, raj = pages = visitors.table("Ann", "Raj")
        play(pages, asks=7)
        for page in pages:
            expect(page.locator(".board")).to_have_attribute("data-turn", "8")
        hands = [hand(page) for page in pages]
        server.kill()
        expect(ann.get_by_text("Reconnecting")).to_be_visible()
        server.start()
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
    finally:
        visitors.close()
        server.kill()
    assert visitors.faults == []


def test_an_open_page_offers_the_opponents_of_a_restarted_server(browser, tmp_path, expect):
    server = ServerProcess(tmp_path).start()
    visitors = Visitors(browser, server.url)
    try:
        (ann,) = visitors.table("Ann", "Pike bot", deal=False)
        menu = ann.get_by_role("combobox", name="Who plays seat 2")
        expect(menu).not_to_contain_text("newcomer")
        server.kill()
        server.start("newcomer=greedy")
        expect(menu).to_contain_text("newcomer")
    finally:
        visitors.close()
        server.kill()
    assert visitors.faults == []


def test_a_connection_that_dies_in_silence_is_replaced(visitors, expect):
    ann, raj = visitors.table("Ann", "Raj")
    raj.add_init_script(
        """window.sockets = [];
           window.WebSocket = class extends WebSocket {
             constructor(address) { super(address); sockets.push(this); }
           };"""
    )
    raj.clock.install()
    raj.reload()
    expect(raj.locator(".board")).to_have_attribute("data-turn", "1")
    raj.evaluate("sockets[0].onmessage = null")
    play([ann], asks=1)
    raj.clock.run_for(15_100)
    expect(raj.locator(".board")).to_have_attribute("data-turn", "2")


def test_each_ask_is_acted_out_and_its_three_endings_differ(visitors, stacked, expect):
    stacked(position("A 2 3 3", "3 3 5 6", pond="A 9"))
    ann, raj = visitors.table("Ann", "Raj", pace="Fast", motion="no-preference")
    raj.evaluate(
        """window.acts = [];
           new MutationObserver(() => acts.push(document.querySelector(".act").innerText))
             .observe(document.querySelector(".stage"), { childList: true });"""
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
    page.get_by_role("button", name="Champion").click()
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
    page.get_by_role("button", name="Pike").tap()
    page.locator(".board").wait_for()
    page.get_by_role("link", name="Home").click()
    expect(page.get_by_role("link", name="Zoë, Bob")).to_be_visible()


def test_a_guest_joins_by_code_and_a_refusal_puts_the_control_back(visitors, expect):
    ann = visitors.new()
    ann.get_by_label("Your name").fill("Ann")
    press(ann, "Open a table")
    expect(ann.get_by_role("combobox", name="Game")).not_to_contain_text("Authors")
    ann.get_by_text("House rules").click()
    ann.get_by_role("combobox", name="Ranks in the deck").select_option(label="2")
    expect(ann.get_by_role("alert")).to_contain_text("cannot cover")
    expect(ann.get_by_role("combobox", name="Ranks in the deck")).to_have_value("13")
    raj = visitors.new()
    raj.get_by_label("Table code").fill(ann.locator("p.code").inner_text().lower())
    press(raj, "Join")
    raj.get_by_role("button", name="Sit down").wait_for()
    raj.get_by_label("Your name").fill("Raj")
    choose(ann, "A book is", "A pair")
    choose(ann, "Hand over", "One card")
    expect(raj.get_by_text("hands over one")).to_be_visible()
    expect(raj.get_by_text("2 cards of a rank")).to_be_visible()
    press(raj, "Sit down")
    press(ann, "Deal")
    press(ann, "Settings")
    choose(ann, "Who plays seat 2", "Pike bot")
    press(raj, "Take my seat back")
    expect(ann.get_by_role("combobox", name="Who plays seat 2")).to_have_value("Raj")


@pytest.mark.parametrize("seats", [3, 6])
def test_the_largest_hand_fits_a_small_phone(visitors, stacked, seats):
    ranks = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"]
    cards = (ranks * 4)[: 52 // seats * seats]
    game = position(*(" ".join(cards[seat::seats]) for seat in range(seats)))
    stacked(game)
    (ann,) = visitors.table("Wolfeschlegelste", *["Pike bot"] * (seats - 1), screen=SMALL_PHONE)
    size = ann.evaluate("[document.body.scrollWidth, document.body.scrollHeight]")
    assert size == [360, 640] and len(hand(ann)) == min(13, 52 // seats)
    for target in ann.locator(".hand button, .seat").all():
        box = target.bounding_box()
        assert min(box["width"], box["height"]) >= 48


def test_a_long_name_does_not_widen_a_review_on_a_phone(visitors):
    record = record_text(played(Rules(), seed=1), ["runs_" * 16, "Raj"])
    page = visitors.new("/review", screen=SMALL_PHONE)
    upload(page, record)
    choose(page, "Policy", "Champion")
    press(page, "Next")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_an_uploaded_record_is_stepped_through_and_its_names_stay_text(visitors, expect):
    name = "<img src=x>"
    record = record_text(played(Rules(), seed=1), [name, "Raj"])
    page = visitors.new("/review", screen=DESKTOP)
    upload(page, record)
    expect(page.locator(".holds")).to_have_count(2)
    choose(page, "Policy", "Champion")
    shares = page.locator(".chances td:last-child").all_inner_texts()
    assert sum(float(share[:-1]) for share in shares) == pytest.approx(100, abs=0.5)
    expect(page.get_by_role("row", name="played")).to_have_count(1)
    choose(page, "View", "Raj")
    expect(page.locator(".holds")).to_have_count(1)
    press(page, "Next")
    asks = len(json.loads(record)["asks"])
    expect(page.get_by_text(f"Move 1 of {asks}. {name} asks Raj")).to_be_visible()
    assert page.locator("img").count() == 0
