"""The arena's own ways of showing a policy a hidden card."""

import random

import numpy as np
import pytest

from gofish_env import Game, Policy, arena_game, compare, evaluate, tournament
from gofish_env.engine.driver import Driver
from gofish_env.engine.streams import scattered_seeds
from gofish_env.go_fish.bots.scripted import ScriptedBot
from tests.support import as_seeds, some_legal


class Diarist(Policy):
    """Keeps the seats of the turns in each call."""

    def __init__(self, remembers_games=True):
        self.remembers_games, self.calls = remembers_games, []

    def act(self, turns):
        self.calls.append([view.seat for view in turns.views])
        return some_legal(turns.observation, turns.action_mask)


@pytest.fixture
def dealt(monkeypatch):
    """The seed of every game that is played, with the policies at its table."""
    games, reset = [], Driver.reset

    def spy(driver, seeds):
        games.extend((int(seed), driver.lineup.members.values()) for seed in seeds)
        return reset(driver, seeds)

    monkeypatch.setattr(Driver, "reset", spy)
    return games


def test_one_call_never_holds_two_replays_of_a_deal():
    scored, opponent = Diarist(False), Diarist(False)
    assert evaluate(scored, opponent, games=8).deals_replayed
    for policy in scored, opponent:
        assert {frozenset(seats) for seats in policy.calls} == {frozenset([0]), frozenset([1])}


@pytest.mark.parametrize(
    ("play", "games"),
    [
        (lambda diarist: evaluate(diarist, "random", 3, games=12), 12),
        (lambda diarist: evaluate("random", ["memory", diarist], games=12), 12),
        (lambda diarist: compare("random", "memory", diarist, games=12), 24),
        (lambda diarist: evaluate(as_seeds("random", "memory"), diarist, games=12), 24),
        (lambda diarist: tournament([diarist, "random", "memory"], games=12), 48),
    ],
)
def test_a_policy_that_remembers_games_meets_no_deal_twice(dealt, play, games):
    play(diarist := Diarist())
    seeds = [seed for seed, table in dealt if diarist in table]
    assert len(set(seeds)) == len(seeds) == games


def test_nor_does_it_from_one_table_of_the_command_to_the_next(gofish, dealt):
    code, out, _ = gofish(f"eval {__name__}:Diarist --opponents random,memory --games 4")
    assert code == 0 and "seeds 0, 1." in out and "each seat has deals of its own" in out
    seeds = [seed for seed, table in dealt if any(isinstance(each, Diarist) for each in table)]
    assert len(set(seeds)) == len(seeds) == 8


def test_a_result_on_fresh_deals_is_repeated_by_its_seed_and_spares_the_other_pairings():
    outcome = tournament([Diarist(), "random", "memory"], games=12)
    assert outcome.result("random", "memory") == evaluate("random", "memory", games=12)
    result = outcome.result("memory", "Diarist")
    assert (result.deals_replayed, result.variance_saved) == (False, None)
    assert result == evaluate("memory", Diarist(), games=12, seed=result.seed)
    match = "memory", Diarist(), 2, 12, result.seed
    games = [(s, arena_game(*match, deal=d, seat=s).game) for d in range(6) for s in range(2)]
    assert result.win_share == np.mean([(s in g.winners) / len(g.winners) for s, g in games])


def test_the_interval_on_fresh_deals_covers_an_even_share_about_95_times_in_100():
    bot = ScriptedBot("bot", "memory")
    bot.remembers_games = True
    runs = [evaluate(bot, "memory", games=200, seed=seed) for seed in range(400)]
    assert 0.92 <= np.mean([run.interval[0] <= 0.5 <= run.interval[1] for run in runs]) <= 0.98


def test_no_global_generator_is_seeded_with_a_deals_seed():
    torch, seen = pytest.importorskip("torch"), []

    def peek(observation, mask):
        seen.append((torch.initial_seed(), np.random.get_state()[1][0], random.getstate()))  # noqa: NPY002
        return some_legal(observation, mask)

    deck = arena_game(peek, games=2).game.deck
    seed = int(scattered_seeds(0, 0, 1)[0])
    assert list(Game(seed=seed).deck) == list(deck)
    torchs, numpys, pythons = seen[0]
    assert list(Game(seed=torchs).deck) != list(deck)
    assert numpys != seed % 2**32 and pythons != random.Random(seed).getstate()


def test_a_local_model_keeps_its_threads():
    torch, seen = pytest.importorskip("torch"), set()
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    evaluate(lambda *turn: seen.add(torch.get_num_threads()) or some_legal(*turn), games=2)
    torch.set_num_threads(before)
    assert seen == {2}
