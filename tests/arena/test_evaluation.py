import random
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from gofish_env import (
    Game,
    Policy,
    PolicyError,
    Rules,
    arena_game,
    compare,
    evaluate,
    text_policy,
)
from tests.support import as_seeds, illegal, python, some_legal


def unruly(observation, mask):
    """Draws on both global generators."""
    legal = np.flatnonzero(mask)
    return np.random.choice(legal) if random.random() < 0.5 else legal[0]  # noqa: NPY002


def test_a_result_is_what_its_games_add_up_to():
    match = ("memory", ["random", "belief"], 3, 90, 7)
    result = evaluate(*match)
    games = [[arena_game(*match, deal=d, seat=s).game for s in range(3)] for d in range(30)]
    assert all(len({tuple(game.deck) for game in deal}) == 1 for deal in games)
    assert len({tuple(deal[0].deck) for deal in games}) == 30
    seated = [(seat, game) for deal in games for seat, game in enumerate(deal)]
    shares = np.reshape([(s in g.winners) / len(g.winners) for s, g in seated], (30, 3))
    test = stats.ttest_1samp(shares.mean(axis=1), 0)
    assert result.win_share == pytest.approx(shares.mean())
    assert result.interval == pytest.approx(tuple(test.confidence_interval()))
    assert [seat.mean for seat in result.by_seat] == pytest.approx(shares.mean(axis=0))
    leads = [g.books[s] - np.delete(g.books, s).mean() for s, g in seated]
    assert result.book_margin.mean == pytest.approx(np.mean(leads))
    asks = [e.count > 0 for s, g in seated for e in g.history() if (e.kind, e.seat) == ("ask", s)]
    assert (result.asks, result.hit_rate) == (len(asks), pytest.approx(np.mean(asks)))
    assert arena_game(*match, seat=1).players == ("belief", "memory", "random")


@pytest.mark.parametrize("players", [2, 3, 6])
def test_a_bot_against_itself_scores_an_even_share(players):
    result = evaluate("forgetful", "forgetful", players, games=600)
    assert result.win_share == pytest.approx(1 / players)
    assert result.interval[0] < 1 / players < result.interval[1]


@pytest.mark.parametrize("players", [2, pytest.param(4, marks=pytest.mark.slow)])
def test_the_interval_covers_the_long_run_share_about_95_times_in_100(players):
    truth = evaluate("memory", "random", players, games=50_000, seed=0).win_share
    runs = [evaluate("memory", "random", players, games=200, seed=seed) for seed in range(1, 401)]
    assert 0.92 <= np.mean([run.interval[0] <= truth <= run.interval[1] for run in runs]) <= 0.98


def test_games_that_are_cut_off_or_end_in_the_deal_are_scored_and_not_dropped():
    result = evaluate("memory", "random", games=101, rules=Rules(max_asks=20))
    assert result.games == result.cut_off == 102 and result.asks > 0
    hasty = Rules(hand_size=2, num_ranks=2, book_size=2, end="first_out")
    assert evaluate("random", "random", games=100, rules=hasty).win_share == 0.5


def test_a_policy_that_insists_on_an_illegal_ask_forfeits():
    result = evaluate(illegal, "memory", games=10)
    assert (result.win_share, result.forfeits, result.illegal_asks) == (0, 10, 1000)
    assert result.interval[1] > 0.5  # Five deals prove little, however they went.
    assert evaluate("memory", illegal, games=10).opponent_illegal_asks == 1000


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["forgetful", "champion", unruly])
def test_any_number_of_workers_gives_the_same_result(policy):
    alone = evaluate(policy, "belief", 3, games=300, seed=4)
    assert evaluate(policy, "belief", 3, games=300, seed=4, workers=2) == alone
    assert replace(evaluate(policy, "belief", 3, games=300, seed=5), seed=4) != alone


def test_the_callers_random_state_is_left_alone():
    state = random.getstate()
    evaluate(unruly, games=2)
    assert random.getstate() == state


