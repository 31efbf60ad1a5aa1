"""An entry that fails costs itself a game, and the others nothing."""

import subprocess
import sys
import time

import psutil
import pytest

from gofish_env import evaluate
from gofish_env.policies.watchdog import is_alive
from tests.contest.agents import STATEFUL, agent_in, function, once, report

pytestmark = pytest.mark.slow

FAULTS = {
    "raises": ("print('thinking'); 1 / 0", "crash", "thinking\nTraceback"),
    "aborts": ("os.abort()", "crash", "Aborted"),
    "exits": ("sys.exit()", "exit", "SystemExit"),
    "loops": ("any(False for _ in iter(int, 1))", "timeout", "for _ in iter(int, 1)"),
    "nonsense": ("return 'ace'", "illegal move", "not 'ace'"),
    "hoards": ("kept = b'x' * 2**28; time.sleep(9)", "memory", "over 200 MB"),
}


@pytest.mark.parametrize("names", [["raises", "exits", "loops"], ["aborts", "nonsense", "hoards"]])
def test_a_failure_forfeits_one_game_and_the_entry_plays_on(names, enter, contest, tmp_path):
    enter(**{name: once(FAULTS[name][0]) for name in names})
    standings, played = contest(f"--memory-mb 200 --move-seconds {0.5 if 'loops' in names else 9}")
    for name in names:
        _, cause, words = FAULTS[name]
        assert standings[name]["forfeits"] == {cause: 1} and standings[name]["rating"]
        assert words in report(tmp_path, name)
    assert [each.forfeits for each in played.standings] == [1, 1, 1]


def test_a_check_says_whether_an_entry_works(enter, gofish):
    enter(good=function(), bad=function("raise KeyError('queen')"), hung=function("time.sleep(60)"))
    code, out, _ = gofish("contest --check class/good/agent.py")
    assert code == 0 and "good against random" in out and "It works" in out.splitlines()[-1]
    code, out, _ = gofish("contest --check class/bad")
    assert code == 1 and "KeyError: 'queen'" in out
    code, out, _ = gofish("contest --check class/hung --start-seconds 0.1")
    assert code == 1 and "It took over 0.1 s to start" in out


def test_a_contest_that_can_rate_nobody_fails_and_says_why(enter, gofish):
    enter(novice="agent = 'novice'", ada=function())
    code, out, err = gofish("contest class --games 10 --start-seconds 90")
    assert code == 1 and "nobody is rated" in err and "--rules" in err
    assert "novice is withdrawn: it did not start" in out and "Literature" in out


def test_a_pickle_that_a_script_saved_loads_or_is_explained(enter, gofish, tmp_path):
    brain = "import pickle\nclass Brain: pass\n"
    saves = "if __name__ == '__main__': open('brain', 'wb').write(pickle.dumps(Brain()))\n"
    loads = "import pickle\npickle.loads(open('../own/brain', 'rb').read())\n" + function()
    enter(own=brain + saves + loads, lacking=loads)
    subprocess.run([sys.executable, "agent.py"], cwd=tmp_path / "class/own", check=True)
    assert gofish("contest --check class/own")[0] == 0
    code, out, _ = gofish("contest --check class/lacking")
    assert code == 1 and "looks for its classes in __main__" in out


def test_a_batched_policy_forfeits_only_the_game_at_fault_and_is_timed_by_the_move(enter, contest):
    unlucky = "(turns.first & (turns.random() < 0.3)).sum()"
    slow = STATEFUL.format("time.sleep(0.15 * turns.first.sum())")
    enter(faulty=STATEFUL.format(f"assert not {unlucky}"), slow=slow)
    standings, played = contest("--seed 3 --move-seconds 0.5")
    counting = agent_in(STATEFUL.format(f"agent.unlucky += {unlucky}"))
    counting.unlucky, counting.remembers_games = 0, True
    evaluate(counting, "random", games=10, seed=played.results[0].seed)
    assert standings["faulty"]["forfeits"] == {"crash": counting.unlucky}
    assert [each.own_forfeits for each in played.results] == [counting.unlucky, 0]
    assert [each.forfeits for each in played.results] == [counting.unlucky] * 2
    assert standings["slow"]["forfeits"] == {}


@pytest.mark.parametrize("how", ["terminate", "kill"])
def test_a_stopped_contest_leaves_no_process_and_resumes(how, enter, contest, tmp_path):
    waits = "if os.path.exists('../../wait'): open('../../waiting', 'w'); time.sleep(60)"
    enter(a=function(), b=function(choice="np.flatnonzero(mask)[-1]"), c=function(waits))
    (tmp_path / "wait").touch()
    command = [sys.executable, "-m", "gofish_env", "contest", "class", "--games=10", "--workers=1"]
    with psutil.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as running:
        while not (tmp_path / "waiting").exists() and running.poll() is None:
            time.sleep(0.1)
        children = running.children(recursive=True)
        getattr(running, how)()
    psutil.wait_procs(children, 3)
    assert children and not any(map(is_alive, children))
    (tmp_path / "wait").unlink()
    standings, played = contest()
    assert len(played.results) == 6 and not any(each["forfeits"] for each in standings.values())
