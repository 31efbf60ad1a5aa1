"""A run's folder: stopping, resuming, sharing, and sweeps."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from filelock import FileLock
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from gofish_env import evaluate, load_policy, load_record, load_results
from gofish_env.learn import Config, ppo, sweep, train
from gofish_env.learn.config import with_defaults
from gofish_env.learn.curve import CurvePoint, deals_seed, over_seeds, read_curve
from gofish_env.learn.recorder import RecordedRun
from gofish_env.learn.run import Run
from gofish_env.learn.settings import load_config, resolve_config
from gofish_env.storage.run_folder import RunFolder
from tests.learn.test_training import TINY, probabilities
from tests.support import SAMPLES

FLAGS = "--opponents memory --num-games 8 --horizon 8 --minibatches 2 --width 8 --games 4"
pytestmark = pytest.mark.usefixtures("short_curves")


def edit_settings(folder, change):
    saved = json.loads((folder / "settings.json").read_text())
    change(saved)
    (folder / "settings.json").write_text(json.dumps(saved))


def stopped_at(steps, monkeypatch, /, **settings):
    """Train until Ctrl-C comes, between a rollout and its update."""
    learn = ppo.Trainer.learn

    def stop(trainer, collected):
        if trainer.done == steps:
            raise KeyboardInterrupt
        return learn(trainer, collected)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(ppo.Trainer, "learn", stop)
        train(**settings)


def curve_of(folder):
    return read_curve(RunFolder(folder))


def logged(folder, tag):
    events = EventAccumulator(str(folder / "tensorboard")).Reload().Scalars(tag)
    return sorted(each.step for each in events)


def test_a_resumed_run_equals_the_whole_one_and_needs_nothing_outside_its_folder(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(ppo, "LONGEST_JOURNAL", 32)
    rival = shutil.copy(SAMPLES / "policy-v2.npz", tmp_path / "rival.npz")
    mix = {"opponents": ["self", "past", rival], "curve_opponent": rival, "num_players": [2, 3]}
    settings = TINY | mix | {"steps": 1280, "start_from": rival}
    whole = train(**settings)
    stopped_at(0, monkeypatch, out=tmp_path / "run", **settings)
    rival.write_text("gone")
    for steps in 384, 768:
        stopped_at(steps, monkeypatch, out=tmp_path / "run", resume=True, quiet=True)
    np.testing.assert_equal(train(out=tmp_path / "run", resume=True).weights, whole.weights)
    assert [point.steps for point in curve_of(tmp_path / "run")] == list(range(0, 1281, 128))


def test_ctrl_c_while_the_log_is_written_leaves_no_gap_in_it(tmp_path, monkeypatch):
    log = RecordedRun._log

    def interrupted(run, figures):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        log(run, figures)

    with monkeypatch.context() as patch:
        patch.setattr(RecordedRun, "_log", interrupted)
        stopped_at(256, monkeypatch, out=tmp_path, **TINY)
    assert logged(tmp_path, "train/entropy") == [128, 256]


def test_tensorboard_gets_each_step_once_though_a_checkpoint_was_not_written(tmp_path, monkeypatch):
    def killed(*_):
        raise KeyboardInterrupt

    stopped_at(256, monkeypatch, out=tmp_path, **TINY)
    with monkeypatch.context() as patch:
        patch.setattr("gofish_env.learn.recorder.write_checkpoint", killed)
        stopped_at(512, monkeypatch, out=tmp_path, resume=True)
    train(out=tmp_path, resume=True)
    for name in "approx_kl", "clip_fraction", "entropy", "explained_variance":
        assert logged(tmp_path, f"train/{name}") == list(range(128, 769, 128))


def test_a_full_disk_names_the_file_and_the_way_to_resume(gofish, monkeypatch):
    sync = os.fsync

    def full_for_large_files(file):
        if os.fstat(file).st_size > 5000:
            raise OSError(errno.ENOSPC, "No space left on device")
        sync(file)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full_for_large_files)
        code, _, err = gofish(f"train --out run --steps 128 {FLAGS}")
    assert code == 1 and "checkpoint.pt" in err and "gofish train --resume --out run" in err
    assert gofish("train --resume --out run --games 2")[0] == 0


@pytest.mark.slow
def test_a_live_run_cannot_be_entered_and_a_killed_one_resumes(gofish, tmp_path):
    code = f"""
