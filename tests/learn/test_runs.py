"""A run's folder: stopping, resuming, sharing, and sweeps."""

import json
import shutil
import signal
import subprocess
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from gofish_env.learn import Config, train
from gofish_env.learn.curve import CurvePoint, over_seeds, read_curve
from gofish_env.learn.folders import claimed, next_folder
from gofish_env.learn.recorder import Recorder
from gofish_env.learn.run import Run
from gofish_env.learn.settings import load_settings
from tests.learn.test_training import TINY, chances
from tests.support import SAMPLES

FLAGS = "--num-games 8 --horizon 8 --minibatches 2 --width 8 --games 4"
pytestmark = pytest.mark.usefixtures("short_curves")


def edit_settings(folder, change):
    saved = json.loads((folder / "settings.json").read_text())
    change(saved)
    (folder / "settings.json").write_text(json.dumps(saved))


def test_ctrl_c_keeps_the_last_update_with_its_optimizer_and_snapshots(tmp_path):
    def interrupt(status):
        if status.steps == 768:
            raise KeyboardInterrupt

    config = Config(opponents="past", steps=1280, num_games=16, width=8)
    first = Run(config, {})
    with pytest.raises(KeyboardInterrupt):
        first.train(interrupt, Recorder(tmp_path, config))
    second, steps = Run(load_settings(tmp_path), {}, tmp_path), []
    before, after = first.trainer, second.trainer
    torch.testing.assert_close(after.weights, before.weights)
    torch.testing.assert_close(after.optimizer.state(), before.optimizer.state())
    assert len(after.opponents.snapshots) == len(before.opponents.snapshots) > 1
    second.train(lambda status: steps.append(status.steps))
    assert steps == [768, 1024, 1280]
    assert [point.steps for point in second.curve] == list(range(0, 1281, 256))


def test_a_live_run_cannot_be_entered_and_a_killed_one_resumes(gofish, tmp_path):
    code = f"""
from gofish_env.cli.main import main
from gofish_env.learn import recorder, run
recorder.CHECKPOINT_SECONDS, run.CURVE_GAMES = 0, 20
main("train --opponents self,memory --steps 6400 --out run {FLAGS}".split())
"""
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) as process:
        while not (tmp_path / "run" / "curve.png").exists():
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal.SIGSTOP)
        refusal = gofish("train --resume --out run")[2]
        process.send_signal(signal.SIGKILL)
    assert "another process is training in it" in refusal
    assert not (tmp_path / "run" / "policy.npz").exists()
    code, out, _ = gofish("train --resume --out run --games 2")
    assert code == 0 and "against self, memory" in out and "6,400 steps" in out


def test_runs_that_start_together_each_get_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ThreadPoolExecutor(8) as threads:
        assert len(set(threads.map(lambda _: next_folder(), range(40)))) == 40
    with claimed(tmp_path / "empty", new=True), pytest.raises(ValueError, match="another process"):
        train(out=tmp_path / "empty", **TINY)


def test_more_steps_extend_a_run_and_fewer_are_refused(gofish, tmp_path):
    gofish(f"train --out run --steps 256 {FLAGS}")
    before = chances(tmp_path / "run")
    assert "after 512 steps" in gofish("train --out run --resume --steps 512 --games 2")[1]
    assert (
        load_settings(tmp_path / "run").steps == 512 and (chances(tmp_path / "run") != before).any()
    )
    assert "has made 512 steps" in gofish("train --out run --resume --steps 128")[2]


@pytest.mark.parametrize(
    "change",
    [
        lambda saved: saved["tables"][0]["rules"].update(num_players=4),
        lambda saved: saved.update(opponents={"champion": 1}),
        lambda saved: saved.update(seed=7),
    ],
)
def test_edited_settings_do_not_relabel_an_agent(change, gofish, tmp_path):
    run = shutil.copytree(SAMPLES / "run-v2", tmp_path / "run")
    edit_settings(run, change)
    assert "settings.json now says" in gofish("train --resume --out run")[2]
    assert not (run / "policy.npz").exists()


def test_nor_do_they_in_a_run_of_version_1(gofish, tmp_path):
    run = shutil.copytree(SAMPLES / "run-v1", tmp_path / "run")
    edit_settings(run, lambda saved: saved["rules"].update(book_size=2))
    assert "was trained on standard, 2 players" in gofish("train --resume --out run")[2]


def test_the_stored_run_of_version_1_resumes_with_its_optimizer(gofish, tmp_path):
    folder = shutil.copytree(SAMPLES / "run-v1", tmp_path / "run")
    stored, old = chances(folder / "model.zip"), torch.load(folder / "checkpoint.pt")
    with pytest.warns(UserWarning, match="taken to be unedited"):
        trainer = Run(load_settings(folder), {}, folder).trainer
    assert (trainer.done, len(trainer.opponents.snapshots)) == (64, 2)
    moments = trainer.design.unflatten(trainer.optimizer.state()["exp_avg"])
    torch.testing.assert_close(moments["rank.weight"], old["optimizer"]["state"][4]["exp_avg"])
    assert gofish("train --resume --out run --opponents self --players 2 --games 2")[0] == 0
    np.testing.assert_allclose(chances(folder), stored, atol=1e-6)
    assert "after 128 steps" in gofish("train --resume --out run --steps 128 --games 2")[1]


