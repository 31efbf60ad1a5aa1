"""Why a policy wins or loses: its habits, and each game's outcome."""

from collections import Counter
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given, settings

from gofish_env import Game, Policy, arena_game, evaluate, load_results, save_results
from gofish_env.arena.statistics import Estimate, Ratio, mean_of
from gofish_env.arena.tables import give_or_take
from gofish_env.engine.record import positions
from tests.support import any_rules, illegal


def verdicts(game):
    """For each legal ask: True if the mover can be sure of a hit, False of a miss, or None."""
    view, sure = game.view(game.current), {}
    for target, rank in game.legal_asks():
        row = (target - game.current) % game.rules.num_players
        unseen = view.in_play[rank] - view.hand[rank] - view.known[1:, rank].sum()
        room = view.pond_size + view.possible[1:, rank].sum() - view.possible[row, rank]
        hit = view.known[row, rank] > 0 or unseen > room
        miss = not view.known[row, rank] and not (view.possible[row, rank] and unseen)
        sure[target, rank] = True if hit else False if miss else None
        assert sure[target, rank] in (None, game.hands[target, rank] > 0)
    return sure


def tally(record, seat):
    game, seen = Game(record.game.rules, deck=record.game.deck), Counter()
    had_a_pond = game.rules.cards_dealt < game.rules.deck_size
    for event in record.game.history():
        if event.kind != "ask":
            continue
        if had_a_pond and not game.pond_size and not seen["dry"]:
            seen.update(dry=1, moved=int(event.seat == seat))
        if event.seat == seat:
            sure = verdicts(game)
            chosen, could = sure[event.target, event.rank], True in sure.values()
            seen.update(asks=1, could=int(could), passed=int(could and not chosen))
            seen.update(fails=int(chosen is False))
            seen.update(new=int(game.view(seat).known[0, event.rank] == 0))
        game.ask(event.target, event.rank)
    return seen


@settings(max_examples=25)
@given(any_rules())
def test_habits_are_those_that_a_reader_of_the_games_would_count(rules):
    match = {"policy": "random", "opponents": "memory", "games": 4, "rules": rules}
    result = evaluate(**match, keep_outcomes=True)
    records = [(arena_game(**match, deal=o.deal, seat=o.seat), o.seat) for o in result.outcomes]
    seen = sum((tally(*each) for each in records), Counter())
    shares = ("passed", "could"), ("fails", "asks"), ("new", "asks"), ("moved", "dry")
    expected = [seen[part] / seen[whole] if seen[whole] else None for part, whole in shares]
    assert [habit and habit.mean for habit in vars(result.habits).values()] == expected


def literature_tally(record, team):
    seen = Counter()
    for game, event in zip(positions(record.game), record.game.history(), strict=False):
        view, players = game.view(event.seat), game.rules.num_players
        if event.seat % 2 == team and event.kind == "ask":
            sure = {a for a in game.legal_asks() if view.known[(a[0] - event.seat) % players, a[1]]}
            seen.update(asks=1, could=int(bool(sure)))
            seen.update(passed=int(bool(sure) and (event.target, event.card) not in sure))
            seen.update(
                fails=int(not view.possible[(event.target - event.seat) % players, event.card])
            )
            seen.update(
                own=int(
                    not view.possible[1::2].reshape(players // 2, -1, 6)[:, event.card // 6].any()
                )
            )
        if event.seat % 2 == team and event.kind == "claim":
            is_proven = view.known[::2].any(axis=0).reshape(-1, 6)[event.set].all()
            seen.update(claims=1, unproven=int(not is_proven))
    return seen


@pytest.mark.parametrize("rules", ["literature", "literature,4 players", "club"])
def test_a_literature_teams_habits_are_those_that_a_reader_would_count(rules):
    match = {"policy": "novice", "opponents": "memory", "partners": "random", "rules": rules}
    result = evaluate(**match, games=4, keep_outcomes=True)
    records = [(arena_game(**match, deal=o.deal, seat=o.seat), o.seat % 2) for o in result.outcomes]
    seen = sum((literature_tally(*each) for each in records), Counter())
    shares = ("passed", "could"), ("fails", "asks"), ("own", "asks"), ("unproven", "claims")
    expected = [seen[part] / seen[whole] for part, whole in shares]
    assert [habit.mean for habit in vars(result.habits).values()] == expected


def test_the_bots_have_the_habits_that_they_are_known_for():
    memory, hoarder, discreet = (
        evaluate(bot, "memory", games=400).habits for bot in ("memory", "hoarder", "discreet")
    )
    assert memory.sure_hits_passed_over.high < 0.15 < 0.4 < hoarder.sure_hits_passed_over.low
    assert discreet.ranks_given_away.high < memory.ranks_given_away.low
    assert memory.moves_when_pond_runs_dry.mean == 0.5


def test_an_illegal_ask_is_no_habit():
    assert set(vars(evaluate(illegal, games=4).habits).values()) == {None}


def test_the_interval_of_a_ratio_holds_the_truth_95_times_in_100():
    random, held = np.random.default_rng(0), 0
    for _ in range(1000):
        ratio, wholes = Ratio(), random.integers(0, 30, 100)
        ratio.add(random.binomial(wholes, random.beta(3, 7, 100)), wholes)
        held += ratio.estimate().low <= 0.3 <= ratio.estimate().high
    assert 930 <= held <= 970


def test_the_mean_of_independent_figures_has_a_narrower_interval():
    assert mean_of([Estimate(0.5, 0.2, 0.8), Estimate(0.7, 0.3, 1.0)]) == pytest.approx(
        (0.6, 0.6 - 0.25, 0.6 + 0.3 / 2**0.5)
    )


class Chatty(Policy):
    remembers_games = True

    def act(self, turns):
        return [np.random.choice(np.flatnonzero(mask)) for mask in turns.action_mask]  # noqa: NPY002


@pytest.mark.parametrize("policy", ["greedy", Chatty()])
def test_the_worst_loss_can_be_played_again(policy, tmp_path):
    match = {"policy": policy, "opponents": "memory", "num_players": 3, "games": 120}
    result = evaluate(**match, keep_outcomes=True)
    assert fmean(each.win_share for each in result.outcomes) == pytest.approx(result.win_share)
    worst = min(result.outcomes, key=lambda outcome: outcome.book_margin)
    books = arena_game(**match, deal=worst.deal, seat=worst.seat).game.books
    assert (3 * books[worst.seat] - sum(books)) / 2 == worst.book_margin
    save_results(result, tmp_path / "result.json")
    assert load_results(tmp_path / "result.json") == [result]


def test_outcomes_are_kept_only_on_request_and_up_to_a_limit():
    assert evaluate("random", games=2).outcomes is None
    with pytest.raises(ValueError, match="with keep_outcomes, games"):
        evaluate("random", games=10**6 + 1, keep_outcomes=True)


def test_eval_shows_the_champions_habits_without_playing_a_users_opponent_again(gofish, tmp_path):
    _, out, _ = gofish(
        "eval greedy --opponents memory,tests.support:some_legal --games 10 --details"
    )
    rows = [line.split()[:2] for line in out.partition("Habits")[2].splitlines()]
    assert ["champion-v1", "memory"] in rows and ["champion-v1", "champion-v1"] in rows


def test_only_an_exact_figure_is_shown_with_no_interval():
    assert give_or_take(Estimate(0.144, 0.1438, 0.1442)) == "14.4 ± 0.1"
    assert give_or_take(Estimate(0.5, 0.5, 0.5)) == "50.0 ± 0.0"
    assert give_or_take(Estimate(1, 0.692, 1)) == "100.0 (69.2 to 100.0)"
