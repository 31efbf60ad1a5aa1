"""Opening a table, and playing at it."""

import json

import pytest

from gofish_env import Rules
from gofish_env.engine.record import parse_record
from gofish_env.go_fish.browser import BROWSER
from gofish_env.go_fish.rules import PRESETS
from gofish_env.go_fish.text.hint import hint_for
from gofish_env.go_fish.text.how_to_play import explain
from gofish_env.play.opponents import offered_opponents
from tests.support import SAMPLES
from tests.web.support import play, running

SHORT = {"house_rules": {"num_ranks": 4, "hand_size": 3}}


def record_of(site, device):
    status, fields = site.request(f"/api/games/{device.table['record']}")
    assert status == 200
    return parse_record(json.dumps(fields), "downloaded")


def names(device):
    return [seat["name"] for seat in device.table["seats"]]


@pytest.mark.parametrize("preset", PRESETS)
def test_what_each_page_was_told_is_what_the_record_holds(site, preset):
    ann, raj = play(site.table("Ann", "memory", "Raj", preset=preset))
    game, players = record_of(site, raj)
    assert (game.rules, players) == (Rules.preset(preset, 3), ("Ann", "Bob (memory)", "Raj"))
    for seat, device in (0, ann), (2, raj):
        told = [(e["kind"], e["seat"], e["rank"], e["target"], e["count"]) for e in device.events]
        assert told == [(e.kind, e.seat, e.rank, e.target, e.count) for e in game.history(seat)]
        assert device.game["winners"] == list(game.winners)


@pytest.mark.parametrize("bot", BROWSER.ladder)
def test_a_game_against_a_bot_starts_at_once(site, bot):
    ann = site.open(against=bot)
    assert ann.game["legal"] and ann.table["seats"][1]["bot"] == bot


def test_a_bot_may_be_offered_under_its_own_name():
    assert offered_opponents(["search=search:50"])["go_fish"]["search"].policy.name == "search:50"


def test_an_onnx_policy_plays_at_a_table_and_is_reviewed(tmp_path):
    pytest.importorskip("onnxruntime")
    offered = offered_opponents([f"mine={SAMPLES / 'policy-v1.onnx'}"])
    with running(tmp_path, {"mine": offered["go_fish"]["mine"].policy}) as site:
        (ann,) = play(site.table("Ann", "mine", "memory"))
        assert record_of(site, ann).players[1] == "Bob (mine)"
        _, review = site.request(f"/api/games/{ann.table['record']}/review?policy=mine")
        assert review["steps"][0]["opinion"]["probabilities"]


def test_house_rules_are_played_and_explained(site):
    house_rules = {"give": "one", "lucky_draw": False, "hand_size": 3}
    (ann,) = site.table("Ann", "memory", preset="pairs", house_rules=house_rules)
    assert ann.table["how_to_play"] == explain(Rules.preset("pairs", **house_rules))
    assert ann.game["pond"] == 52 - 2 * 3


def test_the_score_runs_across_games_and_the_first_ask_moves_left(site):
    devices, wins, books = site.table("Ann", "Raj", **SHORT), {"Ann": 0, "Raj": 0}, 0
    for order in [["Ann", "Raj"], ["Raj", "Ann"]] * 4:
        ann, _ = play(devices)
        assert names(ann) == order
        for seat in ann.game["winners"]:
            wins[order[seat]] += 1
        books += len(ann.game["books"][order.index("Ann")])
        scores = ann.table["scores"]
        ann.do("deal", turn=ann.table["turn"])
    assert sum(wins.values()) > 8, "no win was shared"
    assert scores["Ann"] == {"games": 8, "wins": wins["Ann"], "books": books}
    assert scores["Raj"]["wins"] == wins["Raj"]


def test_the_home_page_lists_a_devices_own_tables_and_results(site):
    ann, raj = play(site.table("Ann", "Raj", **SHORT))
    ann.do("allow", options={"hints": True})  # Saving a finished game again must not list it twice.
    _, mine = site.request("/api/mine", token=raj.token)
    assert [table["code"] for table in mine["tables"]] == [ann.code]
    (result,) = mine["results"]
    assert [p["books"] for p in result["players"]] == [len(books) for books in raj.game["books"]]
    stranger = site.visit(ann.code)
    assert site.request("/api/mine", token=stranger.token)[1] == {"tables": [], "results": []}


def test_hints_and_notes_wait_for_the_hosts_leave(site):
    ann, raj = site.table("Ann", "Raj")
    assert "not allowed" in ann.refusal("hint") and ann.table["notes"] is None
    ann.do("allow", options={"hints": True, "notes": True})
    assert "not your turn" in raj.refusal("hint")
    ann.send("hint")
    (hint,) = ann.answers()
    assert tuple(hint["move"]) == hint_for(site.live[ann.code].state.game)[:2]
    ann.do("move", turn=1, move=hint["move"])
    assert hint["move"][1] in raj.caught_up().table["notes"]["known"][0]


