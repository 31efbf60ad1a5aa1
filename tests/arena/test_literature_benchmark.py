"""Literature's benchmark is frozen, and each track seats the policy as the docs say."""

import csv

import pytest

from gofish_env import benchmark, evaluate, load_policy, load_results, save_results
from gofish_env.arena.benchmark import matches_of
from gofish_env.literature import Rules
from gofish_env.literature.bots.registry import named_bot
from gofish_env.literature.scoring import SUITE
from tests.arena.test_benchmark import digest
from tests.literature.support import NO_LIMIT
from tests.support import ROOT, SAMPLES


def test_the_suites_tables_bots_and_deals_never_change():
    def planned(track):
        matches = matches_of([load_policy("random")], SUITE, track, "full")
        assert {match.rules for match in matches} == {NO_LIMIT}
        assert [match.seed - matches[0].seed for match in matches] == list(range(len(matches)))
        seated = [" ".join(each.name for each in match.lineup[1:3]) for match in matches]
        return matches[0].seed, {(match.deals, match.seats) for match in matches}, seated

    teams = "random", "memory", "belief", "novice", "adept", "champion-v0"
    strangers = "gambler", "miser", "outsider", "recluse"
    assert {track: planned(track) for track in SUITE.tracks} == {
        "team": (7_200_000_000, {(1500, 2)}, [f"{bot} random" for bot in teams]),
        "stranger": (7_200_001_000, {(500, 6)}, [f"adept {bot}" for bot in strangers]),
        "small": (7_200_002_000, {(20, 6)}, ["memory memory", "belief belief"]),
    }


def test_the_scripted_bots_play_never_changes():
    bots = "random", "memory", "belief", "gambler", "miser"
    results = [evaluate(bot, "belief", games=40, rules=NO_LIMIT) for bot in bots]
    assert digest([(r.win_share, r.hits, r.table_asks) for r in results]) == "1fda05863bb406a9"


def test_the_networks_weights_never_change():
    bots = "novice", "adept", "champion-v0", "outsider", "recluse"
    weights = [each.tobytes() for bot in bots for each in named_bot(bot).weights.values()]
    assert digest(weights) == "e9fa43dff30ee528"


def test_every_track_ships_a_score_for_each_bot():
    assert list(SUITE.shipped) == list(SUITE.tracks)
    assert {tuple(each["scores"]) for each in SUITE.shipped.values()} == {SUITE.beside}


def test_the_small_size_is_the_small_track_and_gives_the_shipped_score():
    (track,) = benchmark("memory", suite="literature-bench-v1", size="small").tracks
    assert (track.name, track.held_out, track.champion_habits) == ("small", None, None)
    assert track.score == pytest.approx(track.shipped["memory"], abs=1e-6)


def test_a_policy_that_was_trained_on_literature_picks_the_suite_by_itself():
    policy = load_policy("miser")
    policy.training_rules = Rules()
    report = benchmark(policy, size="small")
    (stored,) = load_results(SAMPLES / "results-v3-literature-benchmark.json")
    assert report.suite == stored.suite == "literature-bench-v1"
    assert report.scores["small"] == pytest.approx(stored.scores["small"])
    policy.training_rules = Rules(4)
    with pytest.raises(ValueError, match="no track for literature, 4 players"):
        benchmark(policy)


def test_the_command_seats_the_policy_as_a_team_and_beside_strangers(gofish, tmp_path):
    line = "benchmark champion-v0 --rules literature --tracks team,stranger --size small"
    code, out, _ = gofish(f"{line} --json r.json --csv r.csv")
    (report,) = load_results("r.json")
    team, stranger = report.tracks
    assert code == 0 and "Scores (%) on literature-bench-v1, small size" in out
    assert {result.rules for result in report.results} == {NO_LIMIT} and not team.held_out
    assert stranger.held_out == stranger.score and f"with {stranger.worst.partners[0]}" in out
    with (tmp_path / "r.csv").open() as file:
        rows = [(row["track"], row["opponents"], row["partners"]) for row in csv.DictReader(file)]
    assert rows[5:7] == [("team", "champion-v0", ""), ("stranger", "adept", "gambler + gambler")]
    pytest.importorskip("matplotlib")
    save_results(report, tmp_path / "r.html")
    assert "Score on stranger" in (tmp_path / "r.html").read_text("utf-8")


def test_a_stored_report_with_other_partners_is_refused(tmp_path):
    text = (SAMPLES / "results-v3-literature-benchmark.json").read_text()
    (tmp_path / "r.json").write_text(text.replace('"memory"', '"gambler"', 4))
    with pytest.raises(ValueError, match="'results' does not agree with field 'suite'"):
        load_results(tmp_path / "r.json")


def test_no_recipe_trains_with_the_scripted_strangers():
    recipes = "".join(file.read_text() for file in (ROOT / "training").glob("*.py"))
    assert "gambler" not in recipes and "miser" not in recipes


@pytest.mark.parametrize(
    "line",
    [
        "eval champion adept --opponents memory --games 2",
        "eval belief --opponents miser --games 2",
        "eval miser --opponents memory+belief+random --games 2",
        "eval any.npz --opponents memory --games 2",
        "benchmark belief any.npz --size small",
    ],
)
def test_a_policy_that_plays_only_literature_sets_the_game_of_a_whole_command(gofish, line):
    for_any_table = load_policy("novice", rules="literature")
    for_any_table.training_rules = None
    for_any_table.save("any.npz")
    assert gofish(f"{line} --json r.json")[0] == 0
    results = [r for each in load_results("r.json") for r in getattr(each, "results", [each])]
    assert {result.rules for result in results} == {
        NO_LIMIT if line.startswith("benchmark") else Rules()
    }


def test_policies_of_two_games_are_not_scored_in_one_table(gofish):
    load_policy("champion", rules="standard").save("fish.npz")
    code, _, err = gofish("eval fish.npz adept --opponents memory")
    assert code and "fish.npz plays Go Fish and adept plays Literature" in err
