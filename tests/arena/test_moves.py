"""The table of moves, beside the same games played one move at a time."""

import csv

import numpy as np
import pytest

import gofish_env
from gofish_env import Policy, Pool, Record, Rules, arena_game, evaluate, literature, moves
from gofish_env.engine.record import positions
from gofish_env.play.review import steps
from tests.support import played

MATCHES = {
    "go fish": {"policy": "champion-v0", "opponents": "forgetful", "rules": "standard,3 players"},
    "pairs": {"policy": "memory", "opponents": "random", "rules": "pairs"},
    "literature": {"policy": "novice", "opponents": "belief", "rules": "literature"},
    "club": {"policy": "novice", "opponents": "memory", "rules": "club", "partners": "random"},
    "automatic claims": {"policy": "random", "rules": "literature,4 players,auto_claim=true"},
}


def rows(columns, game):
    places = np.flatnonzero(columns["game"] == game)
    return [{name: column[place] for name, column in columns.items()} for place in places]


def check_go_fish(row, before, event):
    assert (row["seat"], row["target"], row["rank"]) == (event.seat, event.target, event.rank)
    assert (row["count"], row["success"]) == (event.count, event.count > 0)
    assert (row["points"], row["pond_size"]) == (before.books[event.seat], before.pond_size)
    for (seat, rank), count in np.ndenumerate(before.hands):
        assert row[f"hand_{seat}_{rank}"] == count
        assert row[f"known_{seat}_{rank}"] == before.view(0).known[seat, rank]


def check_literature(row, before, event):
    view, players = before.view(event.seat), before.rules.num_players
    assert (row["kind"], row["seat"], row["success"]) == (event.kind, event.seat, bool(event.hit))
    assert (row["out_of_turn"], row["points"]) == (event.seat != before.turn, view.scores[0])
    assert tuple(row[f"named_{place}"] for place in range(6)) == (event.named or (-1,) * 6)
    may_be_theirs = view.possible[1::2].any(axis=0).reshape(-1, 6).any(axis=1)
    assert row["known_own_set"] == (event.kind != "hand_over" and not may_be_theirs[row["set"]])
    if event.kind == "ask":
        place = (event.target - event.seat) % players, event.card
        assert (row["target"], row["card"]) == (event.target, event.card)
        assert row["known_to_succeed"] == view.known[place]
        assert row["known_to_fail"] == (not view.possible[place])
        assert row["idle"] == (not view.may_hold[place] and not view.may_hold[0, event.card])
    for card in range(before.rules.num_cards):
        holders = [seat for seat in range(players) if before.hands[seat][card]] or [-1]
        assert row[f"holder_{card}"] == holders[0]
        assert row[f"known_holder_{card}"] == (holders[0] if view.known[:, card].any() else -1)


def check_game(table, record):
    states = list(positions(record.game))
    check = check_go_fish if isinstance(record.game.rules, Rules) else check_literature
    assert [row["move"] for row in table] == list(range(len(states) - 1))
    for row, before in zip(table, states, strict=False):
        check(row, before, record.game.history()[len(before.history())])
        assert row["player"] == record.players[row["seat"]]


@pytest.mark.parametrize("match", MATCHES.values(), ids=MATCHES)
def test_each_row_is_a_move_of_the_game_that_evaluate_plays(match):
    match = match | {"games": 24, "seed": 5}
    columns, outcomes = moves(**match), evaluate(**match, keep_outcomes=True).outcomes
    assert columns["success"][columns["known_to_succeed"]].all()
    assert not columns["success"][columns["known_to_fail"]].any()
    for game, outcome in enumerate(outcomes):
        own = (columns["game"] == game) & (columns["seat"] == outcome.seat)
        assert columns["win_share"][own] == pytest.approx(outcome.win_share)
    for game in 0, 23:
        record = arena_game(**match, deal=outcomes[game].deal, seat=outcomes[game].seat)
        check_game(rows(columns, game), record)
        check_game(rows(moves(records=record), 0), record)


def test_a_long_match_keeps_its_games_in_order():
    match = {"policy": "memory", "opponents": "greedy", "games": 2500}
    columns = moves(**match)
    assert (np.diff(columns["game"]) >= 0).all() and columns["game"][-1] == 2499
    check_game(rows(columns, 2499), arena_game(**match, deal=1249, seat=1))


class Leaning(Policy):
    """It plays each legal action in proportion to its number."""

    def __init__(self, encoding="tracked"):
        self.encoding = encoding

    def probabilities(self, turns):
        weights = turns.action_mask * np.arange(1, turns.action_mask.shape[1] + 1)
        return weights / weights.sum(axis=1, keepdims=True)

    def act(self, turns):
        return turns.sample(self.probabilities(turns))


