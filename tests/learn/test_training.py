import shutil
import signal
import subprocess
import sys
import time

import gymnasium as gym
import numpy as np
import pytest
import torch

from gofish_env import Policy, Rules, evaluate, load_policy
from gofish_env.learn import ppo
from gofish_env.learn.pool import Pool
from gofish_env.learn.run import Run
from gofish_env.learn.settings import Settings
from gofish_env.policies.single_move import turn_in
from tests.support import SAMPLES, played


@pytest.fixture
def small_rollouts(monkeypatch):
    monkeypatch.setattr(ppo, "GAMES", 8)
    monkeypatch.setattr(ppo, "MINIBATCHES", 2)
    monkeypatch.setattr("gofish_env.learn.run.CURVE_GAMES", 20)


def chances(path):
    policy = load_policy(path)
    return policy.probabilities(turn_in(played(Rules(), asks=9), policy, 0))


def test_train_learns_saves_everything_and_prints_the_table(gofish, tmp_path):
    code, out, _ = gofish("train --steps 70000 --players 3 --rules pairs --games 30 --out run")
    run = tmp_path / "run"
    assert code == 0 and "95% interval" in out and "discreet" in out and "65,536 steps" in out
    files = {"settings.json", "checkpoint.pt", "curve.csv", "curve.png", "model.zip", "policy.npz"}
    assert files < {path.name for path in run.iterdir()} and list(run.glob("tensorboard/events*"))
    assert evaluate(run, "random", games=1500).interval[0] > 0.4
    assert "in use" in gofish("train --out run")[2]
    assert "cannot resume with 1" in gofish("train --out run --resume --seed 1")[2]


def test_a_seed_repeats_a_run_and_both_saved_files_play_alike(small_rollouts, tmp_path):
    for name, seed in ("a", 1), ("b", 1), ("c", 2):
        Run(tmp_path / name, Settings(Rules(), ("self", "greedy"), "recent", 768, seed)).train(max)
    a, b, c = (chances(tmp_path / name) for name in "abc")
    assert (a == b).all() and (a != c).any()
    np.testing.assert_allclose(chances(tmp_path / "a" / "model.zip"), a, atol=1e-6)


def test_ctrl_c_keeps_the_last_update_with_its_optimizer_and_pool(small_rollouts, tmp_path):
    def interrupt(steps, total):
        if steps == 768:
            raise KeyboardInterrupt

    settings = Settings(Rules(), ("self",), "tracked", 1280, 0)
    first = Run(tmp_path, settings)
    with pytest.raises(KeyboardInterrupt):
        first.train(interrupt)
    second, steps = Run(tmp_path, Settings.load(tmp_path)), []
    before, after = (run.trainer.model.policy for run in (first, second))
    torch.testing.assert_close(after.state_dict(), before.state_dict())
    torch.testing.assert_close(*(p.optimizer.state_dict()["state"] for p in (before, after)))
    assert len(second.pool.snapshots) == len(first.pool.snapshots) > 1
    second.train(lambda done, total: steps.append(done))
    assert sorted(set(steps)) == [768, 1024, 1280]
    assert [point.steps for point in second.curve] == list(range(0, 1281, 256))


def test_a_killed_run_resumes(gofish, small_rollouts, tmp_path):
    code = """
from gofish_env.cli.main import main
from gofish_env.learn import ppo, run
ppo.GAMES, run.CHECKPOINT_SECONDS = 8, 0
main("train --opponents self,memory --steps 2560 --out run".split())
"""
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) as process:
        while not (tmp_path / "run" / "curve.png").exists():
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal.SIGKILL)
    assert not (tmp_path / "run" / "policy.npz").exists()
    code, out, _ = gofish("train --resume --out run --games 2")
    assert code == 0 and "against self, memory" in out and "2,560 steps" in out


def test_the_stored_sample_run_still_resumes_and_its_model_still_loads(tmp_path):
    folder = shutil.copytree(SAMPLES / "run-v1", tmp_path / "run")
    stored = chances(folder / "model.zip")
    run = Run(folder, Settings.load(folder))
    assert run.trainer.model.num_timesteps == 64
    run.train(max)
    np.testing.assert_allclose(chances(folder), stored, atol=1e-6)


def test_a_damaged_checkpoint_is_reported_and_left_alone(gofish, tmp_path):
    shutil.copytree(SAMPLES / "run-v1", tmp_path / "run")
    (tmp_path / "run" / "checkpoint.pt").write_text("torn")
    assert "it is damaged" in gofish("train --resume --out run")[2]
    assert (tmp_path / "run" / "checkpoint.pt").read_text() == "torn"


def test_a_seat_keeps_one_member_of_the_pool_for_a_whole_game():
    class Extreme(Policy):
        def __init__(self, pick):
            self.pick, self.turns = pick, 0

        def act(self, turns):
            self.turns += len(turns)
            return [self.pick(np.flatnonzero(mask)) for mask in turns.action_mask]

    members, met = [Extreme(min), Extreme(max)], []
    env = gym.make("GoFish-v0", opponents=Pool(members))
    for seed in range(20):
        for member in members:
            member.turns = 0
        (_, info), over = env.reset(seed=seed), False
        while not over:
            _, _, over, _, info = env.step(info["action_mask"].argmax())
        met.append([member.turns > 0 for member in members])
    assert {tuple(each) for each in met} == {(True, False), (False, True)}


def test_exploit_trains_a_response_and_calls_it_a_lower_bound(gofish, tmp_path):
    code, out, _ = gofish("exploit random --players 4 --steps 50000 --games 400 --save best.npz")
    assert code == 0 and "lower bound" in out and "best response" in out
    assert evaluate(tmp_path / "best.npz", "random", games=1000).interval[0] > 0.3