def test_a_smaller_table_loses_open_seats_then_bots_and_never_a_person(site):
    ann, _, _ = site.table("Ann", "memory", "Raj", "Kim", deal=False)
    assert names(ann.do("arrange", setup={"players": 6})) == ["Ann", "Bob", "Raj", "Kim", "", ""]
    assert "still open" in ann.refusal("deal", turn=0)
    assert names(ann.do("arrange", setup={"players": 4})) == ["Ann", "Bob", "Raj", "Kim"]
    assert names(ann.do("arrange", setup={"players": 3})) == ["Ann", "Raj", "Kim"]
    assert "Free one first" in ann.refusal("arrange", setup={"players": 2})


def test_a_table_grows_only_as_far_as_its_deck_and_six_seats(site):
    ann, _ = site.table("Ann", "Raj", house_rules={"num_ranks": 4}, deal=False)
    kim = site.visit(ann.code)
    assert kim.refusal("sit", name="Kim") == ann.table["why_no_room"]
    assert "The deck is too small for 3 players" in ann.table["why_no_room"]
    ann.do("arrange", setup={"preset": "standard"}).do("deal", turn=0)
    assert not ann.table["why_no_room"]
    for name in "Kim", "Lee", "Max", "Sam":
        assert site.visit(ann.code).do("sit", name=name).table["waits_as"] == name
    assert "is called Kim" in kim.refusal("sit", name="Kim")
    assert "table is full" in kim.refusal("sit", name="Zoë")


def test_a_bot_is_credited_with_a_game_that_ended_before_its_turn(site):
    (ann,) = play(site.table("Ann", "memory", house_rules={"max_asks": 1}))
    assert list(ann.table["scores"]) == ["Ann", "Bob (Pike)"]


def test_a_bot_gives_up_its_name_to_a_person_only_until_it_has_played(site):
    ann, bob = site.table("Ann", "memory", "BOB", **SHORT)
    assert names(ann) == ["Ann", "Carol", "BOB"]
    late = site.visit(ann.code)
    assert "A bot here plays as carol" in late.refusal("sit", name="carol")
    play([ann, bob])[0].do("gather")
    assert "A bot here plays as Carol" in late.refusal("sit", name="Carol")


def test_a_game_that_the_host_ends_counts_for_nobody(site):
    ann, raj = play(site.table("Ann", "Raj", **SHORT))
    scores = ann.do("deal", turn=ann.table["turn"]).table["scores"]
    site.visit(ann.code).do("sit", name="Kim")
    assert "Only the host" in raj.refusal("gather", abandon=True)
    assert ann.do("gather", abandon=True).game is None
    assert (ann.table["scores"], names(ann)) == (scores, ["Ann", "Raj", "Kim"])
    assert len(site.request("/api/mine", token=ann.token)[1]["results"]) == 1


def test_your_tables_give_you_no_win_that_a_bot_earned(site):
    ann, raj = site.table("Ann", "Raj", **SHORT)
    for face in 0, 1:
        ann.do("assign", face=face, bot="memory")
    for each in play([ann, raj]):
        (table,) = site.request("/api/mine", token=each.token)[1]["tables"]
        assert "(with Pike)" in table["status"] and "You" not in table["status"]


def test_rules_that_make_no_game_are_refused_with_the_cause(site):
    ann = site.open()
    assert "three or more players" in ann.refusal("arrange", setup={"preset": "authors"})
    assert "for 2, 3, 4, 5, 6 players" in ann.refusal("arrange", setup={"players": 7})
    assert ann.table["setup"] == {"players": 2, "preset": "standard", "house_rules": {}}


def test_seats_and_rules_change_only_between_games(site):
    ann, raj = site.table("Ann", "Raj", **SHORT)
    assert "between games" in ann.refusal("arrange", setup={"players": 3})
    assert "between games" in ann.refusal("vacate", face=1)
    assert "not over" in ann.refusal("gather") + ann.refusal("deal", turn=1)
    play([ann, raj])
    ann.do("gather")
    raj.do("vacate", face=1)
    assert names(site.visit(ann.code.lower()).do("sit", name=" Kim ")) == ["Kim", "Ann"]


def test_closing_a_table_ends_it_for_all_and_keeps_its_results(site):
    ann, raj = play(site.table("Ann", "Raj", **SHORT))
    ann.send("close")
    assert raj.receive() == {"type": "goodbye", "text": "The host has closed this table."}
    assert "no table" in site.visit(ann.code).first["text"]
    assert record_of(site, raj).game.over
