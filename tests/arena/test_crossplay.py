"""Every policy partnered with every other, and the gap between oneself and a stranger."""

import csv
import json
import shutil

import numpy as np
import pytest
from PIL import Image

from gofish_env import Policy, crossplay, evaluate, load_results
from gofish_env.arena.statistics import BLOCKS, cross_play_means
from tests.support import ROOT, SAMPLES


def test_each_cell_is_a_match_and_the_gap_is_the_diagonal_less_the_rest():
    outcome = crossplay(["random", "belief"], "memory", games=58, seed=3)
    match = {"opponents": "memory", "games": 60, "seed": 3, "rules": "literature"}
    assert outcome.results[2:] == (
        evaluate("belief", partners="random", **match),
        evaluate("belief", **match),
    )
    (aa, ab), (ba, bb) = (
        [outcome.table[one, other].mean for other in ("random", "belief")]
        for one in ("random", "belief")
    )
    assert ab > ba and outcome.gap.mean == pytest.approx((aa + bb - ab - ba) / 2)
    assert f"gap {outcome.gap.mean:.1%}" in str(outcome)


@pytest.mark.parametrize(("policies", "deals"), [(2, 10), (3, 50), (4, 700)])
@pytest.mark.parametrize("shared_luck", [0, 0.8])
def test_the_intervals_cover_the_truth_however_much_luck_the_cells_share(
    policies, deals, shared_luck
):
    """Teams of one policy win 60% on three times the deals, and mixed teams win 45%."""
    rng, own = np.random.default_rng(0), np.eye(policies, dtype=bool).ravel()
    counts, chances = np.where(own, 3 * deals, deals), np.where(own, 0.6, 0.45)[:, None]
    size, covered = -(-3 * deals // BLOCKS) * BLOCKS, []
    is_played = np.arange(size) < counts[:, None]
    for _ in range(400):
        shared, apart = rng.random((2, size)), rng.random((2, len(own), size))
        luck = np.where(rng.random(size) < shared_luck, shared[:, None], apart)
        won = (luck < chances).mean(axis=0) * is_played
        found = cross_play_means(won.reshape(len(own), -1, BLOCKS).sum(axis=1), counts)
        covered.append(
            [e.low <= x <= e.high for e, x in zip(found, (0.6, 0.45, 0.15), strict=True)]
        )
    assert 0.92 <= np.mean(covered, axis=0).min() <= 0.98


def test_a_policy_that_remembers_games_meets_no_deal_twice():
    class Keeper(Policy):
        remembers_games = True

        def act(self, turns):
            return turns.sample(turns.action_mask)

    seeds = [result.seed for result in crossplay([Keeper(), "memory"], games=30).results]
    assert len(set(seeds[:3])) == 3


def test_a_sweep_stands_for_its_runs(tmp_path):
    for seed in 0, 1:
        (run := tmp_path / f"seed-{seed}").mkdir()
        (run / "settings.json").write_text(json.dumps({"seed": seed}))
        shutil.copy(ROOT / "gofish_env/literature/network/novice.npz", run / "policy.npz")
    assert list(crossplay(tmp_path, games=30).table)[1] == (str(tmp_path / "seed-0"), str(run))


def test_the_command_prints_saves_and_draws_what_the_function_returns(gofish, tmp_path):
    pytest.importorskip("matplotlib")
    files = "--json r.json --csv r.csv --html r.html --plot r.png"
    code, out, _ = gofish(f"crossplay memory gambler --against miser --games 30 {files}")
    outcome = crossplay(["memory", "gambler"], "miser", games=30)
    assert code == 0 and load_results("r.json") == [outcome]
    for text in out, (tmp_path / "r.html").read_text("utf-8"):
        assert f"{outcome.gap.low:+.1%} to" in text and "Other training seeds" in text
    with (tmp_path / "r.csv").open() as file:
        rows = [(row["partners"], float(row["gap_low"])) for row in csv.DictReader(file)]
    assert len(rows) == 4 and rows[1] == ("gambler + gambler", outcome.gap.low)
    with Image.open(tmp_path / "r.png") as picture:
        assert picture.format == "PNG" and not (tmp_path / "runs").exists()
    assert "already exists" in gofish("crossplay memory gambler --plot r.png")[2]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("memory", "two or more"),
        ("memory memory", "name of its own"),
        ("memory belief --rules standard", "no partners in Go Fish"),
        (f"memory {SAMPLES / 'policy-v1.npz'}", "no partners in Go Fish"),
        ("memory belief --games 24", "at least 30 games"),
        ("memory belief --against memory+belief", "a list of 3"),
        ("memory belief --plot map.txt", "type of plot"),
    ],
)
def test_a_mistake_is_refused_before_play(gofish, tmp_path, line, message):
    code, _, err = gofish(f"crossplay {line}")
    assert code == 1 and message in err and not list(tmp_path.iterdir())


def test_the_stored_sample_still_reads_and_an_edited_gap_is_refused(tmp_path):
    (outcome,) = load_results(sample := SAMPLES / "results-v3-crossplay.json")
    assert outcome.gap == pytest.approx(crossplay(["memory", "miser"], games=30).gap)
    saved = json.loads(sample.read_text())
    saved["results"][0]["gap"]["mean"] += 0.01
    (tmp_path / "r.json").write_text(json.dumps(saved))
    with pytest.raises(ValueError, match="'gap' does not agree with field 'results'"):
        load_results(tmp_path / "r.json")
