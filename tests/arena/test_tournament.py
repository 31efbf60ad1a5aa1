import csv
import errno
import re
import shutil
from dataclasses import asdict, is_dataclass
from html.parser import HTMLParser

import numpy as np
import pytest

import gofish_env
from gofish_env import compare, evaluate, load_results, save_results, tournament
from gofish_env.arena.match import Match
from gofish_env.arena.statistics import BLOCKS, rate
from gofish_env.cli.output import show
from tests.support import SAMPLES, as_seeds, illegal, some_legal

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
    wins = np.random.default_rng(0).binomial(100 * players, shares, (BLOCKS, 3, 3)) / players
    ratings, anchors = rate(wins, 100 * BLOCKS, players, seed=0)
    assert [rating.mean for rating in ratings] == pytest.approx(elo, abs=4) and anchors.all()
    assert all(1 < rating.high - rating.low < 8 for rating in ratings)


@pytest.mark.parametrize(("deals", "gap"), [(10, 600), (50, 100)])
def test_a_ratings_interval_covers_it_even_if_sweeps_are_common(deals, gap):
    rng, covered, chance = np.random.default_rng(0), [], 1 / (1 + 10 ** (-gap / 400))
    for seed in range(200):
        won = rng.binomial(2, chance, BLOCKS) / 2
        wins = np.array([[0 * won, won], [1 - won, 0 * won]]).transpose(2, 0, 1)
        _, low, high = rate(wins, deals, 2, seed)[0][0]
        covered.append(low <= gap / 2 <= high)
    assert np.mean(covered) >= 0.91


def sweeps(deals, shares):
    """The ratings of entrants who win these shares of every deal."""
    return rate(np.tile(shares, (BLOCKS, 1, 1)) * deals / BLOCKS, deals, 2, seed=0)[0]


def test_a_clean_sweep_has_a_wide_interval_that_holds_the_rating_of_a_longer_one():
    short, long = (sweeps(deals, [[0, 1], [0, 0]])[0] for deals in (200, 2000))
    assert 200 < short.low < short.mean < long.mean < short.high


@pytest.mark.parametrize("deals", [200, 200_000])
def test_a_winless_entrant_moves_nobody(deals):
    ratings = sweeps(deals, [[0, 0.64, 1], [0.36, 0, 1], [0, 0, 0]])
    assert [each.mean for each in ratings[:2]] == pytest.approx([50, -50], abs=0.5)


def test_the_copies_of_an_entrant_that_forfeits_do_not_share_the_win(capsys):
    outcome = tournament([illegal, "random"], 4, games=20)
    assert [result.win_share for result in outcome.results] == [0, 1]
    assert [(s.policy, s.forfeits) for s in outcome.standings] == [("random", 0), ("illegal", 40)]
    show([outcome], details=False)
    assert re.search(r"Forfeits\s.*illegal .* 40\s", capsys.readouterr().out, re.DOTALL)
    assert evaluate("random", [illegal, illegal, "memory"], games=8).win_share == 0.5


def test_a_game_that_two_pairings_share_is_forfeited_once(capsys):
    show([outcome := tournament([illegal, "random"], 2, games=20)], details=False)
    assert [each.forfeits for each in outcome.standings] == [0, 20]
    assert "Games forfeited: 20." in " ".join(capsys.readouterr().out.split())


def test_an_entrant_that_fails_costs_the_others_nothing(gofish):
    code, out, err = gofish(
        "tournament math:sqrt tests.support:some_legal memory --games 10 --json r.json"
    )
    assert code == 1 and "policy 'math:sqrt' raised TypeError" in err and "Standings" in out
    assert load_results("r.json") == [tournament(["tests.support:some_legal", "memory"], games=10)]


def interrupted(observation, mask):
    raise KeyboardInterrupt


def test_a_stop_names_the_policy_and_its_pairings_outlast_another_tournament(
    gofish, tmp_path, monkeypatch
):
    line = f"tournament random memory {__name__}:interrupted --games 10"
    err = gofish(f"{line} --on-illegal random")[2]
    assert f"waiting for a move of {__name__}:interrupted" in err and "resumes from" in err
    (saved,) = tmp_path.glob("runs/*/pairing-*.json")
    monkeypatch.setitem(globals(), "interrupted", some_legal)
    assert gofish(line)[0] == 0 and saved.exists()


def test_a_full_disk_names_the_file_and_the_way_to_resume(gofish, monkeypatch):
    room = iter([None])

    def fsync(file):
        if next(room, "full"):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", fsync)
    code, _, err = gofish("tournament random memory --games 10")
    assert code == 1 and re.search(r"No space left .*pairing-.*\nThe same command resumes", err)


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


@pytest.mark.parametrize("sample", ["pairings-v1", "pairings-v2", "pairings-v3", "pairings-v4"])
def test_stored_pairings_are_still_found_and_read(tmp_path, monkeypatch, sample):
    folder = shutil.copytree(SAMPLES / sample, tmp_path / "pairings")
    expected = tournament(["random", "memory"], games=20)
    monkeypatch.delattr(Match, "play")
    assert fields(tournament(["random", "memory"], games=20, checkpoint=folder)) == nearly(expected)


def test_a_stored_pairing_of_the_first_champion_is_found_under_its_versioned_name(monkeypatch):
    monkeypatch.delattr(Match, "play")
    folder = SAMPLES / "pairings-v3-champion"
    won, lost = tournament(["champion-v0", "random"], games=20, checkpoint=folder).results
    assert (won.policy, lost.opponents) == ("champion-v0", ("champion-v0",))
    assert won.networks == lost.networks == {"champion-v0": "sampled"}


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
        evaluate(as_seeds("memory", "greedy"), games=20),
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
        act = staticmethod(gofish_env.load_policy("champion-v0").act)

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
        "memory minus greedy: +": gofish_env.compare(*pair, games=200),
    }
    for verdict, finding in findings.items():
        assert verdict in str(finding) and str(finding.results[0]) in str(finding)


def test_a_saved_verdict_that_contradicts_its_matches_is_refused(tmp_path):
    save_results(compare("memory", "greedy", games=20), path := tmp_path / "r.json")
    path.write_text(re.sub('"difference": .*,', '"difference": -0.99,', path.read_text()))
    with pytest.raises(ValueError, match="'difference' does not agree with field 'results'"):
        load_results(path)
