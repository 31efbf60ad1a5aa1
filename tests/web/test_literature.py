"""Literature at the server's table: teams, claims, bots, what is explained, and what is secret."""

import shutil
import threading

import numpy as np
import psutil
import pytest

from gofish_env import Policy, choose
from gofish_env.engine.record import record_text
from gofish_env.literature import Game, Rules, beliefs
from gofish_env.literature.browser import BROWSER
from gofish_env.literature.moves import moves_of
from gofish_env.literature.rules import PRESETS
from gofish_env.literature.text.table_talk import hint_reason
from gofish_env.play.opponents import offered_opponents
from gofish_env.web import services
from tests.literature.support import dealt, playing
from tests.support import ROOT
from tests.web.support import eventually, play, running
from tests.web.test_playing import names, record_of

SIX = "Ann", "Raj", "Kim", "Lee", "Max", "Sam"
ANY_TIME = {"claim_when": "any_time"}


def table(site, *players, **more):
    return site.table(*players, game="literature", **more)


def move(device, *move):
    return device.caught_up().do("move", turn=device.table["turn"], move=move)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("size", [4, 6, 8])
def test_each_preset_is_played_to_its_end_at_each_size(site, preset, size):
    ann, raj = play(table(site, "Ann", "Raj", *["belief"] * (size - 2), preset=preset))
    game, players = record_of(site, raj)
    sets = {} if size == 6 else {"num_sets": 8}
    assert (game.rules, players[2]) == (Rules.preset(preset, size, **sets), "Bob (belief)")
    told = [(each["kind"], each["seat"], each["card"], each["set"]) for each in ann.events]
    assert told == [(each.kind, each.seat, each.card, each.set) for each in game.history()]
    assert [len(sets) for sets in raj.game["won"]] == game.scores
    assert [ann.table["scores"][name]["books"] for name in ("Ann", "Raj")] == game.scores


@pytest.mark.parametrize("bot", BROWSER.ladder)
def test_a_game_with_five_bots_starts_at_once(site, bot):
    ann = site.open(game="literature", against=bot)
    assert [seat["bot"] for seat in ann.table["seats"]] == [None, *[bot] * 5] and ann.game["legal"]


def test_the_host_arranges_teams_which_last_through_games_and_other_sizes(site):
    def teams():
        return sorted(sorted(filter(None, names(ann)[team::2])) for team in (0, 1))

    ann, raj = table(site, "Ann", "Raj", *["memory"] * 4, deal=False)
    ann.do("swap", face=1, other=4)
    assert teams() == [["Ann", "Bob", "Raj"], ["Carol", "Dave", "Erin"]]
    play([ann.do("deal", turn=0), raj])
    assert "between games" in ann.refusal("swap", face=0, other=3)
    ann.do("gather").do("arrange", setup={"players": 8})
    assert teams() == [["Ann", "Bob", "Raj"], ["Carol", "Dave", "Erin"]]
    assert "for 4, 6, 8 players" in ann.refusal("arrange", setup={"players": 5})
    ann.do("arrange", setup={"players": 4})
    assert teams()[0] == ["Ann", "Raj"]


def test_a_newcomer_takes_a_bots_seat_and_a_table_of_people_grows_by_two(site):
    ann, *_ = table(site, "Ann", "Raj", "Kim", "memory", deal=False)
    assert names(site.visit(ann.code).do("sit", name="Lee")) == ["Ann", "Raj", "Kim", "Lee"]
    assert names(site.visit(ann.code).do("sit", name="Max"))[4:] == ["Max", ""]


def test_nobody_moves_out_of_turn_or_for_another_seat(site, stacked):
    stacked(dealt("000224", "111335"))
    ann, raj, *_ = table(site, *SIX)
    assert raj.game["legal"] == []
    assert "not your turn" in raj.refusal("move", turn=1, move=["claim", 1, [1, 1, 1, 3, 3, 5]])
    stacked(dealt("000224", "111335", **ANY_TIME))
    ann, raj, *_ = table(site, *SIX)
    for wrong in ["ask", 1, 3], ["claim", 0, [0] * 6, 0], ["decline"], [], [[]], ["claim", [], 0]:
        assert raj.refusal("move", turn=1, move=wrong)
    assert ann.caught_up().table["turn"] == 1


