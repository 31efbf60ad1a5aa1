"""A sweep is scored as one method, with intervals over its seeds and the deals."""

import json
import shutil
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest

from gofish_env import (
    benchmark,
    compare,
    evaluate,
    load_policy,
    load_results,
    save_results,
    tournament,
)
from gofish_env.arena.statistics import between_methods, over_seeds, t_estimate
from gofish_env.arena.tables import footnotes, give_or_take
from gofish_env.arena.verdicts import verdicts
from gofish_env.learn.settings import load_config
from gofish_env.storage.run_folder import RunFolder
from tests.support import SAMPLES, as_seeds, some_legal


@pytest.fixture
def sweeps(tmp_path, monkeypatch):
    """Two sweeps, "a" and "b", of two runs each."""
    monkeypatch.chdir(tmp_path)
    settings = json.loads((SAMPLES / "run-v1" / "settings.json").read_text())
    for name, steps in ("a", 64), ("b", 128):
        for seed in 0, 1:
            (run := tmp_path / name / f"seed-{seed}").mkdir(parents=True)
            (run / "settings.json").write_text(
                json.dumps(settings | {"seed": seed, "steps": steps})
            )
            (run / "curve.csv").write_text(f"steps,win_share,low,high\n{steps},0.5{seed},0.4,0.6\n")
            shutil.copy(SAMPLES / "policy-v1.npz", run / "policy.npz")


def test_a_sweep_is_taken_wherever_a_policy_is_scored(sweeps):
    runs = tuple(evaluate(f"a/seed-{seed}", games=20) for seed in (0, 1))
    result = evaluate("a", games=20)
    assert (result.policy, result.runs, result.games) == ("a", runs, 2 * runs[0].games)
    assert compare("a", "memory", games=20).results[0] == result
    assert len(tournament(["a"], games=15).standings) == 2
    report = benchmark("a", size="small")
    assert report.tracks[0].score == benchmark("a/seed-0", size="small").tracks[0].score
    save_results([result, report], "r.json")
    assert load_results("r.json") == [result, report]


@pytest.mark.parametrize(
    ("runs", "message"),
    [
        ("a/seed-0 b/seed-1", "has steps 64 and b/seed-1 has 128"),
        ("a/seed-0/policy.npz b/seed-1/policy.npz", "not seeds of one method"),
        ("a b", "not seeds of one method"),
        ("a/seed-0 a/seed-0", "the same training seed"),
    ],
)
def test_runs_that_are_not_seeds_of_one_method_are_not_pooled(sweeps, gofish, runs, message):
    assert message in gofish(f"eval {runs} --summarize --games 2")[2]


@pytest.mark.parametrize("sample", ["run-v1", "run-v2"])
def test_a_seed_that_was_added_to_an_earlier_releases_sweep_is_one_of_its_runs(sweeps, sample):
    shutil.copy(SAMPLES / sample / "settings.json", "a/seed-0")
    old, new = RunFolder(Path("a")).sweep_runs()[:2]
    new.write_settings(asdict(replace(load_config(old), seed=1)))
    assert len(evaluate("a", games=2).runs) == 2


def test_a_single_run_beside_a_sweep_is_said_to_cover_deals_only(sweeps):
    assert "For b/seed-0, they cover deals only" in str(
        footnotes([compare("b/seed-0", "a", games=2)])
    )
    assert "deals only" not in str(footnotes([evaluate("a", games=2)]))


@pytest.mark.parametrize(
    ("listed", "message"),
    [
        ([SAMPLES / "policy-v1.npz", f"{SAMPLES}/./policy-v1.npz"], "is given twice"),
        (["belief", "memory", "random"], "'belief' is a bot.*partners="),
        (
            [SAMPLES / "policy-v1.npz", load_policy(some_legal, observation="sorted")],
            "reads 'tracked' and",
        ),
    ],
)
def test_a_list_of_what_cannot_be_training_seeds_is_refused(listed, message):
    with pytest.raises(ValueError, match=message):
        evaluate(listed, games=2)


def test_a_sweep_named_like_a_bot_is_refused(sweeps):
    shutil.move("a", "memory")
    with pytest.raises(ValueError, match="both a bot and a run"):
        evaluate("memory")
    assert len(evaluate("./memory", games=2).runs) == 2


def test_the_table_over_seeds_names_each_method(tmp_path):
    methods = [["random", "greedy"], ["belief", "memory"]]
    save_results([evaluate(as_seeds(*each), games=2) for each in methods], tmp_path / "r.md")
    table = (tmp_path / "r.md").read_text("utf-8").partition("each training seed")[2]
    assert "| random, greedy" in table and "| belief, memory" in table


def test_seeds_that_differ_widen_a_difference_and_a_score():
    steady, mixed = ([load_policy(name), load_policy("memory")] for name in ("memory", "random"))
    assert compare(steady, "greedy", games=400).interval == pytest.approx(
        compare("memory", "greedy", games=400).interval
    )
    assert np.ptp(compare(mixed, "greedy", games=400).interval) > 0.5
    (track,) = benchmark(mixed, tracks="standard-2", size="small").tracks
    assert track.score == over_seeds(
        [benchmark(each, tracks="standard-2", size="small").tracks[0].score for each in mixed]
    )