from gofish_env.cli.main import main
from gofish_env.learn import recorder
recorder.CHECKPOINT_SECONDS = 0
main("train --opponents self --curve-games 2 --steps 1920 --out run {FLAGS}".split())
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
    code, out, err = gofish("train --resume --out run --games 2")
    assert code == 0 and "against self, memory" in err and "1,920 steps" in out


def test_runs_that_start_together_each_get_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ThreadPoolExecutor(8) as threads:
        assert len(set(threads.map(lambda _: RunFolder.make_next().path, range(40)))) == 40
    with (
        RunFolder(tmp_path / "empty").locked(True),
        pytest.raises(ValueError, match="another process"),
    ):
        train(out=tmp_path / "empty", **TINY)


def test_more_steps_extend_a_run_and_fewer_are_refused(gofish, tmp_path):
    gofish(f"train --out run --steps 256 {FLAGS}")
    before = probabilities(tmp_path / "run")
    assert "after 512 steps" in gofish("train --out run --resume --steps 512 --games 2")[1]
    assert (
        load_config(RunFolder(tmp_path / "run")).steps == 512
        and (probabilities(tmp_path / "run") != before).any()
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


def test_an_unknown_key_in_the_settings_is_refused(gofish, tmp_path):
    edit_settings(shutil.copytree(SAMPLES / "run-v2", tmp_path / "run"), lambda s: s.update(step=9))
    assert "unknown setting 'step'" in gofish("train --resume --out run")[2]


def test_edited_settings_do_not_relabel_a_run_of_version_1(gofish, tmp_path):
    run = shutil.copytree(SAMPLES / "run-v1", tmp_path / "run")
    edit_settings(run, lambda saved: saved["rules"].update(book_size=2))
    assert "was trained on standard, 2 players" in gofish("train --resume --out run")[2]


def test_the_stored_run_of_version_1_resumes_with_its_optimizer(gofish, tmp_path):
    folder = shutil.copytree(SAMPLES / "run-v1", tmp_path / "run")
    stored, old = probabilities(folder / "model.zip"), torch.load(folder / "checkpoint.pt")
    with pytest.warns(UserWarning, match="taken to be unedited"):
        trainer = Run(load_config(RunFolder(folder)), {}, RunFolder(folder)).trainer
    assert (trainer.done, len(trainer.opponents.snapshots)) == (64, 2)
    moments = trainer.learner.design.unflatten(trainer.optimizer.state()["exp_avg"])
    np.testing.assert_array_equal(moments["rank.weight"], old["optimizer"]["state"][4]["exp_avg"])
    assert gofish("train --resume --out run --players 2 --games 2")[0] == 0
    np.testing.assert_allclose(probabilities(folder), stored, atol=1e-6)
    assert "after 128 steps" in gofish("train --resume --out run --steps 128 --games 2")[1]


@pytest.mark.parametrize("version", [2, 3])
def test_the_stored_runs_of_later_versions_resume(version, tmp_path):
    folder = shutil.copytree(SAMPLES / f"run-v{version}", tmp_path / "run")
    stored = torch.load(folder / "checkpoint.pt")["weights"]
    policy = train(out=folder, resume=True, quiet=True)
    np.testing.assert_array_equal(
        policy.design.flatten(policy.weights), stored if version == 2 else stored["flat"]
    )
    train(out=folder, resume=True, steps=256, quiet=True)
    assert curve_of(folder)[-1].steps == 256


@pytest.mark.usefixtures("no_export")
def test_a_stored_run_of_a_module_resumes_against_the_champion_that_it_meant(tmp_path):
    folder = shutil.copytree(SAMPLES / "run-v3-gru", tmp_path / "run")
    stored = torch.load(folder / "checkpoint.pt")["weights"]
    torch.testing.assert_close(train(out=folder, resume=True).module.state_dict(), stored)
    train(out=folder, resume=True, steps=192, opponents="champion-v0", quiet=True)
    config = load_config(RunFolder(folder))
    assert (config.opponents, config.curve_opponent) == ({"champion-v0": 1}, "champion-v0")
    with pytest.raises(ValueError, match=r"cannot resume with {'champion-v1'"):
        train(out=folder, resume=True, opponents="champion")


def test_a_stored_run_of_literature_keeps_its_penalty_and_a_new_one_from_it_has_none(tmp_path):
    folder = shutil.copytree(SAMPLES / "run-v3-literature", tmp_path / "run")
    for steps in 192, 256:  # from version 3, and then from what this release wrote
        policy = train(out=folder, resume=True, steps=steps, quiet=True)
        assert policy.design.idle_penalty and policy.training_rules.max_idle_asks is None
    assert load_policy(folder).design.idle_penalty
    new = train(rules="literature", start_from=folder, steps=64, quiet=True)
    assert not new.design.idle_penalty and new.training_rules.max_idle_asks == 2
    with pytest.raises(ValueError, match="a new network has no idle_penalty"):
        train(rules="literature", idle_penalty=True)


def test_the_stored_run_of_version_4_goes_on_with_its_games(tmp_path):
    folder = shutil.copytree(SAMPLES / "run-v4", tmp_path / "run")
    stored = torch.load(folder / "checkpoint.pt")["weights"]
    trainer = Run(load_config(RunFolder(folder)), {}, RunFolder(folder)).trainer
    torch.testing.assert_close(trainer.learner.state(), stored, rtol=0, atol=0)
    assert len(trainer.state()["processes"][0]["games"][0]["journal"]) == 2
    train(out=folder, resume=True, steps=192, quiet=True)
    assert curve_of(folder)[-1].steps == 192


@pytest.mark.parametrize(
    "flags",
    ["--opponents champion", "--curve-opponent champion", "--start-from champion --seeds 0,1"],
)
def test_a_run_with_a_bots_name_never_takes_the_bots_place(flags, gofish, tmp_path):
    (shutil.copytree(SAMPLES / "release-0.2.0", tmp_path / "champion") / "weights.pt").touch()
    assert "both a bot and a run" in gofish(f"train --out run --steps 64 --games 2 {flags}")[2]
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("rival", "copy"), [("adept", ".npz"), ("adept/model", ".zip")])
def test_a_run_of_release_0_2_finds_the_opponent_that_its_name_meant(rival, copy, gofish, tmp_path):
    shutil.copytree(SAMPLES / "release-0.2.0", tmp_path / "adept")  # It was no bot's name then.
    run = shutil.copytree(SAMPLES / "release-0.2.0", tmp_path / "run")
    edit_settings(run, lambda saved: saved.update(opponents={rival: 1.0}))
    saved = torch.load(run / "checkpoint.pt")
    saved["config"]["opponents"] = {rival: 1.0}
    torch.save(saved, run / "checkpoint.pt")
    assert "after 256 steps" in gofish("train --out run --resume --steps 256 --games 2")[1]
    assert [file.suffix for file in (run / "inputs").iterdir()] == [copy]
    assert "give its whole name" in gofish("train --opponents adept/model --seeds 0,1")[2]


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

        config = with_defaults(Config(steps=steps, width=8, opponents="memory"))
        with pytest.raises(KeyboardInterrupt):
            RecordedRun(Run(config, {}, RunFolder(tmp_path)), RunFolder(tmp_path)).train(interrupt)

    stop_at(64)
    with pytest.raises(ValueError, match="is unfinished"):
        probabilities(tmp_path)
    train(out=tmp_path, resume=True, quiet=True)
    with warnings.catch_warnings(action="error"):
        probabilities(tmp_path)
    stop_at(128)
    with pytest.warns(UserWarning, match="from before its run was extended"):
        probabilities(tmp_path)


