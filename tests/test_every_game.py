"""What shared code counts on in a game. A new game is finished when it passes these."""

from dataclasses import asdict

import numpy as np
import pytest

import gofish_env
from gofish_env.engine.definition import definition
from gofish_env.engine.game import store_of
from gofish_env.engine.rules import game_of, parse_rules, resolve_rules, rules_from_json
from gofish_env.learn import train
from gofish_env.learn.defaults import learning
from gofish_env.play.review import steps
from gofish_env.policies.bots import bots_of
from gofish_env.registry import GAMES


@pytest.fixture(params=GAMES)
def game(request):
    return request.param


@pytest.fixture
def rules(game):
    return resolve_rules({"game": game})


def test_its_rules_name_it_and_no_other_game_has_its_presets(game, rules):
    assert game_of(rules) == game and rules_from_json(asdict(rules)) == rules
    for preset in rules._presets(rules.num_players):
        assert parse_rules(preset)[0] is type(rules)


def test_each_action_is_counted_and_points_are_paid(rules):
    env = gofish_env.env(rules=rules, reward=definition(rules).points)
    env.reset(seed=0)
    moves, paid, random = 0, 0, np.random.default_rng(0)
    while not env.game.over:
        env.step(random.choice(np.flatnonzero(env.last()[0]["action_mask"])))
        moves, paid = moves + 1, paid + sum(map(abs, env.rewards.values()))
        assert store_of(env.game).games["public"]["num_moves"] == moves
    assert paid


def test_tracked_starts_with_the_hand(rules):
    env = gofish_env.env(rules=rules)
    env.reset(seed=0)
    first, *_ = gofish_env.read_observation(env.last()[0]["observation"], rules).values()
    assert (first == env.hidden_hands()[0]).all()


def test_the_arena_counts_its_asks_and_a_game_is_saved_and_told_whole(rules, tmp_path):
    assert gofish_env.evaluate("memory", "random", rules=rules, games=10).hits
    for seed in range(5):
        record = gofish_env.arena_game("memory", rules=rules, games=1, seed=seed)
        gofish_env.save_record(record, tmp_path / "game.json")
        told = steps(gofish_env.load_record(tmp_path / "game.json").game, None, None)
        assert [event for step in told for event in step.events] == record.game.history()


def test_it_is_shown_as_text_and_as_a_picture(rules):
    for mode in "ansi", "rgb_array":
        env = gofish_env.env(rules=rules, render_mode=mode)
        env.reset(seed=0)
        assert len(env.render())


def test_it_has_the_usual_bots_and_the_trainers_defaults(rules):
    assert {"random", "memory", "champion"} <= set(bots_of(game_of(rules)).names)
    assert learning(rules).responses
    assert train(rules=rules, steps=64, curve_games=2, quiet=True).training_rules == rules
