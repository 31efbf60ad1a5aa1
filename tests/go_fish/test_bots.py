from collections import Counter
from itertools import islice, product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from gofish_env import Game, Rules, choose, evaluate, load_policy
from gofish_env.engine.game import store_of
from gofish_env.go_fish.bots.registry import BOTS
from gofish_env.go_fish.bots.scripted import _scores, hit_chances
from gofish_env.policies.single_move import turn_in
from tests.support import (
    TABLES,
    THREE,
    TWO,
    A,
    K,
    Q,
    any_rules,
    played,
    position,
    random_play,
    seeds,
)


def asks_of(bot, game, times=200):
    policy = load_policy(bot)
    return Counter(choose(policy, game, seed) for seed in range(times))


def after_seat_0_shows_an_ace():
    """Seat 1 holds A K K and a two; it knows that seat 0 has an ace, and that seat 2 has none."""
    game = position("A 3 4 5", "A K K 2", "6 7 8 9", pond="J")
    game.ask(2, A)
    return game


def test_random_is_uniform_over_the_legal_asks():
    game = after_seat_0_shows_an_ace()
    asks = asks_of("random", game, 1200)
    assert set(asks) == set(game.legal_asks()) and min(asks.values()) > 160


def test_greedy_asks_anyone_for_the_rank_it_holds_most_of():
    assert set(asks_of("greedy", after_seat_0_shows_an_ace())) == {(0, K), (2, K)}


def test_memory_takes_a_sure_hit_first():
    assert set(asks_of("memory", after_seat_0_shows_an_ace())) == {(0, A)}


def test_memory_avoids_a_sure_miss_and_then_asks_for_what_it_holds_most_of():
    game = position("K K 2 2 3 Q", "4 4 5 6 7 8", pond="K")
    game.ask(1, K)  # a catch, so seat 0 asks again
    assert set(asks_of("memory", game)) == {(1, TWO)}


def test_forgetful_recalls_a_fact_with_the_chance_in_its_name():
    game = after_seat_0_shows_an_ace()
    assert asks_of("forgetful:0.3", game, 1000)[0, A] == pytest.approx(300, abs=45)
    policy = load_policy("forgetful:0.3")
    assert policy.probabilities(turn_in(game, policy, 0))[0, 13 + A] == pytest.approx(0.3)


def test_forgetfuls_probabilities_are_those_of_every_way_to_forget():
    policy, most_facts = load_policy("forgetful:0.3"), 0
    for game in islice(random_play(Game(Rules(4), seed=1)), 40):
        turn = turn_in(game, policy, 0)
        remembered, forgotten = (_scores(turn, "memory", recall)[0] for recall in (1, 0))
        facts, expected = np.flatnonzero(remembered != forgotten), 0
        for recalled in product([False, True], repeat=len(facts)):
            scores = forgotten.copy()
            scores[facts] = np.where(recalled, remembered[facts], forgotten[facts])
            best = scores == scores.max()
            expected += np.where(recalled, 0.3, 0.7).prod() * best / best.sum()
        assert policy.probabilities(turn)[0] == pytest.approx(expected, abs=1e-12)
        most_facts = max(most_facts, len(facts))
    assert most_facts > 3


def test_forgetful_runs_from_greedy_to_memory():
    def share(bot):
        return evaluate(bot, "random", 4, games=4000).win_share

    assert share("forgetful:1") == share("memory") > share("forgetful") > share("forgetful:0.1")
    assert share("forgetful:0") == pytest.approx(share("greedy"), abs=0.03)


def test_belief_is_exact_on_the_first_ask():
    game = position("A A A 2 3 4 5", "6 7 8 9 10 J Q")
    chances = hit_chances(turn_in(game, load_policy("belief"), 0))[0]
    assert chances[A] == pytest.approx(7 / 45)
    assert chances[TWO] == pytest.approx(1 - (38 * 37 * 36) / (45 * 44 * 43))


@given(any_rules(), seeds, st.integers(0, 60))
def test_belief_is_never_sure_of_something_false(rules, seed, asks):
    game = played(rules, seed, asks)
    assume(not game.over)
    turns = turn_in(game, load_policy("belief"), 0)
    chances = hit_chances(turns)[0][turns.action_mask[0] == 1]
    hits = np.array([game.hands[ask] > 0 for ask in game.legal_asks()])
    assert ((chances >= 0) & (chances <= 1)).all() and (chances[hits] > 0).all()


def test_discreet_prefers_a_rank_that_the_table_knows_it_holds():
    game = position("3 Q Q", "4 5 6", "7 8 9", pond="J 10 2")
    for ask in (1, THREE), (2, 3), (0, 6):
        game.ask(*ask)
    assert {rank for _, rank in asks_of("belief", game)} == {Q}
    assert {rank for _, rank in asks_of("discreet", game)} == {THREE}


@pytest.mark.slow
def test_search_beats_the_bot_that_plays_its_rollouts():
    assert evaluate("search:200", "memory", 4, games=400).interval[0] > 0.25


@pytest.mark.parametrize(("preset", "players"), TABLES)
def test_every_bot_plays_every_table_legally(preset, players):
    for bot in BOTS.names:
        name = "search:8" if bot == "search" else bot
        result = evaluate(name, "random", players, games=players, rules=preset)
        assert result.illegal_asks == result.forfeits == 0 and result.asks > 0


@given(any_rules(), seeds)
def test_search_and_the_champion_play_any_options_legally(rules, seed):
    result = evaluate("search:8", "champion", games=1, seed=seed, rules=rules)
    assert result.illegal_asks == result.opponent_illegal_asks == 0


# A change to any of these is a change to a named bot's play, which needs a new version.
@pytest.mark.parametrize(
    ("bot", "hits", "asks"),
    [
        ("random", 225, 570),
        ("greedy", 189, 524),
        ("forgetful", 309, 611),
        ("memory", 341, 643),
        ("belief", 389, 696),
        ("discreet", 308, 609),
        ("search:40", 325, 625),
    ],
)
def test_a_named_bots_play_is_frozen(bot, hits, asks):
    result = evaluate(bot, "random", 3, games=30, seed=5)
    assert (result.hits, result.asks) == (hits, asks)


def test_choose_leaves_the_game_alone_and_refuses_a_finished_one():
    game = Game(seed=0)
    before = store_of(game).games.tobytes()
    choose("forgetful", game)
    assert store_of(game).games.tobytes() == before
    with pytest.raises(ValueError, match="the game is over"):
        choose("memory", played(Rules()))
