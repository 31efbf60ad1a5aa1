"""The review page, in Chromium."""

import threading

import pytest

from gofish_env import Policy, Rules
from gofish_env.engine.record import record_text
from tests.support import played
from tests.web.browsing import DESKTOP, SMALL_PHONE, choose, menu_of, overflow, press, upload
from tests.web.policies import Restless, played_by
from tests.web.support import eventually, play, running
from tests.web.test_playing import SHORT

pytestmark = pytest.mark.slow
SHARES = ".probabilities td:last-child"


class Slow(Policy):
    """It answers only while it is let."""

    def __init__(self):
        self.calls, self.may_answer = 0, threading.Event()

    def act(self, turns):
        self.calls += 1
        self.may_answer.wait()
        return turns.sample(turns.action_mask)


class Stranger(Policy):
    training_rules = Rules(4)

    def act(self, turns):
        return turns.action_mask.argmin(axis=1)


SLOW = Slow()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    policies = {"restless": Restless(), "slow": SLOW, "stranger": Stranger()}
    with running(tmp_path_factory.mktemp("tables"), policies) as site:
        yield site


def record(asks, names=("Ann", "Raj")):
    return record_text(played(Rules(), seed=1, asks=asks), names)


def test_a_policy_with_memory_shows_the_probabilities_that_it_really_had(visitors, expect):
    game, had = played_by(Restless())
    upload(page := visitors.new("/review", screen=DESKTOP), record_text(game))
    choose(page, "Policy", "restless")
    page.locator(".opinion").wait_for()
    page.get_by_role("button", name="Next").focus()
    for probabilities in had:
        shown = [float(share[:-1]) / 100 for share in page.locator(SHARES).all_inner_texts()]
        assert sorted(shown) == pytest.approx(probabilities, abs=0.00051)
        page.keyboard.press("ArrowRight")


def test_the_address_keeps_a_policy_while_it_loads(site, visitors, expect):
    (ann,) = play(site.table("Ann", "memory", **SHORT))

    def hold(page):
        page.route("**/review?*policy=restless", lambda route: None)

    page = visitors.new(f"/review/{ann.table['record']}?policy=restless", prepare=hold)
    expect(page).to_have_url(f"{site.url}/review/{ann.table['record']}?move=0&policy=restless")
    press(page, "Stop")
    expect(page).to_have_url(f"{site.url}/review/{ann.table['record']}?move=0")


def test_an_error_spells_a_files_name_as_it_is(visitors, expect):
    upload(page := visitors.new("/review"), " " * 2**19)
    expect(page.locator(".banner")).to_contain_text("game.json is larger")


def test_an_upload_replaces_all_of_the_game_before_it(site, visitors, expect, tmp_path):
    (ann,) = play(site.table("Ann", "memory", **SHORT))
    page, file = visitors.new(f"/review/{ann.table['record']}"), tmp_path / "mine.json"
    expect(page.get_by_text("Ranks in the deck: 4")).to_be_visible()
    held = []
    page.route("**/api/review*", lambda route: held.append(route), times=1)
    upload(page, record(asks=9))
    choose(page, "View", "Bob")  # while the upload is still on its way
    expect(page.get_by_role("slider")).to_have_attribute("max", "9")
    about = page.locator("[data-key='game.json'] li")
    expect(about).to_have_text(["Standard", "2 players", "Ann, Raj"])
    expect(page.get_by_text("Download")).to_have_count(0)
    for asks in 3, 5:
        file.write_text(record(asks))
        page.get_by_label("A JSON file").set_input_files(file)
        expect(page.get_by_role("slider")).to_have_attribute("max", str(asks))
    assert len(held) == 1


