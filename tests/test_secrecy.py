"""Changing the cards that a seat has not seen changes nothing that it gets."""

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import gofish_env
from gofish_env import GameBatch, Policy, Pool, Rules, choose, load_policy, text_policy
from gofish_env.go_fish.bots.registry import HELD_OUT_BOTS, SCRIPTED_BOTS
from gofish_env.go_fish.cards import PLURALS
from gofish_env.go_fish.game import actions_of
from gofish_env.go_fish.text.narration import narrate, notes
from gofish_env.policies.single_move import turn_in
from gofish_env.text.prompt import PROMPTS
from tests.support import any_rules, played, seeds, some_legal

BOTS = *SCRIPTED_BOTS, *HELD_OUT_BOTS, "search:20", "champion-v0", "champion-v1"
PLAYERS = [load_policy(name) for name in BOTS]
PLAYERS += [
    load_policy(some_legal, observation=name) for name in ("sorted", "history:20", "summary")
]
PLAYERS.append(Pool(PLAYERS.copy()))


@st.composite
def twins(draw):
    """Two games in progress that differ only in what the mover has not seen."""
    game = played(draw(any_rules()), draw(seeds), draw(st.integers(0, 30)))
    assume(not game.over)
    twin = game.resample(game.current, draw(seeds))
    assume((twin.hands != game.hands).any())
    return game, twin


def given_to(seat, game, **options):
    """Everything that an AEC environment hands one seat, from the deal to this position."""
    env, agent = gofish_env.env(rules=game.rules, viewer=seat, **options), f"player_{seat}"
    env.reset(seed=0, options={"deck": game.deck})
    seen = []
    for action in actions_of(game):
        (action,) = env._core.encoding.shown_actions(env._core.store, np.array([action]))
        seen.append((env.observe(agent), env.rewards[agent], env.infos[agent]))
        env.step(action)
    return seen, env.last(), env.render()


@given(
    twins(), st.sampled_from(["tracked", "recent", "sorted", "history", "history:16", "summary"])
)
def test_no_observation_mask_reward_info_or_text_changes(pair, observation):
    options = {"observation": observation, "reward": "books", "render_mode": "ansi"}
    np.testing.assert_equal(*(given_to(pair[0].current, game, **options) for game in pair))


@settings(max_examples=15)
@given(twins())
def test_no_picture_changes(pair):
    frames = [given_to(game.current, game, render_mode="rgb_array")[-1] for game in pair]
    assert np.array_equal(*frames)


@given(twins(), st.booleans())
def test_no_view_narration_note_or_prompt_changes(pair, list_asks):
    def told(game):
        seat, names, prompts = game.current, list("abcdef"), []
        for kind in PROMPTS:
            listen = text_policy(
                lambda *given: prompts.append(given) or "",
                prompt=kind,
                list_asks=list_asks,
                with_context=True,
            )
            choose(listen, game, seed=0)
        story = [narrate(event, names) for event in game.history(seat)]
        return game.view(seat), story, notes(game.view(seat), names), prompts

    assert told(pair[0]) == told(pair[1])


class Script(Policy):
    """Makes a game's asks again, for every seat but the learner's."""

    reads_history = True

    def __init__(self, game):
        self.actions = actions_of(game)

    def act(self, turns):
        return [self.actions[sum(event.kind == "ask" for event in turns.histories[0])]]


@settings(max_examples=40)
@given(twins(), st.sampled_from(PROMPTS))
def test_nothing_that_the_text_environment_says_changes(pair, prompt):
    def told(game):
        seat, options = game.current, {"rules": game.rules, "prompt": prompt, "reward": "books"}
        env = gym.make("GoFishText-v1", opponents=Script(game), seat=seat, **options)
        said = [env.reset(seed=0, options={"deck": game.deck})]
        for event in game.history():
            if event.kind == "ask" and event.seat == seat:
                said += [env.step("?"), env.step(f"Player {event.target}, {PLURALS[event.rank]}")]
        assert env.unwrapped.game.history() == game.history()
        return said

    assert told(pair[0]) == told(pair[1])


@given(twins(), seeds)
def test_no_bots_choice_changes(pair, seed):
    for player in PLAYERS:
        assert choose(player, pair[0], seed) == choose(player, pair[1], seed), player


@given(twins())
def test_not_even_the_private_parts_of_a_turn_change(pair):
    for player in PLAYERS[0], text_policy(str), load_policy(some_legal, observation="history"):
        first, second = (vars(turn_in(game, player, seed=0)) for game in pair)
        seen, twins = first.pop("_seen"), second.pop("_seen")
        np.testing.assert_equal(first, second)
        np.testing.assert_equal(vars(seen), vars(twins))


class Searcher(Policy):
    reads_history = True

    def act(self, turns):
        worlds = [turns.resample(0), turns.resample(0, seed=1)]
        self.seen = turns.histories, [world.deck for world in worlds], gofish_env.play_out(worlds)
        return turns.action_mask.argmax(1)


@settings(max_examples=30)
@given(twins(), seeds, st.sampled_from(["tracked", "sorted"]))
def test_no_history_world_advice_or_replacement_changes(pair, seed, observation):
    def told(game):
        options = {"observation": observation, "on_illegal": "random", "keep_games": True}
        batch, searcher = GameBatch(game.rules, 1, seed, **options), Searcher()
        step = batch.reset(options={"games": [game]})
        advice = [batch.choose(player) for player in (searcher, *PLAYERS)]
        ended = batch.step(step.action_mask.argmin(1))[4:6]
        ask = batch.game(0, previous=bool(np.any(ended))).history()[len(game.history())]
        return step, searcher.seen, advice, ask.target, ask.rank

    np.testing.assert_equal(told(pair[0]), told(pair[1]))


@pytest.mark.parametrize("bot", SCRIPTED_BOTS)
def test_a_compiled_opponent_asks_the_same_and_the_learner_is_told_the_same(bot):
    game = played(Rules(3), asks=0)

    def opening(seat, deck):
        env = gym.make("GoFish-v0", num_players=3, opponents=bot, seat=seat, render_mode="ansi")
        return env.reset(seed=5, options={"deck": deck}), env.render(), env.unwrapped.game

    for seed in range(5):
        deck = game.resample(0, seed).deck
        first, second = (opening(1, cards)[-1].history()[0] for cards in (game.deck, deck))
        assert (first.target, first.rank) == (second.target, second.rank)
        np.testing.assert_equal(opening(0, game.deck)[:2], opening(0, deck)[:2])


def test_the_twins_can_be_told_apart_by_a_critic_or_a_spectator():
    game = played(Rules(3), asks=5)
    seen = []
    for deck in game.deck, game.resample(0, 0).deck:
        env = gofish_env.env(3, render_mode="ansi", viewer="spectator")
        env.reset(options={"deck": deck})
        seen.append((env.state().tolist(), env.render()))
    assert seen[0][0] != seen[1][0] and seen[0][1] != seen[1][1]
