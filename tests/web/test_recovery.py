"""Whatever goes away comes back to the same game."""

import sqlite3
import threading
from contextlib import ExitStack

import pytest

from gofish_env import Policy, PolicyError, Rules
from gofish_env.web.database import Database
from tests.support import illegal, some_legal
from tests.web.support import ServerProcess, Site, eventually, play, running
from tests.web.test_playing import SHORT, record_of


def until_trouble(device):
    """Ask until the turn has passed to a bot that does not move. Returns what the table is told."""
    while device.game["legal"]:
        device.do("move", **device.some_move())
    return device.until(lambda table: table["trouble"]).table["trouble"]


def test_a_second_tab_has_the_whole_game_and_a_double_tap_plays_once(site):
    ann, raj = play(site.table("Ann", "Raj"), asks=6)
    mover = ann if ann.game["legal"] else raj
    tab, ask = site.visit(mover.code, mover.token), mover.some_move()
    assert (tab.events, tab.game["hands"]) == (mover.events, mover.game["hands"])
    for device in mover, mover, tab:
        device.send("move", **ask)
    assert mover.answers() + tab.answers() == [{"type": "stale"}] * 2
    assert sum(event["kind"] == "ask" for event in tab.events) == 7


@pytest.mark.slow
def test_a_killed_server_comes_back_to_the_same_game(tmp_path):
    server = ServerProcess(tmp_path).start()
    with ExitStack() as stack:
        stack.callback(server.kill)
        before = play(Site(server.port, stack).table("Ann", "Raj", "champion-v1"), asks=5)
        server.kill()
        site = Site(server.start().port, stack)
        after = [site.visit(device.code, device.token) for device in before]
        for old, new in zip(before, after, strict=True):
            assert (new.events, new.game["hands"]) == (old.events, old.game["hands"])
        assert play(after)[0].game["winners"]


def test_a_seat_goes_to_a_bot_and_back_and_the_record_says_so(site):
    ann, raj = site.table("Ann", "Raj")
    raj.link.close()
    ann.until(lambda table: table["seats"][1]["is_away"]).do("assign", face=1, bot="memory")
    play([ann], asks=8)
    raj = site.visit(raj.code, raj.token).do("assign", face=1, bot=None)
    play([ann, raj])
    assert record_of(site, ann).players == ("Ann", "Raj (with memory)")


def test_a_player_stands_in_for_an_absent_host_until_they_return(tmp_path):
    with running(tmp_path, host_away_seconds=0) as site:
        ann, raj = site.table("Ann", "Raj", **SHORT)
        spectator = site.visit(ann.code)
        ann.link.close()
        raj.until(lambda table: table["is_host"]).do("assign", face=0, bot="memory")
        assert not spectator.caught_up().table["is_host"] and "opened" in raj.refusal("close")
        assert play([raj])[0].game["winners"]
        assert site.visit(ann.code, ann.token).table["is_host"]
        assert not raj.caught_up().table["is_host"]


class Counting(Policy):
    memory_size = 1

    def __init__(self):
        self.counts = []

    def act(self, turns):
        turns.memory += 1
        self.counts.append((bool(turns.first[0]), turns.memory.item()))
        return turns.sample(turns.action_mask)


def test_an_idle_table_leaves_memory_and_its_policy_forgets_nothing(tmp_path):
    policy = Counting()
    with running(tmp_path, {"counting": policy}, idle_seconds=0) as site:
        (ann,) = play(site.table("Ann", "counting"), asks=8)
        ann.until(lambda table: table["game"]["legal"]).link.close()
        eventually(lambda: not site.live)
        before = len(policy.counts)
        play([site.visit(ann.code, ann.token)], asks=8)
    assert 0 < before < len(policy.counts)
    assert policy.counts == [(n == 0, n + 1) for n in range(len(policy.counts))]


def test_a_stalled_policy_holds_up_no_other_table_and_its_late_ask_is_dropped(tmp_path):
    calls, release = [], threading.Event()

    def stalls_once(observation, mask):
        calls.append(threading.current_thread())
        if len(calls) == 1:
            release.wait()
        return some_legal(observation, mask)

    with running(tmp_path, {"slow": stalls_once}, slow_policy_seconds=0.05) as site:
        (ann,) = site.table("Ann", "slow")
        assert until_trouble(ann) == "Bob is taking a long time."
        eventually(lambda: calls)
        assert calls[0].daemon, "Ctrl-C would wait for it"
        assert play(site.table("Raj", "slow", **SHORT))[0].game["winners"]
        play([ann.do("assign", face=1, bot="memory")], asks=3)
        release.set()
        assert record_of(site, play([ann])[0]).players == ("Ann", "Bob (memory)")


