"""A contest rates healthy entries as a tournament does, whatever the others do."""

import json
import pickle
import shutil
import subprocess
import sys
import time
from textwrap import dedent

import numpy as np
import psutil
import pytest

from gofish_env import Rules, load_record, tournament
from gofish_env.arena.result_files import from_json
from gofish_env.contest.process import Process
from gofish_env.engine.game import forfeiter
from gofish_env.engine.streams import SPREAD, scattered_seeds
from gofish_env.policies.turns import games_seen, unpacked
from tests.support import SAMPLES

HEAD = "import os, sys, time\nimport numpy as np\n"
STATEFUL = """
import gofish_env
class agent(gofish_env.Policy):
    encoding, memory_size, reads_history = "sorted", 1, True
    def act(self, turns):
        turns.memory += 1
        {}
        lengths = np.array([[len(history)] for history in turns.histories])
        weights = 1 + (turns.memory + lengths + np.arange(turns.rules.num_actions)) % 3
        return turns.sample(weights * turns.action_mask)
"""


def function(first="pass", choice="np.flatnonzero(mask)[0]"):
    return f"def agent(observation, mask):\n    {first}\n    return {choice}\n"


def once(fault):
    """It fails on the third move of its first process."""
    mark = "os.path.exists('.failed') or open('.failed', 'w').close()"
    third = f"moves.append(0)\n    if len(moves) == 3 and not ({mark}): {fault}"
    return "moves = []\n" + function(third)


def agent_in(source):
    exec(HEAD + source, names := {"__name__": "entry"})
    return names["agent"]


@pytest.fixture
def enter(tmp_path):
    def write(**sources):
        for name, source in sources.items():
            (tmp_path / "class" / name).mkdir(parents=True, exist_ok=True)
            (tmp_path / "class" / name / "agent.py").write_text(HEAD + dedent(source))

    return write


@pytest.fixture
def contest(gofish):
    def run(flags=""):
        code, out, err = gofish(f"contest class --games 10 --json - --workers 2 {flags}")
        assert code == 0, err
        saved = json.loads(out)
        standings = {each["name"]: each for each in saved["standings"]}
        return standings, saved["tournament"] and from_json(saved["tournament"])

    return run


@pytest.fixture
def requests(monkeypatch):
    """All that is sent to any entry: (its process, the request)."""
    sent, ask = [], Process.ask
    monkeypatch.setattr(Process, "ask", lambda *given: sent.append(given[:2]) or ask(*given))
    return sent


def report(tmp_path, name):
    return (tmp_path / "runs/contest-class/reports" / name / "report.txt").read_text()


@pytest.mark.filterwarnings("ignore:cy was trained on")
def test_healthy_entries_get_a_tournaments_results_beside_broken_ones(enter, contest, tmp_path):
    healthy = {"ada": function(), "bo": STATEFUL.format("pass")}
    enter(**healthy, typo="def agent(:", cheat=function(choice="mask.argmin()"))
    shutil.copy(SAMPLES / "policy-v1.npz", tmp_path / "class/cy.npz")
    standings, played = contest("--seed 7 --max-forfeits 2")
    agents = {name: agent_in(source) for name, source in healthy.items()}
    expected = tournament(agents | {"cy": tmp_path / "class/cy.npz"}, 2, games=10, seed=7)
    assert played == expected
    assert [standings[name]["forfeits"] for name in ("ada", "typo", "cheat")] == [
        {},
        {"start-up": 1},
        {"illegal move": 2},
    ]
    assert [name for name, each in standings.items() if each["withdrawn"]] == ["cheat", "typo"]
    assert "SyntaxError" in report(tmp_path, "typo") and "masked out" in report(tmp_path, "cheat")
    game, names = load_record(tmp_path / "runs/contest-class/reports/cheat/lost-game.json")
    assert names[forfeiter(game)] == "cheat"


FAULTS = {
    "raises": ("print('thinking'); 1 / 0", "crash", "thinking\nTraceback"),
    "aborts": ("os.abort()", "crash", "Aborted"),
    "exits": ("sys.exit()", "exit", "SystemExit"),
    "loops": ("any(False for _ in iter(int, 1))", "timeout", "for _ in iter(int, 1)"),
    "nonsense": ("return 'ace'", "illegal move", "not 'ace'"),
    "hoards": ("kept = b'x' * 2**28; time.sleep(9)", "memory", "over 200 MB"),
}