@pytest.mark.slow
def test_ray_gives_the_same_result_on_loopback():
    pytest.importorskip("ray")
    code = """
import os, gofish_env as g
def elsewhere(observation, mask, home=os.getpid()):
    import ray
    assert os.getpid() != home and ray.is_initialized()
    return mask.argmax()
alone = g.tournament(["champion", "memory"], games=200)
with g.ray_cluster(num_cpus=2):
    import ray
    addresses = [node["NodeManagerAddress"] for node in ray.nodes()]
    same = g.tournament(["champion", "memory"], games=200, workers=2) == alone
    games = g.evaluate(elsewhere, games=10, workers=2).games
print(f"{addresses} {same} {games}")
"""
    assert "['127.0.0.1'] True 10" in python("-c", code)  # Ray prints notices of its own.


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_policy_that_raises_is_named_with_the_seed_that_reproduces_it(workers):
    def fragile(observation, mask):
        if observation[0] == 3 and observation[32] == 38:  # three aces, before any draw
            raise KeyError("aces")
        return some_legal(observation, mask)

    with pytest.raises(PolicyError, match="policy 'fragile' raised KeyError: 'aces'") as caught:
        evaluate(fragile, games=2000, seed=3, workers=workers)
    assert "reproduce with seed=3, games=2000" in str(caught.value)
    seed = int(re.search(r"Game\(seed=(\d+)\)", str(caught.value))[1])
    assert Game(seed=seed).hands[:, 0].sum() >= 3


@pytest.mark.parametrize("answer", [None, 99, -1, 0.5, "7", [1, 2], float("nan")])
def test_nonsense_is_named(answer):
    class Batched(Policy):
        def act(self, turns):
            return [answer] * len(turns)

    for policy in Batched(), lambda observation, mask: answer:
        with pytest.raises(PolicyError, match=r"policy '.*' returned nonsense.*seed=0"):
            evaluate(policy, games=4)


def test_a_paired_comparison_is_sharper_than_two_separate_ones():
    paired = compare("memory", "forgetful:0.97", "random", 4, games=4000)
    first, second = paired.results
    assert first == evaluate("memory", "random", 4, games=4000)
    assert paired.difference == pytest.approx(first.win_share - second.win_share)
    assert np.ptp(paired.interval) < np.hypot(np.ptp(first.interval), np.ptp(second.interval))


def test_a_method_counts_the_spread_between_seeds_and_the_luck_of_the_deals():
    method = evaluate(
        as_seeds("forgetful:0.2", "forgetful:0.3", "forgetful:0.4"), "random", 4, 2000
    )
    shares = [result.win_share for result in method.runs]
    over_seeds = stats.ttest_1samp(shares, 0).confidence_interval()
    assert method.win_share == pytest.approx(np.mean(shares))
    assert np.ptp(over_seeds) < np.ptp(method.interval) < 1.1 * np.ptp(over_seeds)
    alike = evaluate(as_seeds("memory", "memory"), games=200)
    assert alike.interval == pytest.approx(alike.runs[0].interval)


def test_a_text_function_plays_and_its_bad_replies_are_counted():
    prompts = []

    def last_option(prompt):
        prompts.append(prompt)
        return f"I hold a 7 and two 9s, so: <answer>{prompt.splitlines()[-1]}</answer>"

    result = evaluate(text_policy(last_option), "memory", 3, games=3)
    assert (result.unreadable_replies, result.illegal_asks, result.asks) == (0, 0, len(prompts))
    for part in "most books wins", "Your hand now: ", " asks Player ", "legal asks":
        assert part in prompts[-1]
    mute = evaluate(text_policy(lambda prompt: "no idea", tries=3), games=2)
    assert mute.unreadable_replies == 3 * mute.asks > 0 and mute.forfeits == 0
    stubborn = evaluate("random", text_policy(lambda prompt: "kings"), games=2)
    assert stubborn.opponent_illegal_asks > 0 == stubborn.opponent_unreadable_replies
    with pytest.raises(PolicyError, match="returned 7, not text"):
        evaluate(text_policy(lambda prompt: 7), games=2)


@pytest.mark.parametrize("options", [{"games": 0}, {"seed": -1}, {"workers": 0}, {"games": 2.5}])
def test_bad_numbers_are_refused(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be a whole number"):
        evaluate("random", **options)


def test_games_may_be_in_scientific_notation():
    assert evaluate("random", games=1e1) == evaluate("random", games=10)
