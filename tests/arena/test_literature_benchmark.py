"""Literature's benchmark is frozen, and each track seats the policy as the docs say."""

import csv
from importlib.resources import files

import pytest

from gofish_env import benchmark, evaluate, load_policy, load_results, save_results, text_policy
from gofish_env.arena.benchmark import matches_of
from gofish_env.arena.tracks import share_of_points
from gofish_env.literature import Rules
from gofish_env.literature.bots.registry import named_bot
from gofish_env.literature.scoring import FIRST_SUITE, SUITE
from tests.arena.test_benchmark import digest
from tests.literature.support import NO_LIMIT
from tests.support import ROOT, SAMPLES

STRANGERS = [f"adept {bot}" for bot in ("gambler", "miser", "outsider", "recluse")]


def planned(suite, track):
    """The rules, the first seed, the size of a match, and who sits in the policy's next seats."""
    matches = matches_of([load_policy("random")], suite, track, "full")
    assert [match.seed - matches[0].seed for match in matches] == list(range(len(matches)))
    ((rules, size),) = {(match.rules, (match.deals, match.seats)) for match in matches}
    seated = [" ".join(each.name for each in match.lineup[1:3]) for match in matches]
    return rules, matches[0].seed, size, seated


def teams(*bots):
    return [f"{bot} random" for bot in bots]


def test_the_first_suites_tables_bots_and_deals_never_change():
    ladder = teams("random", "memory", "belief", "novice", "adept", "champion-v0")
    assert {track: planned(FIRST_SUITE, track) for track in FIRST_SUITE.tracks} == {
        "team": (NO_LIMIT, 7_200_000_000, (1500, 2), ladder),
        "stranger": (NO_LIMIT, 7_200_001_000, (500, 6), STRANGERS),
        "small": (NO_LIMIT, 7_200_002_000, (20, 6), ["memory memory", "belief belief"]),
    }


def test_the_second_suites_tables_bots_and_deals_never_change():
    limit, club = Rules(max_idle_asks=2), Rules.preset("club")
    ladder = teams("belief", "novice", "adept", "champion-v0", "champion-v1")
    assert {track: planned(SUITE, track) for track in SUITE.tracks} == {
        "team": (limit, 7_300_000_000, (1000, 2), ladder),
        "stranger": (limit, 7_300_001_000, (300, 6), STRANGERS),
        "small": (limit, 7_300_002_000, (52, 2), teams("champion-v0")),
        "club": (club, 7_300_003_000, (1000, 2), teams("belief", "adept", "champion-v1")),
    }


def test_the_scripted_bots_play_never_changes():
    bots = "random", "memory", "belief", "gambler", "miser"
    results = [evaluate(bot, "belief", games=40, rules=NO_LIMIT) for bot in bots]
    assert digest([(r.win_share, r.hits, r.table_asks) for r in results]) == "1fda05863bb406a9"


def test_the_networks_weights_never_change():
    bots = "novice", "adept", "champion-v0", "outsider", "recluse"
    weights = [each.tobytes() for bot in bots for each in named_bot(bot).weights.values()]
    assert digest(weights) == "e9fa43dff30ee528"


def test_the_champion_and_the_belief_that_it_reads_never_change():
    weights = [each.tobytes() for each in named_bot("champion-v1").weights.values()]
    belief = files("gofish_env.literature") / "learned_belief.constants.npz"
    assert digest([*weights, belief.read_bytes()]) == "b5f1c45dc6bb0477"


@pytest.mark.parametrize("suite", [FIRST_SUITE, SUITE], ids=lambda suite: suite.name)
def test_every_track_ships_a_score_for_each_bot(suite):
    assert list(suite.shipped) == list(suite.tracks)
    assert {tuple(each["scores"]) for each in suite.shipped.values()} == {suite.beside}


@pytest.mark.parametrize("suite", [FIRST_SUITE.name, SUITE.name])
def test_the_small_size_is_the_small_track_and_gives_the_shipped_score(suite):
    """A network's chances may differ in the last bit on another CPU, and so change a rare game."""
    (track,) = benchmark("memory", suite=suite, rules="literature", size="small").tracks
    assert (track.suite, track.name, track.held_out) == (suite, "small", None)
    assert track.score == pytest.approx(
        track.shipped["memory"], abs=0.01 if track.results[0].networks else 1e-6
    )


