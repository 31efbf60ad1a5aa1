"""Getting to a table and keeping a seat, in Chromium."""

import re
import subprocess
import sys

import pytest

from gofish_env.web.address import proxy_at
from tests.support import ROOT
from tests.web.browsing import choose, hand, menu_of, press, sit
from tests.web.support import PATIENCE, Relay, play, running
from tests.web.test_playing import SHORT, names

pytestmark = pytest.mark.slow


def test_a_table_grows_as_a_family_sits_and_then_says_that_it_is_full(site, visitors, expect):
    host, family = site.open("Mum"), ["Mary-Jane", "O'Neil", "Grandpa Joe", "Mr. T", "Sam2"]
    page = visitors.new(f"/t/{host.code}")
    sit(page, "\u3164")
    expect(page.get_by_role("alert")).to_contain_text("U+3164")
    for name in family:
        sit(page, name)
        expect(page.locator(".who b").last).to_have_text(name)
        page.evaluate("localStorage.clear()")  # the next person's phone
        page.reload()
    assert names(host.caught_up()) == ["Mum", *family]
    expect(page.locator(".visitor")).to_contain_text(re.compile("is full.*free a seat"))


def test_someone_late_or_removed_is_told_what_they_can_do(site, visitors, expect):
    ann, raj = site.table("Ann", "Raj", **SHORT)
    kim = visitors.new(f"/t/{ann.code}")
    expect(kim.locator(".visitor")).to_contain_text("sit down for the next game")
    sit(kim, "Kim")
    expect(kim.locator(".banner")).to_contain_text("will be dealt into the next")
    press(host := visitors.of(ann), "Settings")
    expect(host.locator(".sheet")).to_contain_text("Kim will join the next game.")
    host.on("dialog", lambda dialog: dialog.accept())
    press(host, "End this game")
    expect(menu_of(host, "Game")).to_have_value("Your own rules")
    host.get_by_role("button", name="Deal").press("Enter")  # A click might count as a double tap.
    expect(kim.locator(".hand button").first).to_be_visible()
    expect(kim.locator(".prompt")).to_contain_text("Raj to ask")
    expect(kim.locator(".prompt > .face")).to_have_attribute("data-face", "1")
    play([ann, raj, site.visit(ann.code, kim.evaluate("localStorage.token"))])
    ann.do("gather").do("vacate", face=2)
    kim.reload()
    expect(kim.locator(".visitor")).to_contain_text("The host has freed your seat")
    sit(kim, "Kim")
    kim.get_by_role("button", name="Stand up").press("Enter")
    expect(kim.locator(".visitor")).to_contain_text("only watching until you sit down")


def test_a_code_or_a_link_is_taken_as_people_pass_it_on(site, visitors, expect):
    code, page = site.open().code, visitors.new()
    page.get_by_label("Your name").fill("Raj")
    page.get_by_label("Table code").fill("12")
    page.get_by_label("Table code").press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("code is five letters")
    page.get_by_label("Table code").fill("AAAAA")
    press(page, "Join")
    expect(page.get_by_text("There is no table with that code.")).to_be_visible()
    page.get_by_label("Table code").fill(f" {code[:2].lower()} {code[2:]}.")
    page.get_by_label("Table code").press("Enter")
    expect(page.locator(".who").last).to_have_text("Rajyou")
    for tail in ".", "/", ")!":
        page.goto(f"{site.url}/t/{code}{tail}")
        expect(page.locator(".who").last).to_have_text("Rajyou")
        expect(page).to_have_url(f"{site.url}/t/{code}")


def test_a_host_on_localhost_is_still_host_at_the_servers_own_link(site, visitors, expect):
    page = visitors.new(url=f"http://localhost:{site.port}")
    sit(page, "Ann")
    page.goto(f"{site.url}/t/{page.locator('p.code').inner_text()}")
    expect(page.locator(".who").first).to_have_text("Annyou, host")


