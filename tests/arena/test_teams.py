"""The arena in a game of teams."""

import numpy as np
import pytest

from gofish_env import PolicyError, arena_game, compare, evaluate, load_results, tournament
from tests.support import illegal

LITERATURE = {"rules": "literature"}


def test_a_team_plays_each_deal_from_both_sides_and_its_figures_are_those_of_its_games():
    match = {"policy": "belief", "opponents": "memory", "games": 20, **LITERATURE}
    result = evaluate(**match)
    records = [(s, arena_game(**match, deal=d, seat=s)) for d in range(10) for s in (0, 1)]
    assert [record.players[:3] for _, record in records[:2]] == [
        ("belief", "memory", "belief"),
        ("memory", "belief", "memory"),
    ]
    assert records[0][1].game.deal == records[1][1].game.deal
    own, other = np.array([np.roll(record.game.scores, side) for side, record in records]).T
    assert result.win_share == pytest.approx(np.mean(np.sign(own - other) + 1) / 2)
    assert result.per_game["sets"].mean == pytest.approx(own.mean())
    assert result.book_margin.mean == pytest.approx(np.mean(own - other))
    assert (result.games, len(result.by_seat), result.opponents) == (20, 2, ("memory",) * 3)
    assert evaluate("memory", "memory", games=20, **LITERATURE).win_share == 0.5


def test_with_partners_the_policy_has_one_seat_and_tries_each():
    match = {
        "policy": "belief",
        "opponents": "memory",
        "partners": "random",
        "games": 10,
        **LITERATURE,
    }
    result = evaluate(**match)
    assert (result.games, len(result.by_seat), result.partners) == (12, 6, ("random",) * 2)
    seated = ("memory", "random", "memory", "belief", "memory", "random")
    assert arena_game(**match, seat=3).players == seated
    with pytest.raises(PolicyError, match="no partners in Go Fish"):
        evaluate("memory", partners="random")


def test_a_forfeit_loses_for_the_whole_team():
    result = evaluate("memory", "random", games=6, partners=illegal, **LITERATURE)
    assert (result.win_share, result.own_forfeits) == (0, 6)


def test_a_tournament_gives_both_sides_the_partners_and_compare_pairs_the_teams():
    outcome = tournament(["random", "belief"], games=30, partners="memory", **LITERATURE)
    others = ["random", "memory", "memory"]
    alone = evaluate("belief", others, games=30, partners="memory", **LITERATURE)
    assert outcome.result("belief", "random").by_seat == alone.by_seat
    assert compare("memory", "random", "random", games=20, **LITERATURE).interval[0] > 0


@pytest.mark.parametrize("command", ["eval memory", "tournament --details"])
def test_commands_show_sets_and_wrong_claims_and_take_the_games_own_table(gofish, command):
    code, out, _ = gofish(f"{command} --rules literature --games 10 --json r.json")
    assert code == 0 and "Wrong claims" in out and "Sets" in out and "literature, 6 players" in out
    assert "belief" in out and load_results("r.json")


def test_a_failure_names_the_games_own_class():
    with pytest.raises(ValueError, match=r"which is literature\.Game\(seed="):
        evaluate(lambda observation, mask: 1 / 0, rules="literature", games=2)


def test_any_policy_at_the_table_settles_the_game():
    for seated in {"opponents": "novice"}, {"opponents": "memory", "partners": "novice"}:
        told = evaluate("belief", games=6, **seated, **LITERATURE)
        assert evaluate("belief", games=6, **seated) == told
    assert evaluate("belief", ["novice", "memory", "random"], games=2).rules.num_teams == 2
    assert evaluate("belief", ["greedy", "memory", "random"], games=2).rules.num_teams == 4
    outcome = tournament(["random", "memory"], games=30, partners="novice")
    assert outcome.results[0].partners == ("novice",) * 2


def test_a_tournaments_default_entrants_are_of_its_partners_game(gofish):
    line = "tournament --partners novice --games 30 --json -"
    told = gofish(f"{line} --rules literature")
    assert told[0] == 0 and gofish(line)[1] == told[1]


@pytest.mark.parametrize("command", ["watch belief novice --delay 0", "play --opponents novice"])
def test_play_and_watch_take_the_game_from_their_policies(gofish, command):
    code, out, _ = gofish(f"{command} --seed 1")
    assert code == 0 and "Unclaimed: low clubs" in out
