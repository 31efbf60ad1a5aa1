"""Literature in Firefox, by pointer and by keyboard, at the size of a small phone."""

import pytest

from tests.literature.support import dealt
from tests.web.browsing import SMALL_PHONE
from tests.web.firefox import firefox
from tests.web.support import play

pytestmark = pytest.mark.slow
FITS = "(({ scrollWidth: w, scrollHeight: h }) => w <= 360 && h <= 640)(document.documentElement)"


def test_a_game_is_played_from_one_tap_to_its_review(site, stacked, tmp_path):
    stacked(dealt("000121", "034444", "003355"))
    with firefox(tmp_path) as page:
        page.open(site.url, SMALL_PHONE["viewport"])
        page.click("[data-key^='Literature with'] button", "Minnow")
        page.find(".prompt:focus")
        ann = site.visit(page.value("location.pathname")[-5:], page.value("localStorage.token"))
        ann.do("allow", options={"pace": "fast"})
        page.click("[aria-label='5 of clubs']:enabled")
        page.click(".player:enabled", "Bob")
        page.find(".move", "You ask Bob for the 5♣, and get it.")

        page.find("[data-phase=card] .prompt:focus")
        page.press("Tab", "Tab", "Tab", "Down", "Up", "Enter")  # past Hint and Claim
        page.find(".player:focus", "Ask for the 7 of clubs: ")
        page.press("Enter")
        page.find("[aria-label='Your 7 of clubs']")

        page.click(".prompt button", "Claim")
        page.click(".set-menu label", "2–7♣")  # noqa: RUF001
        page.click(".claim-row label", "Carol")
        page.press("Tab", "Enter")
        page.find("h3:focus", "Claim the low clubs?")
        page.press("Tab", "Enter")
        page.find(".move", "You claim the low clubs. Your team wins the set.")
        assert page.value(FITS)

        play([ann.do("allow", options={"pace": "instant"})])
        page.find(".ending h2", ann.game["status"])
        page.click(".ending a", "Review")
        page.find(".review .player", "2♣")
    assert page.errors == []