@pytest.mark.parametrize(
    "names",
    [
        ["raises", "exits", "loops"],
        pytest.param(["aborts", "nonsense", "hoards"], marks=pytest.mark.slow),
    ],
)
def test_a_failure_forfeits_one_game_and_the_entry_plays_on(names, enter, contest, tmp_path):
    enter(**{name: once(FAULTS[name][0]) for name in names})
    standings, played = contest(f"--memory-mb 200 --move-seconds {0.5 if 'loops' in names else 9}")
    for name in names:
        _, cause, words = FAULTS[name]
        assert standings[name]["forfeits"] == {cause: 1} and standings[name]["rating"]
        assert words in report(tmp_path, name)
    assert [each.forfeits for each in played.standings] == [1, 1, 1]


def test_entries_import_neighbours_of_one_name_and_a_late_one_plays_only_its_own_pairings(
    enter, contest, requests, tmp_path
):
    def add(name, imports, place):
        enter(**{name: f"{imports}\nprint(helper.PLACE)\n" + function(choice="helper.pick(mask)")})
        text = f"PLACE = {place}\npick = lambda mask: mask.nonzero()[0][PLACE]"
        (tmp_path / "class" / name / "helper.py").write_text(text)

    add("low", "import helper", 0)
    add("high", "from . import helper", -1)
    _, before = contest()
    assert "Printed\n0\n" in report(tmp_path, "low") and "Printed\n-1\n" in report(tmp_path, "high")
    requests.clear()
    assert contest()[1] == before and not requests
    files = {file: file.stat().st_ino for file in tmp_path.glob("runs/*/pairings-*/*.json")}
    enter(late=function(choice="np.random.choice(np.flatnonzero(mask))"))
    _, after = contest()
    assert all(each in after.results for each in before.results) and len(after.results) == 6
    assert len(files) == 2 and files == {file: file.stat().st_ino for file in files}
    add("high", "import helper", 0)
    assert not any(each in before.results for each in contest()[1].results)


def test_a_deal_that_was_shown_is_never_scored_again(enter, contest, tmp_path):
    seeds, decks = [], []
    for attempt in range(2):
        enter(ada=function(), bo=function(f"'attempt {attempt}'"))
        seeds += {each.seed for each in contest("--seed 7")[1].results}
        shown = tmp_path.glob("runs/*/reports/*/lost-game.json")
        decks.append({tuple(json.loads(file.read_text())["deck"]) for file in shown})
    assert seeds[0] == 7 and len(set(seeds)) == len(seeds) == 2
    assert all(decks) and not decks[0] & decks[1]


def test_a_process_is_sent_nothing_that_leads_to_the_deal(enter, contest, requests):
    enter(ada=STATEFUL.format("pass"), bo=function("assert len(sys.argv) == 1"))
    seed = 2**62 + 12345
    standings, _ = contest(f"--seed {seed}")
    assert standings["bo"]["forfeits"] == {}
    sent = pickle.dumps([request for _, request in requests])
    deals = scattered_seeds(seed, 0, 5)
    secrets = [np.uint64(seed), *deals, *(deals * SPREAD)]
    assert not [each for each in secrets if each.tobytes() in sent or str(each).encode() in sent]
    batches = [unpacked(Rules(), *request[1:]) for _, request in requests if len(request) > 5]
    games = np.concatenate([games_seen(turns).games for turns in batches])
    rows, others = np.arange(len(games)), 1 - games["public"]["current"]
    assert games["hands"].any() and not games["hands"][rows, others].any()
    assert not games["deal_rng"].any() and not games["policy_rng"][rows, others].any()


def test_partners_have_a_process_each(enter, contest, requests):
    sources = {"low": function(), "high": function(choice="np.flatnonzero(mask)[-1]")}
    enter(**sources)
    rules = "literature,num_players=4,max_asks=20"
    _, played = contest(f"--rules {rules} --seed 1")
    agents = {name: agent_in(sources[name]) for name in sorted(sources)}
    assert played == tournament(agents, games=10, seed=1, rules=rules)
    assert len({process for process, _ in requests}) == 4