@pytest.mark.parametrize(
    ("policy", "rules"),
    [
        (Leaning("sorted"), "standard"),
        (Leaning(), "literature"),
        ("champion-v0", "standard"),
        ("champion-v0", "literature"),
    ],
)
def test_an_asks_probability_is_the_one_that_a_review_shows(policy, rules):
    match = {"policy": policy, "opponents": "memory", "rules": rules, "games": 2}
    game = arena_game(**match).game
    policy = gofish_env.load_policy(policy, rules=rules).for_rules(game.rules)
    compared = 0
    for row, step in zip(rows(moves(**match), 0), steps(game, None, policy), strict=False):
        if row["player"] == policy.name and row.get("kind", "ask") == "ask":
            ask = (
                (row["target"], row["rank"])
                if "rank" in row
                else ("ask", row["target"], row["card"])
            )
            assert row["probability"] == pytest.approx(step[2].probabilities[ask], rel=1e-3)
            compared += 1
    assert compared


def test_a_claims_probability_includes_its_holders():
    class Even(Leaning):
        def probabilities(self, turns):
            return turns.action_mask / turns.action_mask.sum(axis=1, keepdims=True)

    match = {"policy": Even(), "opponents": "memory", "rules": "literature", "games": 2}
    claims = 0
    for row, game in zip(
        rows(moves(**match), 0), positions(arena_game(**match).game), strict=False
    ):
        if row["kind"] == "claim" and row["seat"] % 2 == 0:
            lacking = 6 - game.view(game.current).hand.reshape(-1, 6)[row["set"]].sum()
            choices = len(game.legal_asks()) + len(game.legal_claims())
            assert row["probability"] == pytest.approx(1 / choices / 3**lacking)
            claims += 1
    assert claims


def test_a_policy_is_asked_with_the_history_and_first_turn_that_it_had_in_play():
    in_play, asked = [], []

    def seen(turns):
        rows = zip(turns.observation, turns.first, strict=True)
        return [(observation.tobytes(), first) for observation, first in rows]

    class Reading(Leaning):
        def act(self, turns):
            in_play.extend(seen(turns))
            return turns.sample(super().probabilities(turns))

        def probabilities(self, turns):
            asked.extend(seen(turns))
            return super().probabilities(turns)

    moves(Reading("history"), "memory", games=30)
    assert asked and sorted(asked) == sorted(in_play)


def test_a_game_with_no_move_has_no_row():
    record = Record(literature.Game(seed=0), tuple("ABCDEF"))
    assert {len(column) for column in moves(records=record).values()} == {0}


def test_no_probability_is_given_that_a_memory_could_have_changed():
    class Remembering(Leaning):
        memory_size = 1

    for policy in Remembering(), Pool([Leaning(), "random"]):
        columns = moves(policy, Leaning(), games=4)
        is_opponent = columns["seat"] != columns["game"] % 2
        assert (np.isnan(columns["probability"]) != is_opponent).all()


def test_no_probability_is_given_that_depends_on_an_order_of_ties():
    columns = moves(Leaning("sorted"), Leaning("sorted"), games=2, rules="literature")
    assert np.isnan(columns["probability"]).all()


def test_a_person_may_name_a_partner_for_their_own_card_and_stop_early():
    game = literature.Game("club", seed=0)
    card = int(np.flatnonzero(game.view(2).hand)[0])
    game.claim(card // 6, [4] * 6, seat=2)
    game.ask(*game.legal_asks()[0])
    record = Record(game, tuple("ABCDEF"))
    table = rows(moves(records=[record]), 0)
    check_game(table, record)
    assert table[0]["known_to_fail"] and np.isnan(table[0]["win_share"])


def test_the_command_writes_saved_games_with_names_as_text(gofish, tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    (tmp_path / "games").mkdir()
    for seed in 0, 1:
        gofish_env.save_record(played(Rules(), seed), f"games/{seed}.json", ["=1+1", "Zoë"])
    columns = moves(records="games")
    for name in "a.csv", "a.parquet":
        assert gofish(f"moves --records games --out {name}")[0] == 0
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        written = list(csv.DictReader(file))
    assert [int(row["rank"]) for row in written] == columns["rank"].tolist()
    assert {row["player"] for row in written} == {"'=1+1", "Zoë"}
    np.testing.assert_equal(
        parquet.read_table("a.parquet").to_pydict(),
        {name: column.tolist() for name, column in columns.items()},
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--out a.csv", "either a policy"),
        ("memory --records a.json --out a.csv", "either a policy"),
        ("--records a.json --games 3 --out a.csv", "or only records"),
        ("--records a.json --rules pairs --out a.csv", "or only records"),
        ("memory --out a.xlsx", "must end in .csv or .parquet"),
        ("memory --games 1e6 --out a.csv", "100,000"),
        ("--records empty --out a.csv", "no record"),
        ("--records a.json --records b.json --out a.csv", "b.json is standard, 3 players"),
        ("memory --out kept.csv", "already exists"),
    ],
)
def test_a_mistake_is_named(gofish, tmp_path, line, message):
    (tmp_path / "empty").mkdir()
    (tmp_path / "kept.csv").write_text("mine")
    for name, players in ("a.json", 2), ("b.json", 3):
        gofish_env.save_record(played(Rules(players)), name)
    code, _, err = gofish(f"moves {line}")
    assert code == 1 and message in err and not (tmp_path / "a.csv").exists()
