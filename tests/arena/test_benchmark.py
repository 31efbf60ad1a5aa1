"""The benchmark is frozen, and is the same however it is run or saved."""

import csv
import json
from dataclasses import astuple
from hashlib import sha256

import pytest

from gofish_env import Rules, benchmark, load_policy, load_results, save_results, text_policy
from gofish_env.arena.benchmark import matches_of
from gofish_env.arena.match import Match
from gofish_env.arena.workers import score
from gofish_env.go_fish.bots.registry import HELD_OUT_BOTS
from gofish_env.go_fish.scoring import SUITE
from tests.arena.test_tournament import fields, nearly
from tests.support import ROOT, SAMPLES, TABLES


def small(policy, tracks="standard-2", **options):
    return benchmark(policy, tracks=tracks, size="small", **options)


def digest(thing):
    return sha256(repr(thing).encode()).hexdigest()[:16]


def test_the_suites_tables_opponents_and_deals_never_change():
    played = [
        (track, size, astuple(match.rules)[:10], bot, match.deals, match.seed)
        for track in SUITE.tracks
        for size in ("full", "small")
        for match in matches_of([load_policy("random")], SUITE, track, size)
        for bot in [match.lineup[1].name.removesuffix("-v0")]
    ]
    assert (len(played), digest(played)) == (440, "88677243e4a72209")
    assert "champion" not in SUITE.opponents + SUITE.beside  # That name moves to each new one.
    assert SUITE.default_tracks == ("standard-2", "standard-4", "standard-6")


def test_the_opponents_play_never_changes():
    """A network's chances may differ in the last bit on another CPU, so its weights are pinned."""
    results = small("memory", "all").results
    games = [(r.win_share, r.table_asks) for r in results if not r.networks]
    assert digest(games) == "bcfdc60ee42d9acf"
    weights = load_policy("champion-v1", rules="standard").weights.values()
    assert digest([each.tobytes() for each in weights]) == "aed1ceb70e417d0d"


def test_every_track_ships_a_score_for_each_bot():
    assert list(SUITE.shipped) == list(SUITE.tracks)
    assert {tuple(each["scores"]) for each in SUITE.shipped.values()} == {SUITE.opponents}


@pytest.mark.slow
def test_the_shipped_scores_are_what_the_benchmark_gives():
    for track, bot in ("quick-5", "memory"), ("pairs-2", "champion-v1"):
        stored = SUITE.shipped[track]["win_shares"][bot]
        for card in score(matches_of([load_policy(bot)], SUITE, track, "full")[5:9], 1, None):
            result = card.result()
            near = 0.002 if result.networks else 1e-6
            assert result.win_share == pytest.approx(stored[result.against], abs=near)


def test_no_recipe_trains_against_the_held_out_bots():
    recipes = "".join(file.read_text() for file in (ROOT / "training").glob("*.py"))
    assert not [bot for bot in HELD_OUT_BOTS if bot in recipes]


@pytest.mark.slow
def test_any_number_of_workers_gives_the_same_report():
    tracks = ["standard-2", "quick-3"]
    assert small("champion", tracks, workers=2) == small("champion", tracks)


@pytest.mark.parametrize("table", TABLES[::4])
def test_a_policy_made_for_one_table_is_scored_on_that_track(table):
    policy = load_policy("greedy")
    policy.training_rules = Rules.preset(*table)
    assert {result.rules for result in small(policy, None).results} == {policy.training_rules}


def test_a_table_with_no_track_is_refused_and_not_swapped_for_another():
    policy = load_policy("greedy")
    policy.training_rules = Rules(give="one")
    with pytest.raises(ValueError, match="no track for standard, 2 players, give=one"):
        benchmark(policy)


@pytest.mark.parametrize(
    "options", [{"tracks": "authors-2"}, {"tracks": []}, {"size": "tiny"}, {"suite": "v2"}]
)
def test_an_unknown_part_of_the_suite_is_refused(options):
    with pytest.raises(ValueError, match=next(iter(options)).rstrip("s")):
        benchmark("random", **options)


def test_the_command_writes_every_kind_of_file(gofish, tmp_path):
    pytest.importorskip("matplotlib")
    files = "--json r.json --csv r.csv --markdown r.md --latex r.tex --html r.html"
    code, out, _ = gofish(
        f"benchmark scout --size small --tracks standard-2,pairs-4 --details {files}"
    )
    (report,) = load_results(tmp_path / "r.json")
    assert code == 0 and report == small("scout", ["standard-2", "pairs-4"])
    headline = report.scores["pairs-4"]
    for text in out, *((tmp_path / f"r.{end}").read_text("utf-8") for end in ("md", "html")):
        assert f"{100 * headline.low:.1f}" in text and "gofish-bench-v1" in text
        assert "passed over" in text and "Lower is not always better" in text and "stubborn" in text
    assert f"{100 * headline.mean:.1f}" in (tmp_path / "r.tex").read_text("utf-8")
    save_results(report.results[0], tmp_path / "r.tex")
    assert r"\shortstack[r]{Sure hits \\ passed over}" in (tmp_path / "r.tex").read_text("utf-8")
    with (tmp_path / "r.csv").open() as file:
        *_, last = rows = list(csv.DictReader(file))
    assert (len(rows), last["track"], float(last["score"])) == (22, "pairs-4", headline.mean)
    saved = json.loads((tmp_path / "r.json").read_text())["results"][0]["tracks"][1]
    assert saved["score"] == headline._asdict() and "champion-v1" in saved["shipped"]


