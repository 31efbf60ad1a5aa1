"""An object that keeps state never sees two hands of one game, through any interface."""

import sys
from functools import partial
from types import SimpleNamespace

import gymnasium as gym
import pytest

from gofish_env import (
    Game,
    GameBatch,
    Policy,
    PolicyError,
    Pool,
    arena_game,
    choose,
    evaluate,
    load_policy,
    play_out,
    text_policy,
    write_dataset,
)
from gofish_env.engine.rules import resolve_rules
from gofish_env.play.review import steps
from gofish_env.play.table import Table
from gofish_env.policies.function import FunctionPolicy
from tests.support import played

RULES = resolve_rules("standard,4 players,max_asks=30")
EVERYONE, MOVERS = [], []


class Diarist(Policy):
    def __init__(self):
        self.seats = set()

    def act(self, turns):
        EVERYONE.append(self)
        self.seats |= {view.seat for view in turns.views}
        return turns.action_mask.argmax(axis=1)


class Declared(Diarist):
    remembers_games = True


class CallableDiarist:
    remembers_games = True

    def __init__(self):
        self.seats = set()

    def __call__(self, observation, mask):
        EVERYONE.append(self)
        self.seats |= set(MOVERS)
        return mask.argmax()


class League(Pool):
    pass


@pytest.fixture(autouse=True)
def tell_functions_their_seat(monkeypatch):
    def act(policy, turns, act=FunctionPolicy.act):
        MOVERS[:] = [view.seat for view in turns.views]
        return act(policy, turns)

    monkeypatch.setattr(FunctionPolicy, "act", act)
    EVERYONE.clear()


def in_an_environment(policy):
    env = gym.make("GoFish-v0", num_players=4, seat=0, opponents=policy)
    _, info = env.reset(seed=0)
    for _ in range(8):
        *_, info = env.step(info["action_mask"].argmax())


def in_a_batch(policy):
    batch = GameBatch(RULES, 3, seed=0, keep_games=True)
    batch.reset()
    for _ in range(20):
        batch.step(batch.choose(policy))


def in_a_play_out(policy):
    play_out([Game(RULES, seed=0)], [policy] * 4)


def on_both_sides_of_a_match(policy):
    arena_game(policy, policy, rules=RULES, games=1)


def at_a_table(policy):
    table = Table(Game(RULES, seed=0), [load_policy(policy)] * 4, seed=0)
    while not table.game.over:
        table.move()


def in_a_review(policy):
    list(steps(played(RULES), None, load_policy(policy)))


def move_by_move(policy):
    game = Game(RULES, seed=0)
    while not game.over:
        game.ask(*choose(policy, game))


def in_a_data_set(policy):
    pytest.importorskip("minari")
    sys.modules["my_team"].policy = policy
    write_dataset("my_team:policy", "test/a-v0", "my_team:policy", games=1, rules=RULES)


INTERFACES = [
    *(in_an_environment, in_a_batch, in_a_play_out, on_both_sides_of_a_match),
    *(at_a_table, in_a_review, move_by_move, in_a_data_set),
]
FORMS = {
    "class": lambda: Diarist,
    "factory": lambda: lambda: Diarist(),
    "instance": Declared,
    "factory of one instance": lambda: partial(lambda *, one: one, one=Declared()),
    "callable instance": CallableDiarist,
    "bound method": lambda: CallableDiarist().__call__,
    "pool": lambda: Pool([Diarist, Declared()]),
    "subclass of pool": lambda: League([Diarist]),
    "factory of a pool": lambda: lambda: Pool([Diarist()]),
}


@pytest.fixture(params=INTERFACES)
def play(request, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "my_team", SimpleNamespace())
    return request.param


@pytest.mark.parametrize("form", FORMS)
def test_each_seat_has_an_instance_of_its_own(form, play):
    play(FORMS[form]())
    assert len(set().union(*(each.seats for each in EVERYONE))) >= 3
    assert all(len(each.seats) == 1 for each in EVERYONE)


def test_a_callable_that_remembers_games_meets_no_deal_twice():
    assert not evaluate(CallableDiarist(), games=2).deals_replayed


def test_a_function_that_remembers_games_is_refused_a_second_seat():
    def chatty(observation, mask):
        return mask.argmax()

    chatty.remembers_games = True
    with pytest.raises(PolicyError, match="a function cannot be copied"):
        in_an_environment(chatty)


def test_every_seat_plays_an_instance_as_it_is_now_and_not_as_it_was_in_an_earlier_match():
    policy = Declared()
    for policy.version in 1, 2:
        EVERYONE.clear()
        evaluate("random", policy, rules=RULES, games=4)
        assert {each.version for each in EVERYONE} == {policy.version}


def test_instances_last_for_a_whole_match():
    evaluate("random", Declared(), rules=RULES, games=4 * 70)
    assert len(set(EVERYONE)) == 3


def test_an_instance_that_remembers_nothing_is_shared_and_never_copied():
    in_an_environment(shared := Diarist())
    assert shared.seats == {1, 2, 3}


def test_a_pool_makes_a_function_for_each_seat_under_any_observation():
    made = []

    def make():
        made.append(seats := set())

        def act(observation, mask):
            seats.add(env.game.current)
            return mask.argmax()

        return act

    options = {"num_players": 4, "seat": 0, "observation": "recent"}
    env = gym.make("GoFish-v0", opponents=Pool([make]), **options).unwrapped
    _, info = env.reset(seed=0)
    for _ in range(8):
        *_, info = env.step(info["action_mask"].argmax())
    assert [seats for seats in made if seats] == [{1}, {2}, {3}]


def last_line(prompt):
    return prompt.splitlines()[-1]


def test_a_text_function_holds_two_seats_only_if_it_is_said_to_forget(play):
    with pytest.raises(PolicyError, match=r"several seats.*remembers_games=False"):
        play(text_policy(last_line))


def test_a_text_function_that_remembers_may_be_asked_for_one_seat_of_a_game():
    policy, game = text_policy(last_line), Game(seed=0)
    assert choose(policy, game) == choose(policy, game) == game.legal_asks()[-1]


def test_a_text_function_that_forgets_or_is_made_afresh_holds_any_number():
    in_an_environment(text_policy(last_line, remembers_games=False))
    made = []
    in_an_environment(lambda: made.append(1) or text_policy(last_line))
    assert len(made) == 3


def test_partners_are_kept_when_opponents_change_unless_they_are_given():
    first, second = Diarist(), Diarist()
    env = gym.make("Literature-v1", seat=5, partners=first, opponents="random").unwrapped
    for partners, expected in (None, {first}), (second, {second}):
        EVERYONE.clear()
        env.set_opponents("random", partners)
        for seed in range(5):
            env.reset(seed=seed)
        assert set(EVERYONE) == expected
