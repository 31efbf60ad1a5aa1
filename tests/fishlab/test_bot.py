"""`gofish bot` answers from the request alone, whatever the host's order of cards and seats."""

import json
import os
import subprocess
import sys
from zipfile import ZipFile

import msgspec
import numpy as np
import pytest

from gofish_env import Policy, choose, evaluate, load_policy
from gofish_env.fishlab.bot import Bot
from gofish_env.fishlab.deck import CARD_CODES, USUAL_DECK
from gofish_env.fishlab.states import codes_of, state_of
from gofish_env.literature import CARD_NAMES, Game
from gofish_env.literature.moves import play_move
from tests.support import ROOT, SAMPLES

HELLO = {"op": "hello", "protocol": "fishlab-json-v1", "cards": USUAL_DECK.codes}


def reply(bot, request):
    return json.loads(bot.reply_to(json.dumps(request).encode()))


def state(game, seat):
    return msgspec.to_builtins(state_of(game.view(seat), game.history()))


def positions(seed):
    """A game of `gambler`s, whose guesses make some wrong claims, before each of its moves."""
    game = Game("club", seed)
    while not game.over:
        yield game
        play_move(game, choose("gambler", game, seed))


def decision(bot, state):
    """The reply that makes a move, as a host would get it from the seat whose turn it is."""
    polled = reply(bot, {"op": "declare_poll", "state": state})
    if polled["action"] == "declare":
        return polled
    if not any(state["hand_counts"][1 - state["seat"] % 2 :: 2]):
        first = state["set_active"].index(True)
        forced = {"op": "forced", "set": first, "threshold": 0, "last_resort": True}
        return reply(bot, forced | {"state": state})
    if not any(state["hand_counts"][state["seat"] % 2 :: 2]):
        return polled
    return reply(bot, {"op": "ask" if state["hand"] else "pass", "candidates": [], "state": state})


def test_our_cards_have_the_protocols_names():
    plain = str.maketrans("♣♦♥♠", "CDHS")
    names = [name.replace("10", "T").translate(plain) for name in CARD_NAMES[:52]]
    assert [*names, "RJ", "BJ"] == CARD_CODES and CARD_NAMES[52] == "red joker"
    assert " ".join(USUAL_DECK.codes[6:13]) == "9S TS JS QS KS AS 2H"
    assert " ".join(USUAL_DECK.codes[48:]) == "8S 8H 8D 8C RJ BJ"


def test_a_state_has_the_hand_now_and_a_wrong_claim_as_it_was_named():
    game = Game("club", owners=[card % 6 for card in range(54)])  # Seat 0 has each set's first.
    game.ask(1, CARD_CODES.index("3S"))
    game.claim(8, [1, 1, 3, 3, 5, 5], seat=3)  # Ours run 8C 8D 8H 8S RJ BJ.
    assert state(game, 0) == {
        "seat": 0,
        "turn": 0,
        "deck_sets": 9,
        "hand": ["2S", "3S", "9S", "2H", "9H", "2D", "9D", "2C", "9C"],
        "hand_counts": [9, 7, 8, 8, 8, 8],
        "score": [1, 0],
        "set_active": [True] * 8 + [False],
        "set_winner": [None] * 8 + [0],
        "n_asks": 1,
        "rules": {
            "out_of_turn_declare": True,
            "cardless_may_declare": True,
            "max_asks": 400,
            "deck_sets": 9,
        },
        "history": [
            {"t": "ask", "actor": 0, "target": 1, "card": "3S", "success": True}
            | {"counts": [10, 8, 9, 9, 9, 9]},
            {"t": "declare", "actor": 3, "set": 8, "forced": False, "success": False, "winner": 0}
            | {"owner": [3, 3, 1, 1, 5, 5], "counts": [9, 7, 8, 8, 8, 8]},
        ],
    }


def mirrored(message, step):
    """The same in a host whose deck is in reverse, and whose seats are `step` further on."""
    if isinstance(message, list):
        return [mirrored(each, step) for each in message]
    changed = dict(message)
    for name, value in message.items():
        if name in ("seat", "turn", "actor", "target", "to"):
            changed[name] = (value + step) % 6
        elif name in ("counts", "hand_counts"):
            changed[name] = np.roll(value, step).tolist()
        elif name == "owner":
            changed[name] = [(seat + step) % 6 for seat in reversed(value)]
        elif name in ("state", "history"):
            changed[name] = mirrored(value, step)
    return changed | ({"set": 8 - message["set"]} if "set" in message else {})


def test_a_hosts_order_of_cards_and_its_first_mover_change_no_move():
    usual, other = (Bot(load_policy("gambler", rules="club")) for _ in range(2))
    assert reply(other, HELLO | {"cards": USUAL_DECK.codes[::-1]})["ok"]
    sent, send = [], usual.reply_to
    usual.reply_to = lambda line: sent.append((json.loads(line), send(line))) or sent[-1][1]
    for seed in range(3):
        for game in positions(seed):
            assert "error" not in decision(usual, state(game, game.turn))
    for request, answer in sent:
        assert reply(other, mirrored(request, 3)) == mirrored(json.loads(answer), 3)
    assert {request["op"] for request, _ in sent} == {"declare_poll", "ask", "pass", "forced"}