def test_two_claims_at_once_are_settled_in_order(site, stacked):
    stacked(dealt("000224", "111335", **ANY_TIME))
    ann, raj, kim, lee, *_ = table(site, *SIX)
    ours, theirs = ["claim", 0, [0, 0, 0, 2, 2, 4]], ["claim", 1, [1, 1, 1, 3, 3, 5]]
    kim.do("move", turn=1, move=ours)
    raj.do("move", turn=1, move=theirs)  # It was chosen before Kim's claim was heard.
    assert lee.refusal("move", turn=1, move=theirs) == "Another claim of that set came first."
    for device, late in (raj, theirs), (ann, ann.game["legal"][0]):
        device.send("move", turn=1, move=late)
        assert device.answers() == [{"type": "stale"}]
    assert [(each["seat"], each["hit"]) for each in ann.events] == [(2, True), (1, True)]
    assert (ann.game["won"], ann.game["mover"]) == ([[0], [1]], 0)
    ann.do("gather", abandon=True).do("deal", turn=3)
    raj.send("move", turn=3, move=["claim", 2, [0] * 6])  # It was meant for the last game.
    assert raj.answers() == [{"type": "stale"}]


def test_a_bot_claims_out_of_turn_while_a_person_thinks(site, stacked):
    stacked(dealt("333333", **ANY_TIME))
    (ann,) = table(site, "Ann", *["memory"] * 5)
    ann.until(lambda table: table["game"]["won"] == [[], [0]])
    assert (ann.events[0]["seat"], ann.game["mover"]) == (3, 0)


class Hesitant(Policy):
    """It is offered every claim. It waits until it is let, and then declines."""

    always_offered, remembers_games = True, True
    may_answer, callers = threading.Event(), []

    def act(self, turns):
        self.callers.append(self)
        self.may_answer.wait()
        return [turns.action_mask[0].nonzero()[0][-1]]


def test_no_page_can_tell_that_a_bot_is_offered_a_claim_and_none_waits_for_it(tmp_path, stacked):
    stacked(dealt("000224", "111335", **ANY_TIME))
    with running(tmp_path, {"hesitant": Hesitant()}) as site:
        ann, *_ = table(site, "Ann", "hesitant", "Kim", "Lee", "Max", "Sam")
        eventually(lambda: Hesitant.callers)
        assert move(ann, "claim", 0, [0, 0, 0, 2, 2, 4]).game["won"] == [[0], []]
        assert len(Hesitant.callers) == 1, "one object was called twice at once"
        heard = len(ann.heard)
        Hesitant.may_answer.set()
        eventually(lambda: len(Hesitant.callers) == 2 and not site.live[ann.code]._thinking)
        assert ann.caught_up().heard[heard:] == ['{"type":"pong"}']


def test_idle_asks_their_limit_and_a_set_that_is_given_up_are_explained(site, stacked):
    stacked(dealt("012345"))
    ann, raj, *_ = table(site, *SIX)
    for asker, target in (ann, 1), (raj, 0), (ann, 1):
        move(asker, "ask", target, 2)
    assert (raj.caught_up().game["idle_asks"], raj.table["max_idle_asks"]) == (2, 2)
    assert ["ask", 0, 2] not in raj.game["legal"]
    move(raj, "claim", 0, [1, 1, 3, 3, 3, 5])
    ordinary, _, idle, claim = ann.caught_up().events
    assert ordinary["remark"] is None
    assert idle["remark"].endswith("it only passes the turn. It is idle ask 2 of 2.")
    assert claim["text"] == (
        "Raj claims the low clubs, but wrongly: you had 2♣, Kim had 4♣, Max had 6♣. "
        "Your team wins the set."
    )
    assert "gave the set up" in claim["remark"] and "at their limit" in claim["remark"]
    ann.do("allow", options={"pace": "fast"})
    assert site.live[ann.code].state.seconds_to_show == 2 * ann.table["seconds_an_ask"]


@pytest.mark.parametrize("is_shown", [True, False])
def test_a_claim_of_a_set_that_the_opponents_wholly_hold_is_said_to_cost_nothing(
    site, stacked, is_shown
):
    stacked(dealt("113355", show_wrong_claims=is_shown))
    ann, *_ = table(site, *SIX)
    (claim,) = move(ann, "claim", 0, [2] * 6).events
    assert claim["remark"].startswith("The claimer could no longer win it.")
    assert (claim["text"] == "You give up the low clubs. Raj's team had all six.") == is_shown


def test_bots_do_not_wait_longer_after_a_remark_that_has_been_read_before(site, stacked):
    stacked(dealt("012345", max_idle_asks=None))
    ann, raj, *_ = table(site, *SIX, options={"pace": "fast"})
    waits = []
    for asker, target in (ann, 1), (raj, 0), (ann, 1):
        move(asker, "ask", target, 2)
        waits.append(site.live[ann.code].state.seconds_to_show / ann.table["seconds_an_ask"])
    assert waits == [1, 2, 1]