def test_on_a_phone_next_is_beside_whole_probabilities_and_names_stay_text(visitors, expect):
    name = "<img src=x>" + "runs_" * 12
    upload(page := visitors.new("/review", screen=SMALL_PHONE), record(9, [name, "Raj"]))
    choose(page, "Policy", "champion-v1")
    expect(page.get_by_role("row", name="played")).to_have_count(1)
    for each in page.locator(SHARES).first, page.get_by_role("button", name="Next"):
        expect(each).to_be_in_viewport(ratio=1)
    expect(page.locator(SHARES).first).to_have_css("white-space", "nowrap")
    page.set_viewport_size({"width": 740, "height": 360})
    row, stepper = (page.locator(each).first.bounding_box() for each in (SHARES, ".stepper"))
    assert row["y"] + row["height"] <= stepper["y"]
    page.set_viewport_size(SMALL_PHONE["viewport"])
    for _ in range(2):
        press(page, "Next")
    expect(page.get_by_text("Move 2 of 9.")).to_be_visible()
    assert overflow(page)[0] == page.locator("img").count() == 0


def test_the_address_follows_the_review_and_each_player_keeps_their_animal(site, visitors, expect):
    (ann,) = play(site.table("Ann", "memory", **SHORT))
    play([ann.do("deal", turn=ann.table["turn"])])
    page = visitors.new(path := f"/review/{ann.table['record']}")
    expect(page.locator(".seat", has_text="Ann").locator(".face")).to_have_attribute(
        "data-face", "0"
    )
    expect(page.locator(".name").first).to_contain_text("Bob")
    for address in path, "/review":
        choose(page, "View", "Ann" if address == path else "Raj")
        choose(page, "Policy", "memory")
        page.locator(".opinion").wait_for()
        page.get_by_role("button", name="Next").press("Enter")
        expect(page).to_have_url(f"{site.url}{address}?move=1&seat=1&policy=memory")
        page.reload()
        expect(page.locator(".summary")).to_contain_text("Move 1 of")
        expect(page.locator(".opinion h3")).to_contain_text("memory")
        expect(page.locator(".holds")).to_have_count(1)
        upload(page, record(asks=9))
        expect(page.locator(".summary")).to_contain_text("The deal.")


@pytest.mark.filterwarnings("ignore:.* was trained on")
def test_the_played_ask_an_illegal_choice_and_a_wrong_table_are_shown(visitors, expect):
    upload(page := visitors.new("/review"), record(asks=3))
    choose(page, "Policy", "stranger")
    for words in "trained on standard, 4 players", "Next move: Raj for", "which is illegal":
        expect(page.locator(".opinion")).to_contain_text(words)


def test_the_two_champions_are_told_apart(visitors, expect):
    upload(page := visitors.new("/review"), record(asks=3))
    shares = set()
    for champion in "champion-v0", "champion-v1":
        choose(page, "Policy", champion)
        expect(page.locator(".opinion h3")).to_have_text(f"{champion}, playing as Ann")
        shares.add(tuple(page.locator(SHARES).all_inner_texts()))
    assert len(shares) == 2


def test_a_damaged_files_fault_stays_until_the_next_file(visitors, expect):
    page = visitors.new("/review", prepare=lambda page: page.clock.install())
    for text, cause in ("{", "not valid JSON"), (" " * 300_000, "limit of 256 KiB"):
        upload(page, text)
        expect(page.locator(".banner")).to_contain_text(cause)
        page.clock.fast_forward(60_000)
        expect(page.locator(".banner")).to_contain_text(cause)
    upload(page, record(asks=3))
    expect(page.locator(".banner")).to_have_count(0)


def test_a_slow_policy_is_announced_and_stops_when_it_is_abandoned(site, visitors, expect):
    upload(page := visitors.new("/review"), record(asks=20))
    choose(page, "Policy", "slow")
    expect(page.locator(".busy")).to_contain_text("Asking slow")
    eventually(lambda: SLOW.calls)
    press(page, "Stop")
    expect(menu_of(page, "Policy")).to_have_value("None")
    choose(page, "View", "Raj")
    expect(page.locator(".holds")).to_have_count(1)  # By now, the server has seen it go.
    SLOW.may_answer.set()
    eventually(lambda: not site.app.reviews["slow"])
    assert SLOW.calls == 1
