"""One run on several processes, which talk over loopback."""

import os
import socket
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
import torch

from gofish_env import evaluate, load_policy
from gofish_env.learn import sweep, train
from gofish_env.learn.curve import CurvePoint, pooled_point
from tests.learn.test_runs import curve_of, logged
from tests.support import ROOT

LOOPBACK = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "PYTHONPATH": str(ROOT)}
FLAGS = "--opponents random --players 4 --num-games 64 --width 8 --curve-games 8 --games 2"

# Each process checks one gradient against the mean of all, and then trains a whole run twice.
SCRIPT = """
import atexit, psutil, time, torch
from gofish_env.learn import train
from gofish_env.learn.distributed import Processes
from gofish_env.learn.ppo import Trainer
from gofish_env.learn.settings import resolve_config
from tests.learn.test_own_methods import Heads, belief_loss
from tests.learn.test_modules import TINY, Normalised

def running():
    return {thread.id for thread in psutil.Process().threads()}

def watched_group(**options):
    before = running()
    group = new_group(**options)
    its_threads.update(running() - before)
    return group

@atexit.register
def report():
    deadline = time.monotonic() + 20  # The kernel lists a thread for a moment after it is joined.
    while its_threads & running() and time.monotonic() < deadline:
        time.sleep(0.01)
    print("its threads have ended:", bool(its_threads) and not its_threads & running())

its_threads, new_group = set(), torch.distributed.new_group
torch.distributed.new_group = watched_group
processes = Processes.join()
trainer = Trainer(*resolve_config(None, {"num_games": 16, "minibatches": 1}), processes=processes)
own, steps, gradient = [], [], trainer.learner.gradient
trainer.learner.gradient = lambda minibatch: own.append(gradient(minibatch)) or own[-1]
trainer.optimizer.step = lambda mean, rate: steps.append(mean)
trainer.update()
first, second = processes.gather(own[0])
assert trainer.done == 256 and not torch.equal(first.flat, second.flat)
torch.testing.assert_close(steps[0], (first.flat + second.flat) / (first.moves + second.moves))

class Net(Heads, Normalised):
    pass

import gofish_env.learn.modules
gofish_env.learn.modules.ModulePolicy.exported = lambda policy: b""
method = {"network": Net, "loss": belief_loss}
settings = TINY | method | {"opponents": ["self", "past"], "curve_games": 2}
whole = train(**settings).module.state_dict()
train(out="run", callback=lambda update: update.steps == 256 and update.stop(), **settings)
resumed = train(out="run", resume=True, **method).module.state_dict()
for each in processes.gather(resumed):
    torch.testing.assert_close(each, whole, rtol=0, atol=0)
try:
    train(seed=processes.rank, **TINY)
except ValueError as error:
    print(error)
"""


def launcher(folder, port, words):
    command = f"-m torch.distributed.run --master-addr 127.0.0.1 --master-port {port} {words}"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen([sys.executable, *command.split()], cwd=folder, env=LOOPBACK, **pipes)


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.mark.slow
def test_two_machines_average_their_gradients_and_resume_exactly(tmp_path, port):
    (tmp_path / "script.py").write_text(SCRIPT)
    machines = [launcher(tmp_path, port, f"--nnodes 2 --node-rank {n} script.py") for n in (0, 1)]
    for machine in machines:
        printed = machine.communicate(timeout=600)[0]
        assert machine.returncode == 0 and "must be given the same settings" in printed, printed
        assert "its threads have ended: True" in printed  # One that outlives Python aborts it.
    assert logged(tmp_path / "run", "loss/belief") == [128, 256, 384, 512]


@pytest.mark.slow
def test_a_run_that_loses_a_process_goes_on_with_another_number_and_learns(tmp_path, port):
    words = f"--nproc-per-node 2 -m gofish_env train --out run --steps 1e9 {FLAGS}"
    with launcher(tmp_path, port, words) as torchrun:
        while not (tmp_path / "run" / "checkpoint.pt").exists():
            assert torchrun.poll() is None, torchrun.stdout.read()
            time.sleep(0.1)
        workers = psutil.Process(torchrun.pid).children()
        next(each for each in workers if each.environ().get("RANK") == "1").kill()
        printed = torchrun.communicate(timeout=120)[0]
    assert torchrun.returncode and printed.count("Training in run") == 1
    saved = torch.load(tmp_path / "run" / "checkpoint.pt")
    assert len(saved["processes"]) == 2
    steps = saved["steps"] + 20 * 1024
    train(out=tmp_path / "run", resume=True, steps=steps, quiet=True)
    assert curve_of(tmp_path / "run")[-1].steps == steps
    assert logged(tmp_path / "run", "train/entropy") == list(range(1024, steps + 1, 1024))
    assert evaluate(load_policy(tmp_path / "run"), "random", games=1000).interval[0] > 0.4


def test_a_sweep_is_refused_under_torchrun(monkeypatch):
    monkeypatch.setenv("RANK", "0")
    monkeypatch.setenv("WORLD_SIZE", "2")
    with pytest.raises(ValueError, match="give --workers"):
        sweep(seeds=[0, 1])


def test_a_point_of_the_curve_from_four_processes_has_half_the_error_of_each():
    parts = [CurvePoint(64, share, share - 0.1, share + 0.1) for share in (0.4, 0.5, 0.5, 0.6)]
    np.testing.assert_allclose(pooled_point(parts)[:4], [64, 0.5, 0.45, 0.55])