def test_a_seat_follows_its_key_to_the_servers_new_address(site, visitors, expect, caplog):
    ann, _ = site.table("Ann", "Raj")
    old = visitors.of(ann)
    cards = hand(old)
    with Relay().leading_to(site.port) as moved:
        new = visitors.new(f"/t/{ann.code}", url=f"http://127.0.0.1:{moved.port}")
        choose(new, "Already have a seat?", "I am Ann")
        (key,) = re.findall(r"\d{6}", old.locator(".banner").inner_text())
        assert f"the key to Ann's seat is {key}" in caplog.text and hand(new) == []
        new.get_by_label("Key").fill(key)
        press(new, "Take my seat")
        expect(old.locator(".visitor")).to_contain_text("moved to another browser")
        press(new, "Settings")
        expect(new.get_by_role("button", name="Close this table")).to_be_visible()
        assert hand(new) == cards and hand(old) == []


def test_the_opener_keeps_their_seat_while_a_child_is_host(tmp_path, visitors, expect):
    with running(tmp_path, host_away_seconds=0) as site:
        mum, kid = site.table("Mum", "Kid", deal=False)
        mum.do("deal", turn=0).do("gather", abandon=True)
        page = visitors.of(kid, url=site.url)
        mum.link.close()
        expect(page.locator(".banner")).to_contain_text("you are the host until they return")
        expect(page.get_by_role("button", name="Remove")).to_have_count(0)
        assert "keeps their seat" in kid.refusal("vacate", face=0)
        back = site.visit(mum.code, mum.token).table
        assert (back["you"], back["is_host"]) == (1, True)
        expect(page.locator(".banner")).to_have_count(0)


def test_your_tables_come_first_and_say_how_each_stands(site, visitors, expect):
    (over,) = play(site.table("Ann", "memory", **SHORT))
    lobby = site.open(token=over.token)
    playing = site.open(token=over.token, against="memory")
    rows = visitors.new(token=over.token).locator("[data-key='Your tables'] b")
    states = {playing: "Your turn.", lobby: "Waiting to deal.", over: over.game["status"]}
    expect(rows).to_have_text([f"{device.code}: {state}" for device, state in states.items()])
    expect(rows.last).to_be_in_viewport()


def test_a_refused_house_rule_is_explained_in_plain_words_and_put_back(site, visitors, expect):
    page = visitors.of(site.open())
    expect(menu_of(page, "Game")).not_to_contain_text("Authors")
    page.get_by_text("House rules").click()
    menu_of(page, "Ranks in the deck").select_option(label="2")
    expect(page.get_by_role("alert")).to_have_text(re.compile("^The deck is too small[^_]*$"))
    expect(menu_of(page, "Ranks in the deck")).to_have_value("13")
    choose(page, "Who plays seat 2", "Pike bot")
    choose(page, "Ranks in the deck", "4")
    expect(page.locator("main")).to_contain_text("Nobody else can sit down")


def test_a_game_is_played_through_a_reverse_proxy(tmp_path, visitors, expect):
    proxy = Relay()
    url = f"http://fish.localhost:{proxy.port}"  # Chromium takes any such name for loopback.
    with running(tmp_path, proxy=proxy_at(url)) as site, proxy.leading_to(site.port):
        sit(page := visitors.new(url=url), "Ann")
        expect(page.locator(".invitation a")).to_contain_text(f"{url}/t/")
        choose(page, "Who plays seat 2", "Pike bot")
        press(page, "Deal")
        expect(page.locator(".prompt")).to_contain_text("Your turn")


def test_a_phone_joins_over_the_lan_by_the_qr_code(tmp_path):
    """In a network namespace, which has one address besides loopback, and no way out."""
    network = (
        "ip link set lo up && ip address add 198.51.100.7/32 dev lo && "
        'ip route add default dev lo src 198.51.100.7 && exec "$@"'
    )
    script = [sys.executable, "-m", "tests.web.lan", "198.51.100.7", tmp_path]
    command = ["unshare", "--map-root-user", "--net", "sh", "-c", network, "sh", *script]
    subprocess.run(command, cwd=ROOT, check=True, timeout=PATIENCE)