def test_a_hint_says_when_it_gives_a_set_up_guesses_or_puts_off_a_claim():
    def reason(game, *move):
        return hint_reason(move, game.view(0))

    game = dealt("000000", "022444")
    assert reason(game, "claim", 0) == ""
    assert reason(game, "ask", 1, 7).startswith("You could claim the low clubs now.")
    assert reason(game, "claim", 1).startswith("You cannot prove this claim.")
    assert reason(dealt("012345"), "ask", 1, 1) == ""

    game = dealt("011111", "033333")
    game.ask(1, 7)
    game.ask(0, 0)
    assert reason(game, "claim", 0) == "This gives the set up: the other team holds some of it."


def test_a_wrong_guess_is_not_called_giving_up_and_the_clubs_rules_hide_its_holders(site, stacked):
    stacked(dealt("000221", show_wrong_claims=False))
    ann, *_ = table(site, *SIX)
    (claim,) = move(ann, "claim", 0, [0, 0, 0, 2, 2, 4]).events
    assert claim["text"] == "You claim the low clubs, but wrongly. Raj's team wins the set."
    assert (claim["remark"], claim["holders"]) == (None, [])


def test_a_closed_log_sends_nothing_from_before_the_last_ask(site):
    ann, raj = play(table(site, "Ann", "Raj", *["memory"] * 4, options={"log": False}), asks=5)
    ann.until(lambda table: table["game"]["mover"] in (0, 1, None))
    history = site.live[ann.code].state.game.history()
    last_ask = max(number for number, each in enumerate(history) if each.kind == "ask")
    tab = site.visit(ann.code, raj.token)
    assert 0 < last_ask == tab.game["told"] and tab.events[0]["card"] == history[last_ask].card
    ann.do("allow", options={"log": True})
    assert len(tab.caught_up().events) == len(history)


def test_a_hint_is_a_legal_move_and_notes_are_the_seats_own(site, stacked):
    stacked(dealt("012345"))
    ann, raj, *_ = table(site, *SIX, options={"hints": True, "notes": True})
    ann.send("hint")
    (hint,) = ann.answers()
    assert hint["text"].startswith("The champion would ")
    move(ann, "ask", 1, 1)
    assert raj.caught_up().table["notes"]["known"][:2] == [[1], raj.game["hands"][1]]
    assert raj.table["notes"]["lines"][-1].startswith("Ann: has 3♣;")
    assert site.visit(ann.code).table["notes"] is None
    assert move(table(site, *SIX)[0], *hint["move"]).table["turn"] == 2


def heard_in(site, monkeypatch, game, seat):
    """Every byte sent up to this position: to the seat, a spectator, and then a partner."""
    monkeypatch.setattr(services, "new_game", lambda *_: Game(game.rules, owners=game.deal))
    devices = table(site, *SIX, options={"hints": True, "notes": True}, deal=False)
    spectator = site.visit(devices[0].code)
    devices[0].do("deal", turn=0)
    for event, made in zip(game.history(), moves_of(game), strict=True):
        devices[seat].send("hint")
        devices[seat].answers()
        devices[event.seat].do("move", turn=site.live[spectator.code].state.turn, move=made[:3])
    for card in range(game.rules.num_cards):  # A refusal must say nothing either.
        devices[seat].refusal("move", turn=len(game.history()) + 1, move=["ask", seat + 2, card])
    listeners = devices[seat], spectator.caught_up(), devices[seat + 2].caught_up()
    return ["\n".join(each.heard).replace(spectator.code, "CODE") for each in listeners]


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("seat", [0, 3])
def test_no_card_of_a_partner_or_an_opponent_reaches_a_device(site, monkeypatch, preset, seat):
    def is_telling(game):
        is_between_moves = game.current == game.turn and game.view(game.turn).claiming is None
        return is_between_moves and sum(e.kind == "claim" for e in game.history()) >= 2

    game = next(filter(is_telling, playing(Rules.preset(preset), seed=3, blunders=0.3)))
    twin = game.resample(seat, seed=1)
    assert (twin.hands[seat + 2] != game.hands[seat + 2]).any()
    ours, theirs = (heard_in(site, monkeypatch, each, seat) for each in (game, twin))
    assert ours[:2] == theirs[:2]
    assert ours[2] != theirs[2], "the partner can tell them apart"


