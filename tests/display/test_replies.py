"""A model's reply is its last <answer> tag, or nothing but an ask. All else is unreadable."""

import csv
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gofish_env import Game, load_results, text_policy
from gofish_env.arena.tables import matches_in
from gofish_env.engine.game import store_of
from gofish_env.go_fish.cards import PLURALS
from gofish_env.go_fish.text.prompt import GoFishSituation
from gofish_env.policies.single_move import turn_in
from gofish_env.policies.turns import counts_of
from tests.support import position

KINGS, QUEENS = "<answer>Player 1, kings</answer>", "<answer>Player 1, queens</answer>"


@cache
def seat_0(players):
    return GoFishSituation(store_of(position(*["K Q", "2 3", "4 5"][:players])), 0, 0)


def read(reply, players=2):
    return seat_0(players).read(reply)


@pytest.mark.parametrize(
    "reply",
    [
        KINGS,
        "Player 1, kings",
        " **player 1: K.**\n",
        "kings",
        "<ANSWER>\nAsk Player 1 for kings\n</ANSWER>",
        f"I hold a queen and a 7. {KINGS} Have a great game, Player 2!<|end|>",
        f"<think>{QUEENS} No.</think>{KINGS}",
        f"<think>{QUEENS}</think>Player 1, kings",
        f"{QUEENS} No.</think>\n{KINGS}\n",
        f"I must write <answer> first. ```{KINGS}```",
    ],
)
def test_the_last_tag_or_a_bare_ask_is_read(reply):
    assert read(reply)[:3] == ("legal", "Player 1, kings", (12,))


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I will ask Player 1, queens.",
        "Hmm.\nPlayer 1, queens",
        "Player 1, kings\nPlayer 1, queens",
        "analysisI will ask Player 1, queens.assistantfinalPlayer 1, kings",
        f"<think>I could say {QUEENS} but that is a bad idea.",
        f"<think>Not {QUEENS}, that would lose.</think>",
        f"[THINK]{QUEENS}",
        f"<thought>{QUEENS}</thought>",
        f"<THINKING>Maybe {QUEENS}</THINKING> I pass.",
        f"<think>Hmm.</think><think>{QUEENS}",
        f"Maybe {QUEENS}</think> I pass.",  # The chat template had the opening tag.
        f"I could say {QUEENS} but that is a bad idea, so instead I",
        *(f"{QUEENS} Wait, no: {rank}" for rank in ("K", "a King", "7s", "10", "A", "aces")),
        f"{QUEENS} <answer>Player 1, king of hearts</answer>",
        f"{QUEENS} <answer>Player 1, ki",
        f"{QUEENS} <answer></answer>",
        "<answer>Player 1, kings",
        "<answer>Player 1, kings or queens</answer>",
        "<answer>Player 1</answer>",
    ],
)
def test_an_ask_that_was_weighed_dropped_or_cut_off_is_never_played(reply):
    assert read(reply)[:3] == ("unreadable", None, ()) and KINGS in read(reply).reason


def test_a_rank_alone_is_no_ask_where_two_players_could_be_asked():
    assert read("<answer>kings</answer>", players=3).verdict == "unreadable"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("Player 1, twos", "You hold no twos."),
        ("Player 0, kings", "Player 0 is not another player who has cards."),
        ("Player 7, kings", "Player 7 is not another player who has cards."),
    ],
)
def test_an_illegal_ask_is_read_and_told_why(reply, reason):
    assert read(reply) == ("illegal", reply, (), reason)


@given(st.lists(st.sampled_from(["<answer>", "</answer>", "Player 1, ", "K", "²"]) | st.text()))
def test_any_text_has_a_verdict(parts):
    reading = read("".join(parts))
    assert bool(reading.actions) == (reading.verdict == "legal") != bool(reading.reason)


@pytest.mark.parametrize("stutter", ["<answer>", "</answer>", "Player 1, ", " ", "*"])
def test_an_ask_is_found_after_a_model_has_been_stuck_in_a_loop(stutter):
    assert read(stutter * 100_000 + KINGS).verdict == "legal"


def test_each_bad_reply_and_each_random_fallback_is_counted():
    game = Game(seed=0)
    held, not_held = PLURALS[game.hands[0].argmax()], PLURALS[game.hands[0].argmin()]
    replies = iter(["Have a great game!", not_held, "Hmm.", held])
    policy = text_policy(lambda prompt: next(replies), tries=2)
    first_turn = ["unreadable_replies", "illegal_asks", "random_fallbacks"]
    for faults in first_turn, ["unreadable_replies"]:
        policy.act(turns := turn_in(game, policy, seed=0))
        assert sorted(counts_of(turns)) == sorted((name, 0) for name in ["calls", "calls", *faults])
    assert policy.remembers_games and policy.fingerprint() is None


@pytest.mark.parametrize(
    "command", ["eval mute:bot --opponents memory", "tournament mute:bot memory"]
)
def test_commands_show_a_text_policys_random_fallbacks_in_every_form(gofish, tmp_path, command):
    pytest.importorskip("matplotlib")
    (tmp_path / "mute.py").write_text(
        "import gofish_env\nbot = gofish_env.text_policy(lambda prompt: 'Have a great game!')\n"
    )
    out = gofish(f"{command} --games 10 --json r.json --csv r.csv --html r.html")[1]
    result = matches_in(load_results("r.json"))[0]
    count = result.random_fallbacks
    assert count == result.asks > 0 and f"random fallbacks: {count}" in str(result)
    for text in out, (tmp_path / "r.html").read_text("utf-8"):
        assert f"Random fallbacks: {count}." in text
    row = next(csv.DictReader((tmp_path / "r.csv").read_text("utf-8").splitlines()))
    assert row["random_fallbacks"] == str(count)
