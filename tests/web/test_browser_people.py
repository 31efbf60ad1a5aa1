"""Coming back on another device, and playing by keyboard, in Chromium."""

import re

import pytest

from tests.support import position
from tests.web.browsing import DESKTOP, SMALL_PHONE, choose, menu_of, press, sit
from tests.web.browsing import play as play_by_taps
from tests.web.support import play
from tests.web.test_playing import SHORT, names

pytestmark = pytest.mark.slow


def test_ones_own_name_in_a_cleared_browser_leads_back_to_the_hand(site, visitors, expect):
    ann, raj = site.table("Ann", "Raj")
    page = visitors.new()
    page.get_by_label("Table code").fill(ann.code)
    sit(page, "raj")  # Enter joins, since a code is typed.
    expect(page.locator(".visitor")).to_contain_text("Raj already has a seat here. Is that you?")
    press(page, "Yes")
    key = raj.until(lambda table: table["key"]).table["key"]
    page.reload()
    page.get_by_label("Key").fill(key)
    page.get_by_label("Key").press("Enter")
    expect(page.locator(".hand button")).to_have_count(len(set(raj.game["hands"][1])))


def test_a_host_who_stood_up_reads_the_key_on_their_old_page(site, visitors, expect):
    mum, _ = site.table("Mum", "Kid", deal=False)
    old = visitors.of(mum.do("vacate", face=0), screen=SMALL_PHONE)
    old.get_by_text("Invite").scroll_into_view_if_needed()
    choose(new := visitors.new(f"/{mum.code.lower()}"), "Already have a seat?", "I am the host")
    expect(old.locator(".banner")).to_be_in_viewport(ratio=1)
    new.get_by_label("Key").fill(re.findall(r"\d{6}", old.locator(".banner").inner_text())[0])
    press(new, "Take my seat")
    expect(menu_of(new, "Seats")).to_be_visible()


def test_a_refused_name_is_not_remembered(site, visitors, expect):
    page = visitors.new()
    page.get_by_label("Table code").fill(site.open().code)
    sit(page, "<Raj>")
    expect(page.get_by_role("alert")).to_contain_text("A name cannot hold the character <")
    page.goto(site.url)
    expect(page.get_by_label("Your name")).to_have_value("")


def test_a_guest_can_stop_waiting_and_is_told_when_the_host_ends_a_game(site, visitors, expect):
    ann, raj = site.table("Ann", "Raj")
    sit(kim := visitors.new(f"/t/{ann.code}"), "Kim")
    kim.get_by_role("button", name="Do not wait").press("Enter")
    expect(kim.locator(".visitor")).to_contain_text("sit down for the next game")
    page = visitors.of(raj)
    assert names(ann.do("gather", abandon=True)) == ["Raj", "Ann"]
    expect(page.get_by_role("alert")).to_contain_text("The host has ended the game.")


def test_the_end_screen_offers_a_seat_back_without_scrolling(site, visitors, expect):
    ann, raj = site.table("Ann", "Raj", **SHORT)
    play([ann.do("assign", face=1, bot="memory")])
    page = visitors.of(raj, screen=SMALL_PHONE)
    expect(page.get_by_role("button", name="Take my seat back")).to_be_in_viewport(ratio=1)
    press(page, "Take my seat back")
    ann.until(lambda table: not table["seats"][1]["bot"])


def test_arrows_choose_no_bot_until_enter(site, visitors, expect):
    sent = []

    def listen(page):
        page.on("websocket", lambda link: link.on("framesent", lambda text: sent.append(text)))

    page = visitors.of(site.open(), screen=DESKTOP, prepare=listen)
    menu_of(page, "Who plays seat 2").focus()
    for key in "ArrowDown", "ArrowDown", "ArrowDown", "Enter":
        page.keyboard.press(key, delay=100)
    expect(page.locator(".who").last).to_contain_text("bot")
    assert sum('"assign"' in text for text in sent) == 1


def test_a_held_enter_makes_no_ask(site, visitors, stacked, expect):
    stacked(position("A 2 3 3", "3 3 5 6"))
    page = visitors.of(site.table("Ann", "Raj")[0], screen=DESKTOP)
    page.locator(".hand button").first.focus()
    for _ in range(3):
        page.keyboard.down("Enter")
    expect(page.locator(".board")).to_have_attribute("data-phase", "player")


def test_the_result_takes_the_focus_and_help_names_a_limit_on_asks(site, visitors, expect):
    (ann,) = site.table("Ann", "memory", house_rules={"max_asks": 3})
    play_by_taps([page := visitors.of(ann, screen=DESKTOP)])
    expect(page.locator(".ending h2")).to_be_focused()
    press(page, "How to play")
    expect(page.locator(".sheet")).to_contain_text("also ends after 3 asks")
