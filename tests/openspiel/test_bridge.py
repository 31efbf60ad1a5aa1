import copy
import pickle
import random

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import ismcts, mcts

from gofish_env import Game, PolicyError, Pool, Rules, evaluate, text_policy
from gofish_env.engine.rules import describe_rules
from gofish_env.openspiel.best_response import exploitability
from gofish_env.openspiel.bridge import load_game
from tests.support import illegal

TINY = Rules(num_ranks=2, hand_size=2)
SMALL = Rules(num_ranks=3, hand_size=4)


def walk(state, chance=1.0):
    """Every state, with its chance under uniform play."""
    yield state, chance
    legal = state.legal_actions()
    steps = (
        state.chance_outcomes() if state.is_chance_node() else [(a, 1 / len(legal)) for a in legal]
    )
    for action, weight in steps:
        yield from walk(state.child(action), chance * weight)


@pytest.mark.parametrize("rules", [TINY, Rules(), Rules.preset("pairs", 4), Rules(3, pond=False)])
def test_openspiels_own_checks_pass(rules):
    pyspiel.random_sim_test(load_game(rules), num_sims=2, serialize=True, verbose=False)


def test_the_tree_has_the_engines_odds():
    ends = [
        (s.returns()[0], p) for s, p in walk(load_game(TINY).new_initial_state()) if s.is_terminal()
    ]
    assert sum(chance for _, chance in ends) == pytest.approx(1)
    share = evaluate("random", "random", games=200_000, rules=TINY).by_seat[0].mean
    assert sum(chance * (value + 1) / 2 for value, chance in ends) == pytest.approx(
        share, abs=0.004
    )


def test_information_states_leak_nothing_and_forget_nothing():
    pairs = set()
    for state, _ in walk(load_game(TINY).new_initial_state()):
        for seat in () if state.is_chance_node() else range(2):
            dealt = Game(TINY, deck=state.table.deck).hands[seat]
            seen = (seat, *dealt, *state.table.history(seat))
            pairs.add((state.information_state_string(seat), seen))
    assert len(pairs) == len(dict(pairs)) == len({seen for _, seen in pairs}) > 50


def test_resampling_keeps_the_information_state_and_changes_the_rest():
    state, chooser = load_game("standard", 3).new_initial_state(), random.Random(0)
    while len(state.history()) < 70 or state.is_chance_node():
        state.apply_action(chooser.choice(state.legal_actions()))
    worlds = [state.resample_from_infostate(1, chooser.random) for _ in range(5)]
    assert {w.information_state_string(1) for w in worlds} == {state.information_state_string(1)}
    assert len({world.information_state_string(0) for world in worlds}) > 1


@pytest.mark.parametrize(
    "twin", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_game_and_its_states_survive_being_copied(twin):
    game, chooser = load_game(Rules(3, num_ranks=4, hand_size=2, give="one")), random.Random(0)
    assert twin(game) == game and twin(game).rules == game.rules
    state = twin(game).new_initial_state()
    while not state.is_terminal():
        other, before = twin(state), str(state)
        other.apply_action(action := chooser.choice(other.legal_actions()))
        assert str(state) == before
        state.apply_action(action)
        assert (str(other), other.history()) == (str(state), state.history())
    assert twin(state).returns() == state.returns()
    assert twin(state).get_game().rules == game.rules


def test_cfr_converges():
    game = load_game(Rules(num_ranks=2, hand_size=3))
    solver = pyspiel.CFRPlusSolver(game)
    before = pyspiel.exploitability(game, solver.average_policy())
    for _ in range(20):
        solver.evaluate_and_update_policy()
    assert pyspiel.exploitability(game, solver.average_policy()) < before / 10


def test_is_mcts_plays_a_whole_game():
    game, rng = load_game(SMALL), np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 2.0, 10, random_state=rng)
    state = game.new_initial_state()
    while not state.is_terminal():
        state.apply_action(
            rng.choice(state.legal_actions()) if state.is_chance_node() else bot.step(state)
        )
    assert state.table.books.sum() == 3


def test_the_exact_value_matches_openspiels_for_uniform_play_and_bounds_every_bot():
    game = load_game(TINY)
    expected = pyspiel.exploitability(game, pyspiel.UniformRandomPolicy(game))
    found = exploitability("random", TINY)
    assert found.exact and 2 * found.win_share - 1 == pytest.approx(expected)
    for bot in "greedy", "memory", "champion":
        assert evaluate(bot, "random", games=2000, rules=TINY).interval[0] < found.win_share


def test_a_policy_that_cannot_state_its_chances_is_sampled():
    def coin(observation, mask, chooser=random.Random(0)):  # noqa: B008
        return chooser.choice(np.flatnonzero(mask))

    estimate = exploitability(coin, TINY)
    assert not estimate.exact
    assert estimate.win_share == pytest.approx(exploitability("random", TINY).win_share, abs=0.01)


def test_what_cannot_be_solved_is_refused():
    for rules in Rules(), Rules(num_ranks=4, hand_size=3), Rules(3, num_ranks=3, hand_size=2):
        with pytest.raises(ValueError, match="too large to solve exactly"):
            exploitability("memory", rules)
    for policy, reason in (
        (illegal, "illegal asks"),
        (text_policy(str), "reads the history;"),
        ("champion-v1", "champion-v1 reads the history;"),
        (Pool(["memory", "random"]), "keeps a memory or is a pool;"),
    ):
        with pytest.raises(PolicyError, match=reason):
            exploitability(policy, TINY)


def test_rules_can_be_spelt_out_and_another_games_are_refused_by_name():
    assert exploitability("memory", describe_rules(TINY)) == exploitability("memory", TINY)
    for refused in lambda: load_game("literature"), lambda: exploitability("memory", "literature"):
        with pytest.raises(ValueError, match="only Go Fish, not literature"):
            refused()