def test_a_bots_late_ask_does_not_bring_back_a_closed_table(tmp_path):
    release = threading.Event()
    slow = {"slow": lambda observation, mask: release.wait() and some_legal(observation, mask)}
    with running(tmp_path, slow, slow_policy_seconds=0) as site:
        (ann,) = site.table("Ann", "slow")
        until_trouble(ann)
        table = site.live[ann.code]
        ann.send("close")
        eventually(lambda: not site.live)
        release.set()
        eventually(lambda: not table._thinking)
        assert "no table" in site.visit(ann.code, ann.token).first["text"]


def test_a_failing_policy_tells_only_the_log_why_and_can_be_tried_again(tmp_path, caplog):
    faults = [RuntimeError("I hold three kings")]

    def fails_once(observation, mask):
        if faults:
            raise faults.pop()
        return some_legal(observation, mask)

    with running(tmp_path, {"frail": fails_once}) as site:
        (ann,) = site.table("Ann", "frail")
        assert until_trouble(ann) == "Bob is stuck: the bot has failed."
        assert "three kings" in caplog.text and "three kings" not in "".join(ann.heard)
        assert play([ann.do("assign", face=1, bot="frail")])[0].game["winners"]


def test_a_policy_that_insists_on_an_illegal_ask_forfeits_for_good(tmp_path):
    with running(tmp_path, {"stubborn": illegal}) as site:
        (ann,) = play(site.table("Ann", "stubborn"))
        assert ann.game["winners"] == [0] and "illegal asks" in ann.game["why_it_ended"]
    with running(tmp_path) as site:
        assert site.visit(ann.code, ann.token).game["why_it_ended"] == ann.game["why_it_ended"]


def test_a_table_whose_policy_is_no_longer_offered_can_go_on(tmp_path):
    with running(tmp_path, {"mine": some_legal}) as site:
        (ann,) = site.table("Ann", "mine")
    with running(tmp_path) as site:
        ann = site.visit(ann.code, ann.token)
        assert "offers no opponent called 'mine'" in until_trouble(ann)
        assert play([ann.do("assign", face=1, bot="memory")], asks=3)[0].table["trouble"] is None


def test_a_policy_is_not_dealt_rules_that_it_refuses(tmp_path):
    class Fussy(Counting):
        def check_rules(self, rules):
            if rules.book_size == 2:
                raise PolicyError("no pairs")

    with running(tmp_path, {"fussy": Fussy()}) as site:
        (ann,) = site.table("Ann", "fussy", deal=False)
        ann.do("arrange", setup={"preset": "pairs"})
        assert ann.refusal("deal", turn=0) == (
            "fussy cannot play these rules. The server's log says why."
        )


def test_a_policy_for_another_table_says_which_and_is_not_offered_for_two(tmp_path):
    class ForFour(Counting):
        training_rules = Rules(4)

        def check_rules(self, rules):
            if rules != self.training_rules:
                raise PolicyError("/home/ann/policy.onnx needs four")

    with running(tmp_path, {"four": ForFour()}) as site:
        offered = site.request("/api/server")[1]["games"]["go_fish"]["opponents"]
        assert [each["name"] for each in offered if not each["plays_alone"]] == ["four"]
        ann, reason = (
            site.open(),
            "four cannot play these rules. It was made for standard, 4 players.",
        )
        assert ann.refusal("assign", face=1, bot="four") == reason
        assert ann.table["unfit"] == {"four": reason}
        assert ann.do("arrange", setup={"players": 4}).table["unfit"] == {}


def test_an_ask_that_cannot_be_saved_is_not_played(site):
    def full_disk(database, state):
        raise sqlite3.OperationalError("database or disk is full")

    ann, raj = site.table("Ann", "Raj")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Database, "save", full_disk)
        assert "could not save" in ann.refusal("move", **ann.some_move())
    assert site.visit(ann.code, ann.token).game["hands"] == ann.game["hands"]
    assert play([ann, raj], asks=1)[1].table["turn"] == 2