def test_only_runs_with_the_same_settings_are_seeds_of_a_sweep(gofish, tmp_path):
    gofish(f"train --out s --seeds 0,1 --steps 128 {FLAGS}")
    assert "is a sweep" in gofish("train --opponents s")[2]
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
    def held_open(*_):
        raise PermissionError(13, "Permission denied", name)

    writer = "plot_folders" if name == "curve.png" else "write_curve"
    monkeypatch.setattr(f"gofish_env.learn.recorder.{writer}", held_open)
    with pytest.warns(UserWarning, match=f"the run goes on.*{name}"):
        train(out=tmp_path, **TINY)
    assert (tmp_path / "policy.npz").exists() and not (tmp_path / name).exists()


def test_a_sweep_trains_each_seed_as_alone_and_ends_with_its_table_and_plot(gofish, tmp_path):
    code, out, _ = gofish(f"train --out a --seeds 3,4 --steps 128 {FLAGS}")
    assert code == 0 and "seeds" in out and (tmp_path / "a" / "curve.png").exists()
    assert [len(each.runs) for each in load_results(tmp_path / "a" / "results.json")] == [2] * 8
    gofish(f"train --out alone --seed 4 --steps 128 {FLAGS}")
    np.testing.assert_equal(
        probabilities(tmp_path / "a" / "seed-4"), probabilities(tmp_path / "alone")
    )
    assert gofish("train --out a --resume --steps 192 --seeds 5 --games 4")[0] == 0
    assert [curve_of(run)[-1].steps for run in (tmp_path / "a").glob("seed-*")] == [192] * 3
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
    np.testing.assert_equal(*(probabilities(tmp_path / name / "seed-1") for name in ("one", "two")))


