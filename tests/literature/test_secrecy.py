"""Twin games: two that one seat cannot tell apart must give it the same of everything."""

import numpy as np
import pytest

import gofish_env
from gofish_env import Policy, Worlds
from gofish_env.engine.game import play_action
from gofish_env.literature import Game, Rules, beliefs
from gofish_env.policies.single_move import turn_in
from gofish_env.policies.turns import games_seen
from tests.literature.support import EVERY_KIND, bots_action, dealt, observe, playing

ENCODINGS = "tracked", "summary", "sorted", "history", "inferred", "clues"


class Reader(Policy):
    reads_history = True

    def act(self, turns):
        return turns.action_mask.argmax(axis=1)


def all_that_is_given(game, seat):
    arrays = [array for name in ENCODINGS for array in observe(game, seat, name)]
    given = [game.view(seat), game.history(seat), game.resample(seat, 0).deal]
    arrays += beliefs(game, seat), Worlds.sample(game, 3, "learned", seat=seat, seed=0).hands
    if seat == game.current and not game.over:
        turns = turn_in(game, Reader(), 0)
        arrays += [games_seen(turns).games, games_seen(turns).logs, turns.observation]
        given += [turns.views, turns.resample(0, 0).deal]
        given += [bots_action(bot, game, 0) for bot in ("random", "memory", "belief", "champion")]
    return [*given, *(array.tobytes() for array in arrays)]


@pytest.mark.parametrize("rules", EVERY_KIND, ids=str)
def test_a_seat_is_given_nothing_of_any_other_hand(rules):
    partners_differ = 0
    for number, game in enumerate(playing(rules, 7)):
        if number % 7 > 1:
            continue
        seat = (game.current + 2 * (number % 7)) % rules.num_players
        if seat == game.turn != game.current:  # It is given nothing until the offer is answered.
            continue
        twin, partner = game.resample(seat, number), (seat + 2) % rules.num_players
        partners_differ += not np.array_equal(game.hands[partner], twin.hands[partner])
        assert all_that_is_given(game, seat) == all_that_is_given(twin, seat)
    assert partners_differ > 10


@pytest.mark.parametrize("observation", ENCODINGS)
def test_only_the_claimer_is_shown_a_half_made_claim(observation):
    env = gofish_env.env(rules="literature", observation=observation)
    env.reset(seed=0, options={"owners": dealt("000224").owners})

    def others():
        seen = [(env.observe(agent), env.infos[agent]) for agent in env.agents[1:]]
        return [([array.tobytes() for array in each.values()], info) for each, info in seen]

    before = others()
    for action in 144, 153:
        env.step(action)
        assert env.game.view(0).claiming is not None and others() == before


def test_a_resampled_game_drops_another_seats_half_made_claim():
    game = dealt("000224")
    play_action(game, 144)
    assert game.resample(0, 0).view(0) == game.view(0)
    assert game.resample(2, 0).view(0).claiming is None
    assert game.resample(2, 0).deal == dealt("000224").resample(2, 0).deal


def test_an_automatic_claim_needs_the_movers_own_proof():
    game = dealt("000024", auto_claim=True)
    assert game.history() == []  # The team has the set, but seat 0 cannot know that.


def test_one_policy_for_a_whole_team_has_a_memory_for_each_seat():
    class Diarist(Policy):
        memory_size, seats = 1, set()

        def act(self, turns):
            seats = np.array([view.seat + 1 for view in turns.views])
            assert np.array_equal(turns.memory[:, 0], seats * ~turns.first)
            turns.memory[:, 0] = seats
            self.seats.update(seats)
            return turns.sample(turns.action_mask)

    gofish_env.play_out([Game(Rules(8), seed) for seed in range(4)], policy := Diarist())
    assert len(policy.seats) == 8
