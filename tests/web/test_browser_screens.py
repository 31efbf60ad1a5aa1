"""What a table's screen says, and that it fits, in Chromium."""

import pytest

from tests.support import position
from tests.web.browsing import (
    CARDS,
    DESKTOP,
    PLAYERS,
    SIDEWAYS,
    SMALL_PHONE,
    TINY_PHONE,
    ask,
    hand,
    menu_of,
    overflow,
    press,
)
from tests.web.support import play
from tests.web.test_playing import SHORT

pytestmark = pytest.mark.slow
FAMILY = "Wolfeschlegelste", "Grandma", "Grandpa", "Grandpa Joe", "Mary-Jane", "Sam"


def test_a_person_gets_no_score_that_a_bot_earned(site, visitors, expect):
    (ann,) = play(site.table("Ann", "memory", **SHORT))
    ann.do("gather").do("assign", face=1, bot=None)
    bob = site.visit(ann.code).do("sit", name="Bob")
    ann.do("assign", face=0, bot="forgetful").do("deal", turn=ann.table["turn"])
    page = visitors.of(play([bob])[0])
    games = {
        row.locator("th").inner_text(): row.locator("td").first.inner_text()
        for row in page.locator(".scores tbody tr").all()
    }
    assert games == {"Ann": "1", "Bob (Pike)": "1", "Ann (with Minnow)": "1", "Bob": "1"}


def test_authors_shows_no_hand_size_and_no_pond(site, visitors, expect):
    rules = {"preset": "authors", "house_rules": {"hand_size": 3}}
    (ann,) = site.table("Ann", "memory", "memory", deal=False, **rules)
    page = visitors.of(ann)
    page.get_by_text("House rules").click()
    expect(menu_of(page, "Deal")).to_have_value("All cards")
    expect(menu_of(page, "Cards dealt")).to_have_count(0)
    assert "pond" not in page.locator("main").inner_html().lower()
    ann.do("deal", turn=0)
    page.locator(".board").wait_for()
    press(page, "How to play")
    expect(page.locator(".sheet")).to_contain_text("Players who tie share the win.")
    assert (
        "pond"
        not in "".join(page.locator(each).inner_html() for each in ("main", ".sheet")).lower()
    )


def test_the_end_shows_the_last_ask_and_why_the_game_ended(site, visitors, stacked, expect):
    stacked(position("A 2", "A A", end="first_out"))
    ask(page := visitors.of(site.table("Ann", "Raj")[0]), "aces", "Raj")
    words = "You ask Raj for aces, and get 2. Raj ran out of cards."
    expect(page.locator(".last-ask")).to_have_text(words)


@pytest.mark.parametrize("seats", [3, 6])
def test_the_largest_hand_and_every_name_fit_a_phone_either_way_up(site, visitors, stacked, seats):
    ranks = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"]
    cards = (ranks * 4)[: 52 // seats * seats]
    stacked(position(*(" ".join(cards[seat::seats]) for seat in range(seats))))
    page = visitors.of(site.table(*FAMILY[:seats])[0], screen=SMALL_PHONE)
    assert len(hand(page)) == min(13, 52 // seats)
    for screen, least in (SMALL_PHONE, 48), (SIDEWAYS, 38):
        page.set_viewport_size(screen["viewport"])
        assert overflow(page) == [0, 0]
        sizes = "all => all.flatMap((each) => [each.offsetWidth, each.offsetHeight])"
        assert min(page.locator(".hand button, .seat").evaluate_all(sizes)) >= least
        is_whole = "all => all.every((each) => each.scrollWidth <= each.clientWidth)"
        assert page.locator(".name").evaluate_all(is_whole)


@pytest.mark.parametrize("game", ["go_fish", "literature"])
def test_no_name_breaks_inside_a_word(site, visitors, game):
    broken_words = """names => names.flatMap(({ firstChild: text }) =>
        [...text.data.matchAll(/\\w+/g)].filter(({ 0: word, index }) => {
            const range = new Range();
            range.setStart(text, index);
            range.setEnd(text, index + word.length);
            return new Set([...range.getClientRects()].map(({ top }) => top)).size > 1;
        }))"""
    host, *_ = site.table(*FAMILY[::-1], game=game, deal=False)
    page = visitors.of(host, screen=TINY_PHONE)
    assert page.locator(".name").evaluate_all(broken_words) == []
    host.do("deal", turn=0)
    page.locator(".board").wait_for()
    assert page.locator(".name").evaluate_all(broken_words) == []
    page.set_viewport_size(SMALL_PHONE["viewport"])
    cut = "all => all.filter((each) => each.scrollWidth > each.clientWidth).map((e) => e.title)"
    assert set(page.locator(".name").evaluate_all(cut)) <= {FAMILY[0]} and not overflow(page)[0]


def test_notes_never_push_the_hand_off_the_screen(site, visitors, expect):
    devices = play(site.table(*FAMILY, options={"notes": True}), asks=40)
    page = visitors.of(max(devices, key=lambda each: each.game["hand_sizes"][each.table["you"]]))
    for screen in SMALL_PHONE, SIDEWAYS:
        page.set_viewport_size(screen["viewport"])
        expect(page.locator(".hand")).to_be_in_viewport(ratio=1)


def test_the_lobby_fits_the_narrowest_phone(site, visitors):
    ann, *_ = site.table(*FAMILY[:4], "champion-v1", deal=False)
    page = visitors.of(ann, screen=TINY_PHONE)
    page.get_by_text("House rules").click()
    assert overflow(page)[0] == 0
    spill = "all => all.filter((each) => each.scrollWidth > each.clientWidth).length"
    assert page.locator(".panel").evaluate_all(spill) == 0


def test_the_focus_ring_is_light_on_the_dark_table(site, visitors, expect):
    page = visitors.of(site.table("Ann", "Raj")[0], screen=DESKTOP)
    page.locator(CARDS).first.press("Enter")
    expect(page.locator(PLAYERS)).to_be_focused()
    expect(page.locator(PLAYERS)).to_have_css("outline", "rgb(255, 255, 255) solid 3px")
