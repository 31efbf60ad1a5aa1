"""What a contest plays, and the results that it gives."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

from gofish_env import Rules, evaluate, load_policy, load_record
from gofish_env.arena.result_files import from_json
from gofish_env.arena.statistics import BLOCKS, rate
from gofish_env.arena.workers import score
from gofish_env.contest.match import ContestMatch
from gofish_env.engine.game import forfeiter
from gofish_env.engine.streams import SPREAD
from gofish_env.policies.turns import games_seen, unpacked
from tests.contest.agents import STATEFUL, agent_in, function, report
from tests.support import SAMPLES

LOW, HIGH = function(), function(choice="np.flatnonzero(mask)[-1]")


def on_fresh_deals(result, agents):
    """What `evaluate` gives for a contest's pairing, in this process."""
    sides = [load_policy(agents[name]) for name in (result.policy, result.opponents[0])]
    sides[0].name, sides[1].name = result.policy, result.opponents[0]
    sides[0].remembers_games = True
    return evaluate(*sides, games=result.games, seed=result.seed, rules=result.rules)


@pytest.fixture
def dealt(monkeypatch):
    """The seed of every game that entries have played."""
    seeds, game_seeds = [], ContestMatch.game_seeds

    def noted(match, *arguments):
        seeds.extend([] if match.is_mirror else game_seeds(match, *arguments).tolist())
        return game_seeds(match, *arguments)

    monkeypatch.setattr(ContestMatch, "game_seeds", noted)
    return seeds


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:cy was trained on")
def test_healthy_entries_get_the_arenas_results_beside_broken_ones(enter, contest, tmp_path):
    healthy = {"ada": LOW, "bo": STATEFUL.format("pass")}
    enter(**healthy, typo="def agent(:", cheat=function(choice="mask.argmin()"))
    shutil.copy(SAMPLES / "policy-v1.npz", tmp_path / "class/cy.npz")
    standings, played = contest("--seed 7 --max-forfeits 2")
    agents = {name: agent_in(source) for name, source in healthy.items()}
    for pair in ("ada", "bo"), ("ada", "cy"), ("bo", "cy"):
        result = played.result(*pair)
        assert result == on_fresh_deals(result, agents | {"cy": tmp_path / "class/cy.npz"})
    assert len(played.results) == 6
    forfeits = [standings[name]["forfeits"] for name in ("ada", "typo", "cheat")]
    assert forfeits == [{}, {"start-up": 1}, {"illegal move": 2}]
    assert [name for name, each in standings.items() if each["withdrawn"]] == ["cheat", "typo"]
    assert "SyntaxError" in standings["typo"]["reason"] and "2" in standings["cheat"]["reason"]
    assert "SyntaxError" in report(tmp_path, "typo") and "masked out" in report(tmp_path, "cheat")
    game, names = load_record(tmp_path / "runs/contest-class/reports/cheat/lost-game.json")
    assert names[forfeiter(game)] == "cheat"


@pytest.mark.slow
def test_both_rows_of_a_pairing_are_the_same_games_played_once(enter, contest, requests):
    chance = function(choice="np.random.default_rng().choice(np.flatnonzero(mask))")
    enter(ada=chance, bo=chance)
    _, played = contest("--games 600")  # in more than one batch
    ada, bo = played.results
    assert ada.win_share + bo.win_share == pytest.approx(1)
    assert ada.by_seat[0].mean + bo.by_seat[1].mean == pytest.approx(1)
    assert ada.book_margin.mean == -bo.book_margin.mean
    assert ada.interval == pytest.approx((1 - bo.interval[1], 1 - bo.interval[0]))
    sent = [pickle.loads(request) for _, request in requests]
    moves = sum(len(request[1]) for request in sent if len(request) == 3)
    assert ada.asks + bo.asks == ada.table_asks == bo.table_asks == moves


@pytest.mark.slow
def test_partners_have_a_process_each_and_the_second_row_has_its_own_figures(
    enter, contest, requests
):
    enter(low=LOW, high=HIGH)
    _, played = contest("--rules literature,num_players=4,max_asks=20 --seed 1")
    first, second = played.results
    agents = {"low": lambda: agent_in(LOW), "high": lambda: agent_in(HIGH)}
    assert first == on_fresh_deals(first, agents)
    low, high = (load_policy(agents[name]) for name in ("low", "high"))
    low.name, high.name = "low", "high"
    mirror = ContestMatch(first.rules, (low, high, low, high), 5, first.seed, is_mirror=True)
    (card,) = score([mirror], 1, None)
    assert second == card.result() and second.per_game != first.per_game
    assert len({process for process, _ in requests}) == 4


@pytest.mark.slow
def test_an_onnx_entry_keeps_its_memory_at_a_table_of_three(enter, contest, tmp_path):
    enter(ada=LOW)
    (run := tmp_path / "class" / "bo").mkdir()
    shutil.copy(SAMPLES / "policy-v1.onnx", run / "policy.onnx")
    results = contest("--players 3 --games 15 --seed 2")[1].results
    assert results[0].seed != results[1].seed
    for result in results:
        assert result == on_fresh_deals(result, {"ada": agent_in(LOW), "bo": run})


