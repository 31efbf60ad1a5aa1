"""An object that remembers never sees two hands of one table."""

import gymnasium as gym
import pytest

from gofish_env import Game, GameBatch, Policy, PolicyError, Pool, evaluate, play_out, text_policy

EVERYONE = []


class Diarist(Policy):
    def __init__(self):
        self.seats = set()

    def act(self, turns):
        EVERYONE.append(self)
        self.seats |= {view.seat for view in turns.views}
        return turns.action_mask.argmax(axis=1)


class Declared(Diarist):
    remembers_games = True


def in_an_environment(policy):
    env = gym.make("GoFish-v0", num_players=4, seat=0, opponents=policy)
    _, info = env.reset(seed=0)
    for _ in range(8):
        *_, info = env.step(info["action_mask"].argmax())


def in_a_batch(policy):
    batch = GameBatch("standard,4 players", 3, seed=0, keep_games=True)
    batch.reset()
    for _ in range(20):
        batch.step(batch.choose(policy))


def in_a_play_out(policy):
    play_out([Game("standard,4 players,max_asks=30", seed=0)], policy)


TABLES = [in_an_environment, in_a_batch, in_a_play_out]


@pytest.mark.parametrize("play", TABLES)
@pytest.mark.parametrize(
    "policy",
    [lambda: Diarist, lambda: lambda: Diarist(), Declared, lambda: Pool([Diarist, Declared()])],
    ids=["class", "factory", "instance", "pool"],
)
def test_each_seat_has_an_instance_of_its_own(policy, play):
    EVERYONE.clear()
    play(policy())
    assert len(set(EVERYONE)) >= 3
    assert all(len(each.seats) == 1 for each in EVERYONE)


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


@pytest.mark.parametrize("play", [*TABLES, lambda each: evaluate("random", each, num_players=3)])
def test_a_text_function_holds_two_seats_only_if_it_is_said_to_forget(play):
    with pytest.raises(PolicyError, match=r"several seats.*remembers_games=False"):
        play(text_policy(last_line))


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