def test_a_sweep_gains_seeds_after_its_start_has_gone(tmp_path):
    start = shutil.copy(SAMPLES / "policy-v2.npz", tmp_path / "start.npz")
    sweep(seeds=range(2), out=tmp_path / "s", start_from=start, games=2, **TINY | {"steps": 128})
    start.unlink()
    done = sweep(seeds=[5], out=tmp_path / "s", resume=True, games=2, quiet=True)
    assert [each.name for each in done.policies] == [
        str(done.folder / f"seed-{n}") for n in (0, 1, 5)
    ]


@pytest.mark.slow
def test_the_workers_of_a_killed_sweep_let_go_of_their_runs(tmp_path):
    command = f"-m gofish_env train --out s --seeds 0,1 --workers 2 --steps 1e9 {FLAGS}".split()
    with subprocess.Popen([sys.executable, *command], cwd=tmp_path) as process:
        while len(list(tmp_path.glob("s/seed-*/.unfinished"))) < 2:
            assert process.poll() is None
            time.sleep(0.1)
        process.kill()
    for run in tmp_path.glob("s/seed-*"):
        with FileLock(run / ".lock", timeout=20) as lock:
            assert lock.is_locked


@pytest.mark.parametrize("spread", [0, 0.03])
@pytest.mark.parametrize(("seeds", "shared"), [(3, False), (5, False), (5, True)])
def test_a_sweeps_band_covers_the_truth_over_seeds_and_deals(seeds, shared, spread):
    random, error, points = np.random.default_rng(0), 0.022, 600  # as from 500 games
    luck = random.normal(0, error, (1 if shared else seeds, points))
    shares = 0.55 + luck + random.normal(0, spread, (seeds, points))
    curves = [
        [CurvePoint(n, x, x - 1.96 * error, x + 1.96 * error) for n, x in enumerate(run)]
        for run in shares
    ]
    assert np.mean([each.low <= 0.55 <= each.high for each in over_seeds(curves)]) > 0.93


def test_each_point_of_each_seed_has_deals_of_its_own():
    assert len({deals_seed(seed, steps) for seed in range(9) for steps in range(9)}) == 81


def test_start_up_is_no_part_of_a_curves_seconds(monkeypatch):
    clock = SimpleNamespace(perf_counter=iter([0, 60, 60, 61, 61, 62]).__next__)
    monkeypatch.setattr("gofish_env.learn.run.time", clock)
    run = Run(*resolve_config(None, {"steps": 192, "num_games": 8, "horizon": 8, "width": 8}))
    monkeypatch.setattr(
        run.trainer, "update", lambda: vars(run.trainer).update(done=run.trainer.done + 64) or {}
    )
    run.train(lambda status: None)
    assert [point.seconds for point in run.curve] == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("eval s/seed-0/weights.pt", "only a module's weights"),
        ("train --start-from s/seed-0/weights.pt", "--network"),
        ("train --start-from s/seed-0/policy.onnx", "give its run's folder"),
        ("eval s", "gofish train --resume --out s\n"),
        ("train --out s", "already holds files"),
        ("report a b --labels X,X", "'X' is given twice"),
    ],
)
def test_a_slip_with_a_runs_files_is_named(line, message, gofish, tmp_path):
    run = shutil.copytree(SAMPLES / "run-v3", tmp_path / "s" / "seed-0")
    for name in "weights.pt", ".unfinished":
        (run / name).touch()
    assert message in gofish(line)[2]


def test_a_whole_run_of_release_0_2_opens_plays_alike_and_goes_on(tmp_path):
    run = shutil.copytree(SAMPLES / "release-0.2.0", tmp_path / "run")
    for policy in run, run / "model.zip":
        assert load_policy(policy).encoding == "summary"
        assert evaluate(policy, "memory", games=20).win_share == 0.3
    assert load_record(run / "record.json").game.books.tolist() == [5, 5, 3]
    train(out=run, resume=True, steps=256, quiet=True)
    assert json.loads((run / "settings.json").read_text())["steps"] == 256
