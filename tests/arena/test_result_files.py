"""Every figure reaches every kind of output, and no impossible one is read back."""

import csv
import json
from dataclasses import replace

import pytest
from hypothesis import given, settings

from gofish_env import (
    Policy,
    compare,
    evaluate,
    load_policy,
    load_results,
    save_results,
    tournament,
)
from gofish_env.arena.result_files import from_json
from gofish_env.arena.tables import matches_in
from gofish_env.cli.output import show
from gofish_env.policies.turns import counts_of
from tests.support import SAMPLES, any_rules, as_seeds, illegal


class Tongueless(Policy):
    """Falls back on every turn."""

    def act(self, turns):
        counts_of(turns).extend(("random_fallbacks", row) for row in range(len(turns)))
        return turns.sample(turns.action_mask)


def rows_of(findings, tmp_path):
    save_results(findings, tmp_path / "table.csv")
    with (tmp_path / "table.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def printed(finding, tmp_path, capsys):
    """In the terminal, and in a report."""
    pytest.importorskip("matplotlib")
    show([finding], details=False)
    save_results(finding, tmp_path / "report.html")
    return capsys.readouterr().out, (tmp_path / "report.html").read_text("utf-8")


def test_random_fallbacks_are_counted_for_each_side_and_shown_everywhere(tmp_path, capsys):
    outcome = tournament([Tongueless(), "memory"], games=10)
    own, other = outcome.results
    assert (own.random_fallbacks, own.opponent_random_fallbacks) == (own.asks, 0)
    count = other.table_asks - other.asks
    assert (other.random_fallbacks, other.opponent_random_fallbacks) == (0, count)
    assert f"; random fallbacks: {own.asks}" in str(own)
    assert f"opponents' random fallbacks: {count}" in str(other)
    for text in printed(outcome, tmp_path, capsys):
        assert f"Random fallbacks: {own.asks}." in text and f" random fallbacks: {count}." in text
    first, second = rows_of(outcome, tmp_path)
    assert first["random_fallbacks"] == str(own.asks)
    assert second["opponent_random_fallbacks"] == str(count)
    save_results(outcome, tmp_path / "results.json")
    assert load_results(tmp_path / "results.json") == [outcome]


def test_replaced_illegal_asks_are_said_everywhere(tmp_path, capsys):
    plain = evaluate("memory", games=10)
    result = replace(plain, on_illegal="random")
    for text in str(result), *printed(result, tmp_path, capsys):
        assert "illegal asks were replaced by random legal ones" in text
    assert plain.on_illegal == "refuse" and "replaced" not in str(plain)
    assert rows_of(result, tmp_path)[0]["on_illegal"] == "random"


def test_csv_keeps_differences_means_over_seeds_and_ratings(tmp_path):
    def cells(row, name):
        return tuple(float(row[name + end]) for end in ("", "_low", "_high"))

    paired = compare("memory", "greedy", games=20)
    method = evaluate(as_seeds("memory", "greedy"), games=20)
    outcome = tournament(["random", "memory"], games=20)
    rows = rows_of([paired, method, outcome], tmp_path)
    assert cells(rows[0], "difference") == (paired.difference, *paired.interval)
    assert (rows[0]["compared_with"], rows[1]["difference"]) == ("greedy", "")
    assert (float(rows[2]["low"]), rows[2]["training_seeds"]) == (method.interval[0], "2")
    ratings = {standing.policy: standing.rating for standing in outcome.standings}
    assert {row["policy"]: cells(row, "rating") for row in rows[3:]} == ratings


def test_the_stored_sample_of_version_2_still_reads():
    fallen, replaced, *others = load_results(SAMPLES / "results-v2.json")
    assert (fallen.random_fallbacks, fallen.deals_replayed) == (fallen.asks, False)
    assert (replaced.on_illegal, replaced.deals_replayed) == ("random", True)
    assert matches_in(others) == matches_in(load_results(SAMPLES / "results-v1.json")[1:])


def edited(tmp_path, sample, place, text):
    """A copy of a sample, with this text as the value at this place in its results."""
    document = json.loads((SAMPLES / sample).read_text())
    *parents, last = (int(key) if key.isdigit() else key for key in place.split("."))
    holder = document["results"]
    for key in parents:
        holder = holder[key]
    holder[last] = "EDITED"
    (tmp_path / sample).write_text(json.dumps(document).replace('"EDITED"', text))
    return tmp_path / sample


def test_an_older_file_with_bad_replies_does_not_claim_that_none_fell_back(tmp_path):
    result = load_results(edited(tmp_path, "results-v1.json", "0.unreadable_replies", "5"))[0]
    assert (result.random_fallbacks, result.opponent_random_fallbacks) == (None, 0)
    assert "random fallbacks: not counted" in str(result)


@pytest.mark.parametrize(
    ("place", "text", "message"),
    [
        ("0.win_share", '"58%"', "win_share"),
        ("0.win_share", "58", "win_share"),
        ("0.win_share", "NaN", "NaN is not a number"),
        ("0.interval", "[0.6, 0.4]", "win_share"),
        ("0.games", "0", "games"),
        ("0.games", "true", "games"),
        ("0.asks", "-1", "asks"),
        ("0.hits", "1000000", "hits"),
        ("0.random_fallbacks", "-1", "random_fallbacks"),
        ("0.on_illegal", '"ignore"', "on_illegal"),
        ("0.by_seat", "[]", "by_seat"),
        ("0.by_seat.0.mean", '"0.5"', "by_seat"),
        ("0.book_margin.high", "1e999", "book_margin"),
        ("0.variance_saved", "-1e999", "variance_saved"),
        ("2.difference", "2", "difference"),
        ("3.results.1.forfeits", "-3", "forfeits"),
        ("4.standings.0.rating.mean", "1e999", "rating"),
        ("4.standings", "[]", "standings"),
    ],
)
def test_an_impossible_figure_is_refused_by_name(tmp_path, place, text, message):
    with pytest.raises(ValueError, match=f"cannot read the results .*json: .*{message}"):
        load_results(edited(tmp_path, "results-v2.json", place, text))


@settings(max_examples=15)
@given(any_rules())
def test_no_figure_that_the_arena_gives_is_refused(tmp_path_factory, rules):
    path = tmp_path_factory.mktemp("saved") / "results.json"
    findings = [
        evaluate(illegal, games=1, rules=rules),
        compare("memory", "random", games=12, rules=rules),
        evaluate(as_seeds("memory", "random"), games=12, rules=rules),
    ]
    save_results(findings, path)
    assert load_results(path) == findings


def test_a_policys_settings_are_recorded_and_printed(tmp_path, capsys):
    policy = load_policy("memory", rules="standard")
    policy.settings = {"prompt": "short", "mean": 1, "low": 2, "high": 3}
    result = evaluate(policy, "memory", games=2)
    assert result.settings == {"memory": policy.settings}
    for text in str(result), *printed(result, tmp_path, capsys):
        assert "prompt=" in text and "short" in text
    assert json.loads(rows_of(result, tmp_path)[0]["settings"]) == result.settings
    save_results(result, tmp_path / "r.json")
    assert load_results(tmp_path / "r.json") == [result]


def test_argmax_is_for_the_scored_policy_alone(gofish):
    out = gofish("eval champion-v0 --opponents champion-v0 --argmax --games 2 --json -")[1]
    networks = json.loads(out)["results"][0]["networks"]
    assert networks == {"champion-v0": "argmax", "champion-v0 (opponent)": "sampled"}


def test_the_stored_sample_of_version_3_still_reads():
    method, team, outcome = load_results(SAMPLES / "results-v3.json")
    assert [run.policy for run in method.runs] == ["forgetful:0.2", "forgetful:0.3"]
    assert (team.rules.game, team.partners) == ("literature", ("memory", "memory"))
    assert list(team.per_game) == ["sets", "wrong_claims"]
    assert [standing.forfeits for standing in outcome.standings] == [0, 20]


@pytest.mark.parametrize(
    "sample", ["results-v1.json", "results-v2.json", "results-v3-summary.json"]
)
def test_a_stored_summary_opens_as_its_methods_result_with_every_run(sample):
    saved = json.loads((SAMPLES / sample).read_text())["results"]
    (place,) = [place for place, each in enumerate(saved) if each["kind"] == "summary"]
    summary, result = saved[place], load_results(SAMPLES / sample)[place]
    assert result.runs == tuple(map(from_json, summary["results"]))
    assert (result.win_share, list(result.interval)) == (summary["win_share"], summary["interval"])
    assert result.policy == "memory, greedy"


def test_stored_calls_are_told_from_replayed_ones_only_if_their_file_does_so():
    _, older = load_results(SAMPLES / "results-v3-summary.json")
    assert older.calls > 0 and (older.replayed_calls, older.opponent_replayed_calls) == (None, 0)
    assert "replayed calls: not counted" in str(older)
    (newer,) = load_results(SAMPLES / "results-v4.json")
    assert (newer.calls, newer.replayed_calls) == (0, older.calls)