def test_the_stored_run_of_version_2_resumes(tmp_path):
    folder = shutil.copytree(SAMPLES / "run-v2", tmp_path / "run")
    stored = torch.load(folder / "checkpoint.pt")["weights"]
    policy = train(out=folder, resume=True, quiet=True)
    np.testing.assert_equal(policy.design.flatten(policy.weights), stored.numpy())
    train(out=folder, resume=True, steps=256, quiet=True)
    assert read_curve(folder)[-1].steps == 256


def test_an_agent_with_no_checkpoint_is_not_trained_over(gofish, tmp_path):
    gofish(f"train --out run --steps 128 {FLAGS}")
    (tmp_path / "run" / "checkpoint.pt").unlink()
    before = (tmp_path / "run" / "policy.npz").read_bytes()
    assert "--start-from" in gofish("train --out run --resume")[2]
    assert (tmp_path / "run" / "policy.npz").read_bytes() == before


def test_an_unfinished_run_says_so_when_it_is_loaded(tmp_path):
    def stop_at(steps):
        def interrupt(status):
            raise KeyboardInterrupt

        config = Config(steps=steps, width=8)
        with pytest.raises(KeyboardInterrupt):
            Run(config, {}, tmp_path).train(interrupt, Recorder(tmp_path, config))

    stop_at(64)
    with pytest.raises(ValueError, match="is unfinished"):
        chances(tmp_path)
    train(out=tmp_path, resume=True, quiet=True)
    with warnings.catch_warnings(action="error"):
        chances(tmp_path)
    stop_at(128)
    with pytest.warns(UserWarning, match="from before its run was extended"):
        chances(tmp_path)


def test_only_runs_with_the_same_settings_are_seeds_of_a_sweep(gofish, tmp_path):
    gofish(f"train --out s --seeds 0,1 --steps 128 {FLAGS}")
    assert "is a sweep" in gofish("eval s")[2]
    assert "has made 128" in gofish("train --out s --resume --seeds 2 --steps 64")[2]
    assert not (tmp_path / "s" / "seed-2").exists()
    gofish("train --out s/seed-1 --resume --steps 256 --games 2")
    for command in "plot s", "train --out s --resume":
        assert "resume the sweep with --steps" in gofish(command)[2]
    assert gofish("train --out s --resume --steps 256 --games 2")[0] == 0
    gofish(f"train --out s/seed-7 --seed 7 --steps 256 --opponents random {FLAGS}")
    assert "not seeds of one sweep" in gofish("plot s")[2]


def test_a_damaged_checkpoint_is_reported_and_left_alone(gofish, tmp_path):
    shutil.copytree(SAMPLES / "run-v1", tmp_path / "run")
    (tmp_path / "run" / "checkpoint.pt").write_text("torn")
    assert "it is damaged" in gofish("train --resume --out run")[2]
    assert (tmp_path / "run" / "checkpoint.pt").read_text() == "torn"


@pytest.mark.parametrize("name", ["curve.png", "curve.csv"])
def test_a_curve_that_cannot_be_replaced_does_not_end_the_run(name, tmp_path, monkeypatch):
    replace = type(tmp_path).replace

    def held_open(draft, target):
        if target.name == name:
            raise PermissionError(13, "Permission denied")
        return replace(draft, target)

    monkeypatch.setattr(type(tmp_path), "replace", held_open)
    with pytest.warns(UserWarning, match=f"training goes on.*{name}"):
        train(out=tmp_path, **TINY)
    assert (tmp_path / "policy.npz").exists() and not (tmp_path / name).exists()


def test_a_sweep_trains_each_seed_as_alone_and_ends_with_its_table_and_plot(gofish, tmp_path):
    code, out, _ = gofish(f"train --out a --seeds 3,4 --steps 128 {FLAGS}")
    assert code == 0 and "Over training seeds" in out and (tmp_path / "a" / "curve.png").is_file()
    gofish(f"train --out alone --seed 4 --steps 128 {FLAGS}")
    np.testing.assert_equal(chances(tmp_path / "a" / "seed-4"), chances(tmp_path / "alone"))
    assert gofish("train --out a --resume --steps 192 --seeds 5 --games 4")[0] == 0
    assert [read_curve(run)[-1].steps for run in (tmp_path / "a").glob("seed-*")] == [192] * 3
    assert gofish("plot a alone --out both.svg")[0] == 0
    assert "a (3 seeds)" in (tmp_path / "both.svg").read_text()
    assert "already exists" in gofish("plot a --out both.svg")[2]
    gofish(f"train --out crowd --players 3 --steps 64 {FLAGS}")
    assert "different tables" in gofish("plot a crowd")[2]


@pytest.mark.slow
@pytest.mark.parametrize("where", ["", "--ray local"])
def test_workers_change_nothing_in_a_sweep(where, gofish, tmp_path):
    for name, more in ("one", ""), ("two", f"--workers 2 {where}"):
        assert gofish(f"train --out {name} --seeds 0,1 --steps 128 {FLAGS} {more}")[0] == 0
    np.testing.assert_equal(*(chances(tmp_path / name / "seed-1") for name in ("one", "two")))


def test_a_sweeps_band_is_students_interval_over_its_seeds():
    curves = [
        [CurvePoint(0, share, 0, 1), CurvePoint(9 + n, 1, 1, 1)]
        for n, share in enumerate([0.4, 0.5, 0.6])
    ]
    assert over_seeds(curves) == [pytest.approx((0, 0.5, 0.2516, 0.7484), abs=1e-4)]