def test_a_game_goes_on_after_a_restart_with_its_remarks(tmp_path):
    with running(tmp_path) as site:
        (before,) = play(table(site, "Ann", *["belief"] * 5), asks=6)
        before.until(lambda table: table["game"]["legal"])
    with running(tmp_path) as site:
        ann = site.visit(before.code, before.token)
        assert (ann.events, ann.game["hands"]) == (before.events, before.game["hands"])
        play([ann])
        (result,) = site.request("/api/mine", token=ann.token)[1]["results"]
        assert (result["id"], result["kind"]) == (ann.table["record"], "literature")


def test_a_review_has_short_names_on_the_table_and_credits_the_bots_beside_it(site):
    (ann,) = play(table(site, "Ann", *["belief"] * 3))
    _, review = site.request(f"/api/games/{ann.table['record']}/review")
    assert (review["players"][1], review["steps"][0]["teams"][1]) == ("Bob (belief)", "Bob's team")


def test_a_review_shows_a_policys_opinion_of_each_kind_of_move(site):
    game = Game(seed=2)
    while not game.over:
        kind, *arguments = choose("belief", game, seed=0)
        getattr(game, kind)(*arguments)
    _, review = site.request("/api/review?seat=2&policy=champion-v0", record_text(game))
    assert review["kind"] == "literature" and len(review["steps"]) == len(game.history()) + 1
    kinds = set()
    for step in review["steps"]:
        assert [seat for seat, hand in enumerate(step["hands"]) if hand is not None] == [2]
        assert (step["opinion"] is not None) == (step["mover"] == 2)
        if step["opinion"]:
            assert sum(row[-1] for row in step["opinion"]["probabilities"]) == pytest.approx(1)
            kinds |= {row[0] for row in step["opinion"]["probabilities"]}
    assert kinds >= {"ask", "claim"}


@pytest.mark.parametrize("seat", [None, 3])
def test_a_review_shows_what_the_champion_believed_from_the_viewer_or_the_mover(site, seat):
    game = Game(seed=2)
    for _ in range(12):
        game.ask(*game.legal_asks()[0])
    _, review = site.request(f"/api/review{'?seat=3' * bool(seat)}", record_text(game))
    viewer, last = seat or game.turn, review["steps"][-1]
    assert last["thinker"] == viewer
    assert np.abs(last["beliefs"] - 100 * beliefs(game, viewer)).max() <= 1
    assert last["beliefs"][viewer] == (100 * game.hands[viewer]).tolist()


def test_a_listed_policy_is_offered_only_in_a_game_that_it_plays():
    offered = offered_opponents(["mine=novice", "yours=greedy", "either=random"])
    assert {
        name for name, each in offered["literature"].items() if each.about.startswith("Add")
    } == {"mine", "either"}
    assert "mine" not in offered["go_fish"] and "yours" in offered["go_fish"]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("node"), reason="the example bot needs Node.js")
def test_a_package_takes_a_seat_under_the_clubs_rules_and_ends_with_its_table(tmp_path):
    def programs():
        ours, processes = psutil.Process().children(True), psutil.process_iter(["cmdline"])
        return [p for p in processes if p in ours and p.info["cmdline"] == ["node", "bot.js"]]

    with running(tmp_path, {"listener": ROOT / "docs" / "example-bot"}) as site:
        ann = site.open(game="literature")
        assert "It was made for club" in ann.table["unfit"]["listener"]
        (ann,) = play(table(site, "Ann", "listener", *["belief"] * 4, preset="club"))
        assert ann.table["trouble"] is None and any(each["seat"] == 1 for each in ann.events)
        assert record_of(site, ann).players[1] == "Bob (listener)" and len(programs()) == 1
        ann.send("close")
        eventually(lambda: not programs())
        assert site.open(game="literature", against="listener").table["setup"]["preset"] == "club"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("node"), reason="the example bot needs Node.js")
def test_packages_play_few_seats_at_once_and_one_that_loses_its_seat_makes_room(tmp_path, stacked):
    def passed_to_the_package():
        stacked(dealt("012345", **PRESETS["club"]))
        (ann,) = table(site, "Ann", "listener", *["belief"] * 4, preset="club")
        move(ann, "ask", 1, 2).until(lambda table: table["trouble"] or table["turn"] > 2)
        return ann

    with running(tmp_path, {"listener": ROOT / "docs" / "example-bot"}, programs=1) as site:
        first, second = passed_to_the_package(), passed_to_the_package()
        assert first.table["trouble"] is None and "Too many tables" in second.table["trouble"]
        first.do("assign", face=first.table["seats"][1]["face"], bot="belief")
        eventually(lambda: not site.live[first.code]._thinking)
        second.do("assign", face=second.table["seats"][1]["face"], bot="listener")
        second.until(lambda table: table["turn"] > 2)