@pytest.mark.slow
def test_no_deal_is_played_twice_in_one_folder(enter, contest, dealt):
    enter(ada=LOW, bo=HIGH, cheat=function(choice="mask.argmin()"))
    contest("--seed 7 --max-forfeits 1 --workers 1")
    contest("--seed 7 --max-forfeits 1 --workers 1")  # The withdrawn entry is tried again.
    enter(bo=function("'changed'"))
    contest("--seed 7 --max-forfeits 1 --workers 1")
    assert len(set(dealt)) == len(dealt) == 50


@pytest.mark.slow
def test_a_seed_gives_the_same_results_after_other_rounds_as_in_a_new_folder(enter, contest):
    enter(ada=LOW, bo=HIGH)
    contest("--seed 7")
    after_a_trial = contest("--seed 7 --games 40")[1]
    assert after_a_trial == contest("--seed 7 --games 40 --out fresh")[1]
    assert after_a_trial.results[0].seed != contest("--seed 8 --games 40")[1].results[0].seed


@pytest.mark.slow
def test_entries_import_neighbours_of_one_name_and_a_late_one_plays_only_its_own_pairings(
    enter, contest, requests, tmp_path
):
    def add(name, imports, place):
        enter(**{name: f"{imports}\nprint(helper.PLACE)\n" + function(choice="helper.pick(mask)")})
        text = f"PLACE = {place}\npick = lambda mask: mask.nonzero()[0][PLACE]"
        (tmp_path / "class" / name / "helper.py").write_text(text)

    add("low", "import helper", 0)
    add("high", "from . import helper", -1)
    _, before = contest()
    assert "Printed\n0\n" in report(tmp_path, "low") and "Printed\n-1\n" in report(tmp_path, "high")
    requests.clear()
    assert contest()[1] == before and not requests
    files = {file: file.stat().st_ino for file in tmp_path.glob("runs/*/pairings-*/*.json")}
    enter(late=function(choice="np.random.choice(np.flatnonzero(mask))"))
    _, after = contest()
    assert all(each in after.results for each in before.results) and len(after.results) == 6
    assert len(files) == 2 and files == {file: file.stat().st_ino for file in files}
    add("high", "import helper", 0)
    assert not any(each in before.results for each in contest()[1].results)


@pytest.mark.slow
def test_a_process_is_sent_nothing_that_leads_to_the_deal(enter, contest, requests, dealt):
    enter(ada=STATEFUL.format("pass"), bo=function("assert len(sys.argv) == 1"))
    seed = 2**62 + 12345
    standings, played = contest(f"--seed {seed}")
    assert standings["bo"]["forfeits"] == {} and played.results[0].seed != seed
    sent, deals = b"".join(request for _, request in requests), np.array(dealt, np.uint64)
    secrets = [np.uint64(seed), np.uint64(played.results[0].seed), *deals, *(deals * SPREAD)]
    assert not [each for each in secrets if each.tobytes() in sent or str(each).encode() in sent]
    asked = [pickle.loads(request) for _, request in requests]
    batches = [unpacked(Rules(), *request[1:]) for request in asked if len(request) > 5]
    games = np.concatenate([games_seen(turns).games for turns in batches])
    rows, others = np.arange(len(games)), 1 - games["public"]["current"]
    assert games["hands"].any() and not games["hands"][rows, others].any()
    assert not games["deal_rng"].any() and not games["policy_rng"][rows, others].any()


@pytest.mark.slow
def test_ratings_from_games_that_two_rows_share_cover_the_truth():
    rng, deals, trials = np.random.default_rng(0), 50, 300
    strengths = np.array([-0.5, 0.0, 0.1, 0.4])
    truth = 400 / np.log(10) * (strengths - strengths.mean())
    covered = 0
    for trial in range(trials):
        wins = np.zeros((BLOCKS, 4, 4))
        won = rng.binomial(2, expit(strengths[:, None] - strengths), (deals, 4, 4)) / 2
        wins[:deals] = np.triu(won, 1) + np.triu(1 - won, 1).mT
        ratings, _ = rate(wins, deals, 2, trial)
        covered += sum(r.low <= true <= r.high for r, true in zip(ratings, truth, strict=True))
    assert 0.93 < covered / (4 * trials) < 0.97


@pytest.mark.parametrize(("sample", "forfeits"), [("contest-v1", 10), ("contest-v2", 4)])
def test_a_released_contests_pairings_are_not_played_again(
    sample, forfeits, contest, requests, tmp_path
):
    shutil.copytree(SAMPLES / sample, tmp_path, dirs_exist_ok=True)
    saved = json.loads((tmp_path / "standings.json").read_text())
    standings, played = contest("--out .")
    assert played.results == from_json(saved["tournament"]).results and not requests
    for before in saved["standings"]:
        now = standings[before["name"]]
        assert now["forfeits"] == before["forfeits"]
        assert now["rating"] == pytest.approx(before["rating"], abs=0.01)
    assert standings["rash"]["forfeits"] == {"illegal move": forfeits}


def test_the_standings_and_the_reports_name_the_rules_and_it_ends_with_who_leads(enter, gofish):
    enter(ada=LOW, bo=LOW + "\nimport warnings; warnings.warn('take care')")
    out = gofish("contest class --games 20 --players 4 --seed 0 --workers 1")[1]
    terms = "Rules: standard, 4 players. Each match has 20 games."
    assert out.startswith(terms) and " is first, but its interval overlaps" in out.splitlines()[-1]
    text = Path("runs/contest-class/reports/bo/report.txt").read_text("utf-8")
    assert text.startswith(terms) and "\nwarning: take care\n" in text