class Counting(Policy):
    """Its ask depends on every observation that its seat has had."""

    memory_size = 1

    def act(self, turns):
        turns.memory[:, 0] = (3 * turns.memory[:, 0] + (turns.observation > 0).sum(axis=1)) % 1009
        legal = np.flatnonzero(turns.action_mask[0])
        return [legal[int(turns.memory[0, 0]) % len(legal)]]


def test_a_policy_with_a_memory_answers_a_lone_request_as_it_does_after_the_whole_game():
    dealt = codes_of(Game("club", 1).hands[2])
    new_game = {"op": "new_game", "seat": 2, "deck_sets": 9, "hand": dealt, "rules": {}}
    following, compared = Bot(Counting()), 0
    reply(following, new_game)
    for game in positions(1):
        poll = {"op": "declare_poll", "state": state(game, 2)}
        reply(following, poll)
        if game.turn == 2:
            reply(newcomer := Bot(Counting()), new_game)
            assert decision(newcomer, poll["state"]) == decision(following, poll["state"])
            compared += 1
    assert compared > 5


def test_in_the_endgame_any_seat_names_holders_for_the_set_that_is_forced():
    bot = Bot(load_policy("belief", rules="club"))
    game = next(
        game
        for seed in range(50)
        for game in positions(seed)
        if not game.hands[0::2].any() and game.hands.sum() >= 12
    )
    for seat in 1, 3, 5:
        seen = state(game, seat) | {"turn": seat}
        for set_ in np.flatnonzero(seen["set_active"]).tolist():
            forced = {"op": "forced", "set": set_, "threshold": 0, "last_resort": True}
            answer = reply(bot, forced | {"state": seen})
            assert answer["set"] == set_ and set(answer["owner"]) <= {1, 3, 5}
            truth = [game.owners[CARD_CODES.index(c)] for c in USUAL_DECK.codes[6 * set_ :][:6]]
            assert 0 < answer["confidence"] < 1 or answer["owner"] == truth


def test_a_bad_request_gets_an_error_and_the_bot_goes_on(gofish):
    good = state(Game("club", 0), 0)
    ask = {"t": "ask", "actor": 0, "target": 2, "card": "2S", "success": False, "counts": [9] * 6}
    requests = [
        HELLO | {"protocol": "other"},
        HELLO | {"cards": USUAL_DECK.codes[1:]},
        {"op": "dance"},
        {"op": "ask", "state": good | {"history": [ask]}},
        {"op": "ask", "state": good},
    ]
    code, out, _ = gofish("bot memory", "nonsense\n" + "\n".join(map(json.dumps, requests)))
    *errors, last = map(json.loads, out.splitlines())
    causes = "JSON is malformed", "not other", "nine sets", "dance", "event 0"
    assert all(cause in each["error"] for cause, each in zip(causes, errors, strict=True))
    assert code == 0 and last["action"] == "ask"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("bot greedy", "Literature has no bot 'greedy'"),
        (f"bot {SAMPLES / 'policy-v1.npz'}", "cannot play Literature"),
        ("bot memory --package bot.tar", "a package is a .zip"),
        ("bot tests.fishlab.test_bot:Counting --package bot.zip", "can be packaged"),
    ],
)
def test_a_mistake_is_named_and_no_file_is_written(line, message, gofish, tmp_path):
    code, _, err = gofish(line)
    assert code == 1 and message in err and not list(tmp_path.iterdir())


def test_a_package_has_its_network_and_overwrites_nothing(gofish, tmp_path):
    load_policy("novice", rules="club").save(tmp_path / "mine.npz")
    assert gofish("bot mine.npz --argmax --package mine.zip")[0] == 0
    with ZipFile(tmp_path / "mine.zip") as archive:
        assert archive.read("policy.npz") == (tmp_path / "mine.npz").read_bytes()
        assert json.loads(archive.read("fishbot.json"))["run"][-2:] == ["policy.npz", "--argmax"]
        needs = archive.read("requirements.txt")
        assert b"numba" in needs and b"stable" not in needs
    assert "already exists" in gofish("bot novice --package mine.zip")[2]


@pytest.mark.slow
def test_a_package_plays_from_its_own_source_on_a_cold_start(gofish, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    gofish("bot champion --package champion.zip")
    policy = load_policy(tmp_path / "champion.zip")
    where = [sys.executable, "-c", "import gofish_env; print(gofish_env.__file__)"]
    imported = subprocess.check_output(where, cwd=policy.package.folder, text=True)
    assert imported.startswith(os.fspath(policy.package.folder))
    assert evaluate(policy, "random", games=4).win_share == 1


@pytest.mark.slow
def test_an_agent_is_shown_the_same_through_the_protocol_as_directly(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "evaluation")
    monkeypatch.setenv("WITNESS_LOGS", "")
    from bridge import direct_and_bridged

    direct, bridged = direct_and_bridged(tmp_path, games=20, seed=0)
    assert direct == bridged and len(direct.hashes) > 1000
    assert direct.result.per_game["wrong_claims"].mean > 0