def test_a_name_stays_text_in_markdown_and_latex(tmp_path):
    policy = load_policy("random")
    policy.name = r"a|b_<i> \input{x} 5%"
    for end, escaped in {
        "md": r"a\|b\_\<i\> \\input{x} 5%",
        "tex": r"a\textbar{}b\_\textless{}i\textgreater{} \textbackslash{}input\{x\} 5\%",
    }.items():
        save_results(small(policy), tmp_path / f"r.{end}")
        text = (tmp_path / f"r.{end}").read_text("utf-8")
        assert escaped in text and policy.name not in text


def test_a_text_policys_calls_and_fallbacks_are_in_the_report(tmp_path):
    report = small(text_policy(lambda prompt: "pass", tries=1), "quick-6")
    calls = f"{sum(result.asks for result in report.results):,}"
    assert f"calls: {calls}; unreadable replies: {calls}; random fallbacks: {calls}" in str(report)
    save_results(report, tmp_path / "r.md")
    text = " ".join((tmp_path / "r.md").read_text("utf-8").split())
    assert f"| {calls} | {calls} | {calls} |" in text


def test_the_stored_sample_still_reads_and_an_edited_one_is_refused(tmp_path):
    sample = SAMPLES / "results-v2-benchmark.json"
    (report,) = load_results(sample)
    assert fields(report.results[:6]) == nearly(small("memory").results[:6])
    assert report.tracks[0].habits.ranks_given_away.mean == pytest.approx(0.35, abs=0.02)
    (tmp_path / "r.json").write_text(sample.read_text().replace('"small"', '"full"'))
    with pytest.raises(ValueError, match="'results' does not agree with field 'suite' or 'size'"):
        load_results(tmp_path / "r.json")


def test_the_held_out_mean_and_the_worst_row_stand_beside_the_score(gofish):
    report = small("memory")
    shares = {result.against: result.win_share for result in report.results}
    held_out, worst = sum(map(shares.get, HELD_OUT_BOTS)) / 3, min(shares, key=shares.get)
    assert report.tracks[0].held_out.mean == pytest.approx(held_out)
    out = gofish("benchmark memory --tracks standard-2 --size small")[1]
    for text in str(report), out.partition("Each track")[2]:
        assert f"{100 * held_out:.1f}" in text and worst in text


def test_a_stopped_benchmark_goes_on_from_the_matches_that_it_finished(
    gofish, monkeypatch, tmp_path
):
    played, play = [], Match.play

    def stop_at_the_fifth(match, first):
        played.append(match.lineup[1].name)
        if len(played) == 5:
            raise KeyboardInterrupt
        return play(match, first)

    monkeypatch.setattr(Match, "play", stop_at_the_fifth)
    line = "benchmark memory --tracks standard-2 --size small --json r.json"
    assert "The same command resumes" in gofish(line)[2]
    assert gofish(line)[0] == 0 and tuple(played[5:]) == SUITE.opponents[4:]
    assert load_results("r.json") == [small("memory")] and not (tmp_path / "runs").exists()


@pytest.mark.parametrize("rules", ["standard,give=one", "pairs"])
def test_rules_that_a_named_track_does_not_play_are_refused(rules):
    with pytest.raises(ValueError, match="standard-2 plays standard, 2 players, and no other"):
        benchmark("memory", rules=rules, tracks="standard-2", size="small")
    assert benchmark("memory", rules="pairs", tracks="pairs-3", size="small").scores["pairs-3"]


@pytest.mark.parametrize("sample", ["results-v2-benchmark.json", "results-v3-benchmarks.json"])
def test_a_stored_report_names_the_champion_that_it_played(sample, tmp_path):
    reports = load_results(SAMPLES / sample)
    for report in reports:
        (result,) = [each for each in report.results if each.against == "champion-v0"]
        assert result.networks["champion-v0"] == "sampled"
        assert result.networks.get("champion") == (
            "argmax" if report.policy == "champion" else None
        )
    save_results(reports, tmp_path / "r.md")
    save_results(reports, tmp_path / "r.json")
    assert load_results(tmp_path / "r.json") == reports
