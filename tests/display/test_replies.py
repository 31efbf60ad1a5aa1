"""Only what a reply plainly offers as its ask is played."""

import contextlib
import csv
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gofish_env import Game, load_results, text_policy
from gofish_env.arena.results import matches_in
from gofish_env.core.policies.single_move import turn_in
from gofish_env.core.policies.turns import counts_of
from gofish_env.go_fish.cards import PLURALS, SINGULARS, SYMBOLS
from gofish_env.go_fish.text.ask_parser import UnclearAskError
from gofish_env.go_fish.text.reply_parser import parse_reply
from tests.support import K

WRAPPINGS = [
    "@",
    "**@**",
    "`@`.",
    '"@"',
    "- @",
    "> @",
    "## @",
    "```\n@\n```",
    "```text\r\n@\r\n```",
    '```json\n{"move": "@"}\n```',
    '{\n  "reason": "Player 1, queens",\n  "final_answer": "@",\n  "confidence": 7\n}',
    '{"ask": "@", "alternatives": ["Player 1, twos", {"player": 1, "rank": "3"}]}',
    "{'move': '@'}",
    "<answer>\n@\n</answer>",
    "<move>@</move><confidence>7</confidence>",
    "[ANSWER]@[/ANSWER]",
    "$$\n\\boxed{\\text{@}}\n$$",
    "The result is $\\boxed{@}$.",
    "**Final answer:** @",
    "### My ask\n\n@",
    "I hold three, so my best move is **@**.",
    "Player 1 does not have queens, so I'll go with:\n@",
    "@<|im_end|>",
]
BEFORE = [
    "",
    "I hold a 7 and two 9s.\n",
    "<think>\nAnswer: Player 1, queens\n</think>\n",
    "Player 1, queens\n</think>",
    "My options:\n\n1. Player 1, queens\n2. Player 1, twos\n\n",
    "My hand:\n7\n\n",
    "Queens? No. If I ask Player 1 for queens, I give them away.\n\n",
]
PROSE = [
    "Have a great game!",
    "That is as good as it gets.",
    "I already hold two of them.",
    "Confidence: 7",
    "Confidence:\n7",
    "I will not ask for queens",
    "I won't ask Player 1 for queens.",
    "Do not ask Player 1 for queens.",
    "Should I ask Player 1 for queens?",
    "I need a moment to think.",
    "Sorry, as an AI I can't play.",
    "Player 1 has no queens.",
    "Player 1: 7 cards, 0 books.",
    "Player 0 asks Player 1 for queens, and gets 2.",
    "If that works, I will ask Player 1 for queens.",
    "Next turn, I'll ask for queens.",
    "Last turn: Player 1, queens",
    "Alternative: Player 1, queens",
    "Plan B:\nPlayer 1, queens",
    "I chose this over:\nPlayer 1, queens",
    "I have:\nqueens",
    "Score:\n1 - 2",
    "7%",
    "1/2",
    "Answer: A (long) think is needed",
    "I will ask for queens as soon as I draw one.",
    "I will not play:\nPlayer 1, queens",
    "**Other options**\n- Player 1, queens\n- Player 1, twos",
    "~~Player 1, queens~~",
    "Player 1, queens or Player 1, twos",
    "A. Think. 2. Act.",
    '{"confidence": 7}',
    '{"error": "rate limit", "retry": 10}',
    "<think>So the answer is:\nPlayer 1, queens",
]


def read(reply, players=2):
    names = [f"Player {seat}" for seat in range(players)]
    with contextlib.suppress(UnclearAskError):
        return parse_reply(reply, names, 0, range(1, players))


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_an_ask_is_read_however_it_is_wrapped_and_whatever_surrounds_it(wrapping):
    for before, after in product(BEFORE, ["", *PROSE]):
        reply = f"{before}{wrapping.replace('@', 'Player 2, kings')}\n\n{after}"
        assert read(reply, players=3) == (2, K), reply


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_a_bare_rank_counts_where_there_is_one_player_to_ask(wrapping):
    for rank, words in enumerate(zip(SYMBOLS, SINGULARS, PLURALS, strict=True)):
        for word, after in product(words, ["", "\nHave a great game!"]):
            reply = wrapping.replace("@", word) + after
            assert (read(reply), read(reply, players=3)) == ((1, rank), None), reply


