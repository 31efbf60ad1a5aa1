import random
from itertools import product

import numpy as np
import pyspiel
import pytest
from hypothesis import given, settings
from open_spiel.python import policy, rl_environment
from open_spiel.python.algorithms import exploitability
from open_spiel.python.observation import make_observation

from gofish_env import Rules
from gofish_env.openspiel.bridge import load_game
from gofish_env.openspiel.observer import most_asks
from tests.openspiel.test_bridge import TINY, walk
from tests.support import any_rules, played, seeds

NONE, OWN, ALL = (
    getattr(pyspiel.PrivateInfoType, name) for name in ("NONE", "SINGLE_PLAYER", "ALL_PLAYERS")
)


def observer_of(game, public=True, recall=True, private=OWN):
    return make_observation(game, pyspiel.IIGObservationType(public, recall, private))


def seen(observer, state, seat):
    observer.set_from(state, seat)
    return observer.string_from(state, seat), observer.tensor.tobytes()


def random_states(game, seed):
    state, chooser = game.new_initial_state(), random.Random(seed)
    while not state.is_terminal():
        yield (state := state.child(chooser.choice(state.legal_actions())))


def test_a_tensor_holds_the_seats_cards_and_each_event():
    game = load_game(Rules(num_ranks=3, hand_size=2))
    state = game.new_initial_state()
    # A A against 2 3. Seat 0 asks for aces and draws a 3; seat 1 then takes it.
    for action in 2, 0, 0, 0, 1, 1, 0, 2, 2:
        state.apply_action(action)
    observer = observer_of(game)
    observer.set_from(state, 0)
    parts = {name: part.tolist() for name, part in observer.dict.items()}
    assert observer.tensor.tolist() == state.information_state_tensor(0)
    assert (parts["seat"], parts["to_move"], parts["pond_size"]) == ([1, 0], [0, 1], [7])
    assert parts["dealt"] == parts["hand"] == [[2, 0, 0]]
    assert np.argwhere(parts["drawn"]).tolist() == [[0, 0, 2]]
    assert parts["events"][:4] == [
        [*(1, 0, 0, 0, 0), *(1, 0), *(0, 1), *(1, 0, 0), 0],
        [*(0, 0, 1, 0, 0), *(1, 0), *(0, 0), *(0, 0, 0), 1],
        [*(1, 0, 0, 0, 0), *(0, 1), *(1, 0), *(0, 0, 1), 1],
        [0] * 13,
    ]


@pytest.mark.parametrize(
    "rules",
    [
        TINY,
        Rules(num_ranks=2, hand_size=2, book_size=2, refill="on_turn"),
        Rules(num_ranks=2, hand_size=3, give="one", lucky_draw=False, max_asks=4),
        Rules(3, num_ranks=2, hand_size=2, max_asks=3),
    ],
)
def test_the_information_state_tensor_tells_apart_exactly_what_the_string_does(rules):
    pairs = {
        (state.information_state_string(seat), tuple(state.information_state_tensor(seat)))
        for state, _ in walk(load_game(rules).new_initial_state())
        for seat in range(rules.num_players)
    }
    assert len(pairs) == len(dict(pairs)) == len({tensor for _, tensor in pairs}) > 20


@pytest.mark.parametrize("rules", [Rules(), Rules.preset("pairs", 3), Rules(4, num_ranks=7)])
def test_twin_decks_look_the_same_to_the_seat_that_cannot_tell_them_apart(rules):
    game, chooser, different = load_game(rules), random.Random(0), 0
    observers = [observer_of(game, *kind) for kind in product([True, False], [True, False])]
    decisions = [state for state in random_states(game, 0) if not state.is_chance_node()]
    for number, state in enumerate(decisions[:30:6]):
        seat = number % rules.num_players
        twin = state.resample_from_infostate(seat, chooser.random)
        assert twin.information_state_tensor(seat) == state.information_state_tensor(seat)
        assert twin.observation_tensor(seat) == state.observation_tensor(seat)
        for observer in observers:
            assert seen(observer, twin, seat) == seen(observer, state, seat)
        different += (twin.table.hands != state.table.hands).any()
    assert different > 2


@pytest.mark.parametrize("recall", [True, False])
def test_the_public_observer_depends_only_on_what_the_whole_table_heard(recall):
    game, shown = load_game(TINY), {}
    observer = observer_of(game, recall=recall, private=NONE)
    for state, _ in walk(game.new_initial_state()):
        heard = None if state.position.game is None else tuple(state.table.history())
        shown.setdefault(heard, set()).update(seen(observer, state, seat) for seat in range(2))
    assert {len(each) for each in shown.values()} == {1}
    assert len(set.union(*shown.values())) == len(shown) or not recall


def test_an_observer_of_every_hand_shows_them_all():
    game = load_game(Rules(3))
    observer, state = observer_of(game, private=ALL), list(random_states(game, 0))[70]
    observer.set_from(state, 1)
    np.testing.assert_array_equal(observer.dict["hand"], state.table.hands)
    assert observer.dict["drawn"].sum() == 31 - state.table.pond_size > 0


@settings(max_examples=60)
@given(any_rules(), seeds)
def test_the_tensor_has_a_row_for_every_event_of_any_game(rules, seed):
    kinds = [event.kind for event in played(rules, seed).history() if event.kind != "pass"]
    assert kinds.count("ask") <= most_asks(rules)
    assert len(kinds) <= len(observer_of(load_game(rules)).dict["events"])


@pytest.mark.parametrize("kind", list(rl_environment.ObservationType))
def test_openspiels_rl_environment_plays_a_whole_game(kind):
    env = rl_environment.Environment(load_game(TINY), observation_type=kind)
    step = env.reset()
    while not step.last():
        seat = step.observations["current_player"]
        assert (len(step.observations["info_state"][seat]),) == env.observation_spec()["info_state"]
        step = env.step(step.observations["legal_actions"][seat][:1])
    assert sum(step.rewards) == 0


@pytest.mark.slow
def test_deep_cfr_finds_a_policy_that_is_harder_to_exploit_than_uniform_play():
    from open_spiel.python.pytorch.deep_cfr import DeepCFRSolver

    game = load_game(TINY)
    np.random.seed(0)  # noqa: NPY002
    solver = DeepCFRSolver(
        game,
        policy_network_layers=(64,),
        advantage_network_layers=(64,),
        num_iterations=10,
        num_traversals=100,
        learning_rate=3e-3,
        memory_capacity=20_000,
        batch_size_advantage=64,
        batch_size_strategy=256,
        policy_network_train_steps=500,
        advantage_network_train_steps=100,
    )
    solver.solve()
    found = policy.tabular_policy_from_callable(game, solver.action_probabilities)
    # The solver leaves out the chances of illegal actions, and does not scale up the rest.
    found.action_probability_array /= found.action_probability_array.sum(1, keepdims=True)
    uniform = exploitability.exploitability(game, policy.UniformRandomPolicy(game))
    assert exploitability.exploitability(game, found) < uniform / 2