@pytest.mark.slow
def test_an_onnx_entry_keeps_its_memory_as_in_a_tournament(enter, contest, tmp_path):
    enter(ada=function())
    (run := tmp_path / "class" / "bo").mkdir()
    shutil.copy(SAMPLES / "policy-v1.onnx", run / "policy.onnx")
    expected = tournament({"ada": agent_in(function()), "bo": run}, 3, games=15, seed=2)
    assert contest("--players 3 --games 15 --seed 2")[1] == expected


def test_a_released_contests_pairings_are_not_played_again(contest, requests, tmp_path):
    shutil.copytree(SAMPLES / "contest-v1", tmp_path, dirs_exist_ok=True)
    saved = json.loads((tmp_path / "standings.json").read_text())
    standings, played = contest("--out .")
    assert played.results == from_json(saved["tournament"]).results and not requests
    assert [each["forfeits"] for each in saved["standings"]] == [{}, {"illegal move": 10}]
    assert standings["rash"]["forfeits"] == {"illegal move": 10}


@pytest.mark.skipif(sys.platform == "win32", reason="it forks")
def test_an_entrys_own_processes_end_with_it(enter, gofish, tmp_path):
    forks = "if not (pid := os.fork()): time.sleep(60)\nopen('pid', 'w').write(str(pid))\n"
    enter(parent=forks + function("os._exit(3)"))
    assert "Forfeits: exit: 1" in gofish("contest --check class/parent")[1]
    pid = int((tmp_path / "class/parent/pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie"


def test_a_check_says_whether_an_entry_works(enter, gofish):
    enter(good=function(), bad=function("raise KeyError('queen')"), hung=function("time.sleep(60)"))
    code, out, _ = gofish("contest --check class/good/agent.py")
    assert code == 0 and "It works. good against random" in out
    code, out, _ = gofish("contest --check class/bad")
    assert code == 1 and "KeyError: 'queen'" in out
    code, out, _ = gofish("contest --check class/hung --start-seconds 0.1")
    assert code == 1 and "It took over 0.1 s to start" in out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "give a FOLDER"),
        ("nowhere", "there is no nowhere"),
        ("class", "two or more entries"),
        ("--check class", "is no entry"),
        ("class --move-seconds 0", "--move-seconds must be"),
    ],
)
def test_a_mistake_is_named(line, message, enter, gofish):
    enter(alone=function())
    code, _, err = gofish(f"contest {line}")
    assert code == 1 and message in err


@pytest.mark.slow
def test_a_batched_policy_forfeits_only_the_game_at_fault_and_is_timed_by_the_move(enter, contest):
    unlucky = "(turns.first & (turns.random() < 0.04)).sum()"
    slow = STATEFUL.format("time.sleep(0.15 * turns.first.sum())")
    enter(faulty=STATEFUL.format(f"assert not {unlucky}"), slow=slow)
    standings, played = contest("--seed 3 --move-seconds 0.5")
    counting = agent_in(STATEFUL.format(f"agent.unlucky += {unlucky}"))
    counting.unlucky = 0
    tournament([counting, "random"], games=10, seed=3)
    assert standings["faulty"]["forfeits"] == {
        "crash": counting.unlucky / 2
    }  # Each game comes twice.
    assert sum(each.forfeits for each in played.results) == counting.unlucky
    assert standings["slow"]["forfeits"] == {}


@pytest.mark.slow
@pytest.mark.parametrize("how", ["terminate", "kill"])
def test_a_stopped_contest_leaves_no_process_and_resumes(how, enter, contest, tmp_path):
    waits = "if os.path.exists('../../wait'): open('../../waiting', 'w'); time.sleep(60)"
    enter(a=function(), b=function(choice="np.flatnonzero(mask)[-1]"), c=function(waits))
    (tmp_path / "wait").touch()
    command = [sys.executable, "-m", "gofish_env", "contest", "class", "--games=10", "--workers=1"]
    with psutil.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as running:
        while not (tmp_path / "waiting").exists() and running.poll() is None:
            time.sleep(0.1)
        children = running.children()
        getattr(running, how)()
    time.sleep(1)
    assert children and not [c for c in children if c.is_running() and c.status() != "zombie"]
    (tmp_path / "wait").unlink()
    standings, played = contest()
    assert len(played.results) == 6 and not any(each["forfeits"] for each in standings.values())