@pytest.mark.parametrize(("seeds", "spread"), [(2, 0.05), (3, 0.05), (5, 0.05), (3, 0.0)])
def test_intervals_cover_the_luck_of_both_seeds_and_deals(seeds, spread):
    rng, covered = np.random.default_rng(0), []

    def runs(mean, luck):
        chances = mean + spread * rng.standard_normal((seeds, 1)) + luck
        wins = rng.random(chances.shape) < chances
        return [t_estimate(each.mean(), each.var(ddof=1), len(luck), 0, 1) for each in wins]

    for _ in range(300):
        luck = rng.uniform(-0.3, 0.3, 2000)
        first, second = runs(0.55, luck), runs(0.5, luck)
        mean, gap = over_seeds(first), between_methods(first, second)
        covered.append([mean.low <= 0.55 <= mean.high, gap.low <= 0.05 <= gap.high])
    assert np.mean(covered, axis=0).min() >= 0.93


def test_benchmark_gives_each_method_minus_the_last(sweeps, gofish):
    out = gofish("benchmark a memory random --tracks standard-2 --size small --json r.json")[1]
    *others, last = (each.tracks[0] for each in load_results("r.json"))
    rows = [line for line in out.splitlines() if " minus " in line]
    for track, row in zip(others, rows, strict=True):
        difference = f"{100 * (track.score.mean - last.score.mean):+.1f}"
        assert row.split()[:4] == [track.worst.policy, "minus", "random", difference]


def test_benchmark_gives_one_latex_table_with_the_methods_beside_the_bots(sweeps, gofish, tmp_path):
    line = "benchmark a b --tracks standard-2,pairs-2 --size small --latex t.tex --json r.json"
    assert "needs 2 names" in gofish(f"{line} --labels PPO")[2]
    assert gofish(f"{line} --labels 'Ours & more,PPO'")[0] == 0
    ours, theirs = load_results("r.json")
    latex = (tmp_path / "t.tex").read_text("utf-8").replace(r"$\pm$", "±")
    rows = [
        [cell.strip(" \\") for cell in row.split(" & ")]
        for row in latex.splitlines()
        if " & " in row
    ]
    seeds = f"({len(ours.results[0].runs)} seeds)"
    assert latex.index("Made by") < latex.index(r"\end{table}")  # They float together.
    assert latex.count(r"\begin{table}") == 1 and rows[0] == ["Policy", "standard-2", "pairs-2"]
    assert rows[1] == ["memory (bot)", *(give_or_take(t.shipped["memory"]) for t in ours.tracks)]
    assert rows[-3] == [rf"Ours \& more {seeds}", *map(give_or_take, ours.scores.values())]
    assert rows[-2] == [f"PPO {seeds}", *map(give_or_take, theirs.scores.values())]
    assert rows[-1][0] == r"Ours \& more minus PPO"


def test_report_writes_the_papers_table_and_figure(sweeps, gofish, tmp_path):
    pytest.importorskip("matplotlib")
    line = "report a b --labels 'PPO,Ours & more' --label tab:main --opponents random --games 20"
    code, out, _ = gofish(line)
    assert code == 0 and "do not show whether PPO or Ours & more is better" in out
    (comparison,) = load_results("report/results.json")
    assert comparison.interval == compare("a", "b", games=20).interval
    latex = (tmp_path / "report/table.tex").read_text("utf-8")
    assert r"\label{tab:main}" in latex and latex.count(r"\begin{table}") == 1
    difference = latex.partition(r"PPO minus Ours \& more")[2].split("&")[2].split()[0]
    assert difference == f"{100 * comparison.difference:+.1f}"
    assert f"{100 * comparison.results[1].win_share:.1f} " in (
        tmp_path / "report/table.md"
    ).read_text("utf-8")
    assert len((tmp_path / "report/table.csv").read_text("utf-8").splitlines()) == 3
    figure = (tmp_path / "report/curves.pdf").read_bytes()
    assert b"/FontFile2" in figure and b"/Type3" not in figure
    assert "already exists" in gofish(line)[2]


@pytest.mark.parametrize(
    ("low", "high", "finding"),
    [(0.01, 0.2, "a is better than b"), (-0.2, -0.01, "a is worse"), (-0.1, 0.2, "do not show")],
)
def test_report_names_the_better_method_if_the_interval_leaves_out_zero(sweeps, low, high, finding):
    (verdict,) = verdicts([replace(compare("a", "b", games=2), interval=(low, high))])
    assert finding in verdict


def test_report_shows_a_plain_opponent_the_observation(sweeps, gofish, tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    (tmp_path / "coy.py").write_text("def agent(seen, mask):\n    raise KeyError(seen.shape)\n")
    monkeypatch.syspath_prepend(tmp_path)
    _, _, err = gofish("report a --opponents coy:agent --observation history:20")
    assert "KeyError: (20, 6)" in err