@pytest.mark.parametrize(
    "reply",
    [
        "2 K",
        "P2: Kings!",
        "player two -> king",
        "Kings from Player 2",
        "Player 2, do you have any kings? Good luck!",
        "Ask Player 2 for kings",
        "I think I should ask Player 2 for kings to complete my book.",
        "The best option is to ask Player 2 for kings.",
        "Hey Player 2, any kings, please?",
        "I\N{RIGHT SINGLE QUOTATION MARK}ll ask Player 2 for kings, because I hold two.",
        "Player 2, kings. Have a great game!",
        "Player 2, kings (I hold three)",
        "Player 2, kings\nI will ask for kings.",
        "Target: Player 2\nRank: K",
        "<rank>kings</rank>\n<player>2</player>",
        '<ask player="2" rank="K"/>',
        'ask(player=2, rank="K")',
        '{"rank": "kings", "why": "no queens", "target_player": "Player 2"}',
        '{"name": "ask", "arguments": {"player": 2, "rank": "K"}}',
        "Player 1, queens\nWait, they have none.\nPlayer 2, kings",
        "Answer: Player 1, queens\nNo.\nFinal answer: Player 2, kings\nGood luck!",
        "I'll ask Player 1 for queens. Or perhaps not.\n\nPlayer 2, kings\n\nGood luck!",
        "Based on my hand, here is my ask:\nPlayer 2, kings",
        "Based on my hand and the last turn:\n\nPlayer 2, kings",
        "Reasoning: I hold three kings.\nPlayer 2, kings",
        "After some thought: Player 2, kings",
        "If I get them, I complete a book, so I ask:\nPlayer 2, kings",
        "Here is my move for the next turn:\nPlayer 2, kings",
        "Answer: Player 1, queens\nFinal answer: Player 2, kings",
        "Player 2, kings\nThat is better than queens, so I chose it instead of queens.",
        "Wait, no. Actually, I'll ask Player 2 for kings.",
        "<|channel|>analysis<|message|>Player 1, twos<|channel|>final<|message|>Player 2, kings",
    ],
)
def test_an_ask_may_be_worded_in_other_plain_ways(reply):
    assert read(reply, players=3) == (2, K)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        *PROSE,
        "Player 1, kings\nPlayer 1, queens",
        "- Player 1, kings\n- Player 1, queens",
        "Player 1, kings\n\nActually, I'll ask Player 1 for queens.",
        "Player 1, kings\n\n7",
        "Player 1, kings\n\nWait, that's wrong.",
        "I'll ask Player 1 for kings. Wait, no. I'll ask Player 1 for queens instead.",
        "Player 1, kings\nSorry, I meant Player 1, Q.",
        "Player 1, kings\nOn second thought, queens is better.",
        "Player 1, A A 2 3 3 9 10 J Q",
        "Player 1, threes: 3 4 4 4 6 7 8 9 Q",
        "Player 1, kings\n\nPlayer 1: 7",
        "Player 1, kings\n\nAlso tempting:\nPlayer 1, queens",
        "I can't decide between\nkings\nand\nqueens",
        "**Player 1, kings**\nRisky.\n\n**Player 1, queens**\nSafer, but",
        '[{"player": 1, "rank": "K"}, {"player": 1, "rank": "Q"}]',
        '{"player": 1, "rank": 12}',
        "Player 1, kings (or queens)",
        "Player 0, kings",
        "Player 5, kings",
    ],
)
def test_prose_or_a_choice_of_asks_is_no_ask(reply):
    assert read(reply) is None


@given(st.lists(st.sampled_from([*WRAPPINGS, *'{}[]":\n', "1", "k"]) | st.text()).map("".join))
def test_any_reply_is_an_ask_or_unreadable(reply):
    assert read(reply) in [None, *product([1], range(13))]


@pytest.mark.parametrize(
    "stutter", ["<think>", "<a b=c", "ask ", "7\n", "\n", "rank: ", "[ ", "-", "so: ", "~~ <!--"]
)
def test_an_ask_is_found_after_a_model_has_been_stuck_in_a_loop(stutter):
    assert read(stutter * 200_000 + "</think>" * ("think" in stutter) + "\nAnswer: K") == (1, K)


def test_each_bad_reply_and_each_random_fallback_is_counted():
    game = Game(seed=0)
    held, not_held = PLURALS[game.hands[0].argmax()], PLURALS[game.hands[0].argmin()]
    replies = iter(["Have a great game!", not_held, "Hmm.", held])
    policy = text_policy(lambda prompt: next(replies), tries=2)
    first_turn = ["unreadable_replies", "illegal_asks", "random_fallbacks"]
    for mishaps in first_turn, ["unreadable_replies"]:
        policy.act(turns := turn_in(game, policy, seed=0))
        assert counts_of(turns) == [(name, 0) for name in ["calls", "calls", *mishaps]]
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
