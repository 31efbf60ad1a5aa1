import csv
import shutil
from dataclasses import asdict, is_dataclass, replace
from html.parser import HTMLParser

import numpy as np
import pytest

import gofish_env
from gofish_env import compare, evaluate, load_results, save_results, summarize, tournament
from gofish_env.arena.match import Match
from gofish_env.arena.ratings import BLOCKS, rate
from tests.support import SAMPLES

BOTS = ["random", "greedy", "memory"]
NOT_IN_THE_SAMPLES = ("calls", "opponent_calls", "habits")
HOSTILE = ["<script>alert(1)</script>", "=1+1", "$\\frac{$ [red]魚\x1b[2J"]


def fields(value):
    """Every name and figure in some results, in one flat list that `pytest.approx` can compare."""
    if is_dataclass(value):
        value = asdict(value)
    if isinstance(value, dict):
        value = [item for item in value.items() if item[0] not in NOT_IN_THE_SAMPLES]
    if isinstance(value, list | tuple):
        return [field for part in value for field in fields(part)]
    return [value]


def nearly(results):
    """Stored intervals come from one version of SciPy, and their last digits differ in others."""
    return pytest.approx(fields(results), abs=1e-8)


def test_the_cross_table_is_every_match_and_the_worst_case_its_lowest():
    outcome = tournament(BOTS, 4, games=1000, seed=2)
    assert len(outcome.results) == 6
    assert outcome.result("greedy", "memory") == evaluate("greedy", "memory", 4, 1000, 2)
    assert outcome.standings[0].policy == "memory"
    for standing in outcome.standings:
        own = [result.win_share for result in outcome.results if result.policy == standing.policy]
        assert standing.worst_case.mean == min(own)
        assert standing.rating.low < standing.rating.mean < standing.rating.high
    assert tournament(BOTS, 4, games=1000, seed=2, workers=2) == outcome


@pytest.mark.parametrize("players", [2, 5])
def test_ratings_recover_known_strengths(players):
    elo = np.array([-150.0, 0.0, 150.0])
    strength = 10 ** (elo / 400)
    shares = strength[:, None] / (strength[:, None] + (players - 1) * strength)
    wins = np.random.default_rng(0).binomial(100 * players, shares, (BLOCKS, 3, 3))
    ratings = rate(wins, 100 * BLOCKS, players, seed=0)
    assert [rating.mean for rating in ratings] == pytest.approx(elo, abs=4)
    assert all(1 < rating.high - rating.low < 8 for rating in ratings)


def test_an_interrupted_tournament_resumes_from_the_pairings_it_finished(tmp_path, monkeypatch):
    def interrupt(done, total):
        if done > 0.7 * total:
            raise KeyboardInterrupt

    expected = tournament(BOTS, games=60)
    with pytest.raises(KeyboardInterrupt):
        tournament(BOTS, games=60, checkpoint=tmp_path, progress=interrupt)
    played, play = [], Match.play
    monkeypatch.setattr(Match, "play", lambda *args: played.append(args) or play(*args))
    assert tournament(BOTS, games=60, checkpoint=tmp_path) == expected
    assert len(played) == 2


def test_a_checkpoint_is_not_reused_for_another_policy_of_the_same_name(tmp_path):
    first = tournament({"a": "random", "b": "memory"}, games=200, checkpoint=tmp_path)
    second = tournament({"a": "greedy", "b": "memory"}, games=200, checkpoint=tmp_path)
    assert first != second == tournament({"a": "greedy", "b": "memory"}, games=200)


@pytest.mark.parametrize("sample", ["pairings-v1", "pairings-v2"])
def test_stored_pairings_are_still_found_and_read(tmp_path, monkeypatch, sample):
    folder = shutil.copytree(SAMPLES / sample, tmp_path / "pairings")
    expected = tournament(["random", "memory"], games=20)
    monkeypatch.delattr(Match, "play")
    assert fields(tournament(["random", "memory"], games=20, checkpoint=folder)) == nearly(expected)


@pytest.mark.parametrize(
    ("entrants", "message"),
    [(["memory"], "two or more"), ("memory", "two or more"), (["memory"] * 2, "name of its own")],
)
def test_a_field_that_cannot_be_rated_is_refused(entrants, message):
    with pytest.raises(ValueError, match=message):
        tournament(entrants)


def test_every_kind_of_result_survives_json_and_the_stored_sample_still_reads(tmp_path):
    findings = [
        evaluate("memory", games=20),
        compare("memory", "greedy", games=20),
        summarize(["memory", "greedy"], games=20),
        tournament(["random", "memory"], games=20),
    ]
    save_results(findings, tmp_path / "results.json")
    assert load_results(tmp_path / "results.json") == findings
    stored = load_results(SAMPLES / "results-v1.json")
    assert (stored[0].habits, stored[0].calls) == (None, None)
    assert fields(stored[:3]) == nearly(findings[:3])
    assert fields(stored[3].results) == nearly(findings[3].results)
    assert [standing.policy for standing in stored[3].standings] == ["memory", "random"]


def test_names_stay_text_in_html_and_csv(tmp_path):
    pytest.importorskip("matplotlib")
    outcome = tournament(dict(zip(HOSTILE, BOTS, strict=True)), games=20)
    save_results(outcome, tmp_path / "report.html")
    tags, text, page = [], [], HTMLParser()
    page.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    page.handle_data = text.append
    page.feed((tmp_path / "report.html").read_text("utf-8"))
    assert HOSTILE[0] in text and not {"script", "link"} & {tag for tag, _ in tags}
    assert [more["src"][:15] for tag, more in tags if tag == "img"] == ["data:image/png;"] * 2

    save_results(outcome, tmp_path / "table.csv")
    with (tmp_path / "table.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert {row["policy"] for row in rows} == {HOSTILE[0], "'=1+1", HOSTILE[2]}
    assert [float(row["win_share"]) for row in rows] == [r.win_share for r in outcome.results]


def test_a_subclass_does_not_inherit_its_parents_pairings(tmp_path):
    class Plain(gofish_env.Policy):
        def act(self, turns):
            return turns.sample(turns.action_mask)

        def fingerprint(self):
            return 1

    class Renamed(Plain):
        act = staticmethod(gofish_env.load_policy("champion").act)

        def fingerprint(self):
            return 1

    class Careless(gofish_env.Pool):
        act = Plain.act

    def share(policy):
        outcome = tournament({"p": policy, "m": "memory"}, games=400, checkpoint=tmp_path)
        return outcome.result("p", "m").win_share

    assert share(Plain()) < 0.5 < share(Renamed())
    assert share(gofish_env.Pool(["champion"])) > 0.5
    with pytest.warns(UserWarning, match="pairings with p are not saved"):
        assert share(Careless(["champion"])) < 0.5


def test_each_kind_of_finding_prints_its_matches_and_its_verdict():
    pair = ["memory", "greedy"]
    findings = {
        ": rating +": tournament(pair, games=200),
        "memory less greedy: +": gofish_env.compare(*pair, games=200),
        "over 2 seeds: ": gofish_env.summarize(pair, games=200),
    }
    for verdict, finding in findings.items():
        assert verdict in str(finding) and str(finding.results[0]) in str(finding)


def test_a_saved_verdict_that_contradicts_its_matches_is_refused(tmp_path):
    comparison = gofish_env.compare("memory", "greedy", games=200)
    gofish_env.save_results(
        replace(comparison, difference=-0.1, interval=(-0.2, 0)), tmp_path / "r.json"
    )
    with pytest.raises(ValueError, match="but its results give"):
        gofish_env.load_results(tmp_path / "r.json")