def test_the_small_track_scores_the_share_of_the_sets(tmp_path):
    report, baseline = (benchmark(b, rules="literature", size="small") for b in ("memory", "miser"))
    (result,), score = report.results, report.scores["small"]
    ours = result.per_game["sets"].mean
    theirs = ours - result.book_margin.mean
    assert score.mean == pytest.approx((ours + (8 - ours - theirs) / 2) / 8)
    gap = report.tracks[0].minus(baseline.tracks[0])
    assert gap.mean == pytest.approx(score.mean - baseline.scores["small"].mean)
    save_results(report, tmp_path / "r.json")
    assert load_results(tmp_path / "r.json") == [report]
    with pytest.raises(ValueError, match="suite"):
        report.tracks[0].minus(benchmark("memory", suite=FIRST_SUITE.name, size="small").tracks[0])


@pytest.mark.slow
def test_the_small_tracks_interval_holds_the_truth_95_times_in_100():
    def score(games, seed):
        return share_of_points(evaluate("memory", "belief", None, games, seed, rules="literature"))

    truth = score(20_000, 0).mean
    found = [score(104, seed) for seed in range(1, 301)]
    assert 273 <= sum(low <= truth <= high for _, low, high in found) <= 296


def test_a_text_policy_is_told_how_to_play_a_whole_team():
    with pytest.raises(ValueError, match="remembers_games=False"):
        benchmark(text_policy(lambda prompt: "pass"), rules="literature", size="small")


@pytest.mark.parametrize(
    ("options", "suite", "tracks"),
    [
        ({"rules": "club"}, SUITE, ["club"]),
        ({"rules": "literature", "tracks": "club"}, SUITE, ["club"]),
        ({"rules": "literature,max_idle_asks=none"}, FIRST_SUITE, ["small"]),
    ],
)
def test_the_rules_pick_the_suite_and_its_tracks(options, suite, tracks):
    report = benchmark("memory", size="small", **options)
    assert (report.suite, list(report.scores)) == (suite.name, tracks)


def test_a_policy_that_was_trained_on_literature_picks_the_suite_by_itself():
    policy = load_policy("miser")
    policy.training_rules = NO_LIMIT
    report = benchmark(policy, size="small")
    (stored,) = load_results(SAMPLES / "results-v3-literature-benchmark.json")
    assert report.suite == stored.suite == "literature-bench-v1"
    assert report.scores["small"] == pytest.approx(stored.scores["small"])
    policy.training_rules = Rules()
    assert benchmark(policy, size="small").suite == "literature-bench-v2"
    policy.training_rules = Rules(4)
    with pytest.raises(ValueError, match="no track for literature, 4 players"):
        benchmark(policy)


def test_the_command_seats_the_policy_as_a_team_and_beside_strangers(gofish, tmp_path):
    line = "benchmark champion-v0 --rules literature --tracks team,stranger --size small"
    code, out, _ = gofish(f"{line} --json r.json --csv r.csv")
    (report,) = load_results("r.json")
    team, stranger = report.tracks
    assert code == 0 and "Scores (%) on literature-bench-v2, small size" in out
    assert {result.rules for result in report.results} == {Rules()} and not team.held_out
    assert stranger.held_out == stranger.score and f"with {stranger.worst.partners[0]}" in out
    with (tmp_path / "r.csv").open() as file:
        rows = [(row["track"], row["opponents"], row["partners"]) for row in csv.DictReader(file)]
    assert rows[4:6] == [("team", "champion-v1", ""), ("stranger", "adept", "gambler + gambler")]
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
    assert {result.rules for result in results} == {Rules()}


def test_policies_of_two_games_are_not_scored_in_one_table(gofish):
    load_policy("champion", rules="standard").save("fish.npz")
    code, _, err = gofish("eval fish.npz adept --opponents memory")
    assert code and "fish.npz plays Go Fish and adept plays Literature" in err
