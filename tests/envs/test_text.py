"""The text environment is the array one, in words."""

import re

import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from hypothesis import strategies as st

from gofish_env import Game, IllegalAskError, Rules, choose, text_policy
from gofish_env.engine.game import store_of
from gofish_env.go_fish.rules import PRESETS
from gofish_env.go_fish.text.prompt import GoFishSituation
from gofish_env.text.prompt import PROMPTS
from tests.support import any_rules, check_golden, position, seeds


def make(**options):
    return gym.make("gofish_env:GoFishText-v1", **options)


def prompts_of(env, seed=0):
    """A whole game in which each turn's first reply is unreadable."""
    prompt, info = env.reset(seed=seed)
    prompts = [prompt]
    while info["legal_asks"]:
        for reply in "", info["legal_asks"][-1]:
            prompt, *_, info = env.step(reply)
            prompts.append(prompt)
    return prompts


@pytest.mark.parametrize("prompt", PROMPTS)
def test_gymnasiums_checker_passes(prompt):
    check_env(make(prompt=prompt, num_players=3).unwrapped)


@settings(max_examples=30)
@given(any_rules(), seeds, st.sampled_from(PROMPTS), st.sampled_from(["refuse", "random"]))
def test_it_plays_the_games_of_the_array_environment(rules, seed, prompt, on_illegal):
    options = {"rules": rules, "reward": {"win": 1, "books": 0.5}, "on_illegal": on_illegal}
    text, arrays = make(prompt=prompt, **options), gym.make("GoFish-v0", **options)
    try:
        _, info = arrays.reset(seed=seed)
    except ValueError:
        return
    words, told = text.reset(seed=seed)
    for turn in range(500):
        mask, slips = info["action_mask"], turn % 3 == 1 and not info["action_mask"].all()
        assert words in text.observation_space and len(told["legal_asks"]) == mask.sum()
        words, *heard, told = text.step("Well…" if slips else told["legal_asks"][0])
        _, *outcome, info = arrays.step(mask.argmin() if slips else mask.argmax())
        assert heard == outcome and told["unreadable"] == slips
        assert all(told[key] == info[key] for key in ("illegal", "seat", "win_share"))
        if any(outcome[1:]):
            break
    assert words.endswith("The game is over.\n") and words in text.observation_space


def dealt(**options):
    """Seat 0 holds both ranks, so that no action is masked out."""
    game = position("A 2", "A A", num_ranks=2)
    env = make(rules=game.rules, seat=0, **options)
    env.reset(seed=0, options={"deck": game.deck})
    return env


def test_an_unreadable_reply_follows_on_illegal_even_where_every_ask_is_legal():
    prompt, reward, ended, _, info = dealt().step("Good luck!")
    assert "Your last reply could not be read." in prompt and not (reward or ended)
    assert info["illegal"] and info["unreadable"] and dealt().step(None)[-1]["unreadable"]
    assert dealt(on_illegal="forfeit").step("Good luck!")[1:3] == (-1, True)
    assert "Player 0 asks Player 1" in dealt(on_illegal="random").step("Good luck!")[0]
    with pytest.raises(IllegalAskError, match="unreadable"):
        dealt(on_illegal="raise").step("Good luck!")


def test_the_hundredth_bad_reply_in_a_row_forfeits():
    env = dealt()
    assert [env.step("")[2] for _ in range(100)] == [False] * 99 + [True]


def test_an_illegal_ask_is_told_why_and_a_number_is_no_reply():
    prompt, *_, info = dealt().step("Player 1, kings")
    assert "not legal. You hold no kings." in prompt
    assert info["illegal"] and not info["unreadable"]
    with pytest.raises(ValueError, match="the text of a reply, not 3"):
        dealt().step(3)


def test_a_chat_is_told_each_event_once():
    def events(text):
        return re.findall(r"(?m)^Player \d (?:asks|draws|lays|is out|passes).*", text)

    chat, whole = (prompts_of(make(prompt=kind, num_players=3)) for kind in ("recent", "history"))
    assert events("".join(chat)) == events(whole[-1])
    assert "".join(chat).count("Rules:") == 1 and chat[0] == whole[0]


@pytest.mark.parametrize("kind", PROMPTS)
def test_a_prompt_shows_the_opening_hand_and_may_leave_out_the_asks(kind):
    env = dealt(prompt=kind, list_asks=False).unwrapped
    prompt, _ = env.reset(options={"deck": env.game.deck})
    assert "You were dealt: A 2\n" in prompt and prompt.endswith("</answer>\n")


@pytest.mark.parametrize("kind", PROMPTS)
def test_the_arena_and_the_environment_give_the_same_prompt(kind):
    env, heard = make(prompt=kind, seat=2, num_players=4), []
    prompt, _ = env.reset(seed=3)
    policy = text_policy(lambda p, _: heard.append(p) or "", prompt=kind, with_context=True)
    choose(policy, env.unwrapped.game)
    assert heard == [prompt, env.step("")[0]]


def test_the_words_of_the_prompts_never_change():
    lines = []
    for rules in (
        *(Rules.preset(name, 3) for name in PRESETS),
        Rules(give="one", refill="on_turn"),
    ):
        lines += GoFishSituation(store_of(Game(rules, seed=0)), 0, 0).opening()
    for kind in "recent", "notes":
        env = dealt(prompt=kind, list_asks=kind == "recent")
        lines += [env.step(reply)[0] for reply in ("", "kings", "aces", "twos")]
    check_golden("go_fish_prompts", lines)


def test_several_can_be_stepped_together():
    envs = gym.make_vec("gofish_env:GoFishText-v1", 2, on_illegal="random")
    _, info = envs.reset(seed=0)
    prompts, *_, info = envs.step([info["legal_asks"][0][0], "?"])
    assert len(prompts) == 2 and info["unreadable"].tolist() == [False, True]


def test_the_environment_and_the_policy_share_a_default_prompt_which_the_policy_states():
    env, heard = make(), []
    prompt, info = env.reset(seed=0)
    policy = text_policy(lambda prompt: heard.append(prompt), tries=1)
    choose(policy, env.unwrapped.game)
    assert heard == [prompt] and "<answer>Player 1, kings</answer>" in prompt
    assert prompt.endswith("\n".join(info["legal_asks"]) + "\n")
    assert policy.settings == {"prompt": "history", "list_asks": True, "tries": 1}


def test_shared_memory_is_refused_because_it_would_garble_the_prompts():
    with pytest.raises(ValueError, match="shared_memory"):
        gym.make_vec("gofish_env:GoFishText-v1", 2, vectorization_mode="async")
