"""The disk cache, start-up, and other processes."""

import gc
import multiprocessing
import shutil

import numba
import numpy as np
import pytest
from numba.core.registry import CPUDispatcher
from numba.core.types import BaseTuple

from gofish_env import GameBatch, Rules, evaluate
from gofish_env.go_fish.play import ask
from gofish_env.go_fish.state import GAME
from gofish_env.jit.compiling import kernel
from tests.support import ROOT, python, some_legal

BOT_SCORES = """
import gofish_env
from gofish_env.go_fish.bots.styles import STYLES
score_asks = STYLES["greedy"].score_asks
game = gofish_env.Game(seed=0)
target, rank = gofish_env.choose("greedy", game, seed=0)
print(gofish_env.__file__, game.hands[0, rank] > 0, sum(score_asks.stats.cache_hits.values()))
"""


@pytest.fixture
def install(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(ROOT / "gofish_env", tmp_path / "gofish_env", ignore=ignored)


@pytest.mark.slow
def test_editing_the_rules_cannot_leave_a_cached_bot_on_the_old_ones(install):
    def run():
        home, *found = python("-c", BOT_SCORES, cwd=install.parent).split()
        assert home.startswith(str(install))
        return found

    assert run() == ["True", "0"]
    assert run() == ["True", "1"]
    rules = install / "go_fish" / "play.py"
    rules.write_text(rules.read_text().replace("(hand[rank] > 0)", "(hand[rank] == 0)"))
    assert run() == ["False", "0"]


@pytest.mark.slow
def test_editing_compiled_code_in_a_deeper_folder_reaches_its_callers(install):
    deep = install / "go_fish" / "bots" / "more" / "deep.py"
    deep.parent.mkdir()
    header = "from gofish_env.jit.compiling import compiled, kernel\n"
    (install / "go_fish" / "bots" / "caller.py").write_text(
        f"{header}from gofish_env.go_fish.bots.more.deep import inner\n"
        "@kernel\ndef outer():\n    return inner()\n"
    )
    for answer in "1", "22":
        deep.write_text(f"{header}@compiled\ndef inner():\n    return {answer}\n")
        code = "from gofish_env.go_fish.bots.caller import outer; print(outer())"
        assert python("-c", code, cwd=install.parent).strip() == answer


@pytest.mark.slow
def test_an_install_with_no_writable_folder_runs_uncached(install):
    # Files stand where the cache's folders would go, which stops even root from making them.
    for package in [install, *install.rglob("*/")]:
        (package / "__pycache__").touch()
    blocked = install / "__pycache__" / "home"
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), blocked)
    code = "import gofish_env; print(gofish_env.Game(seed=0).pond_size)"
    assert python("-c", code, cwd=install.parent, **homes) == "38\n"
    assert not list(install.rglob("*.nbc"))


def double(number):
    return 2 * number


def doubled(number):
    """The answer of a kernel that is made afresh, and whether it came from the cache."""
    fresh = kernel(double)
    return fresh(number), bool(fresh.stats.cache_hits)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:-1],
        lambda content: bytes(len(content)),
        lambda content: content[:900] + bytes([content[900] ^ 1]) + content[901:],
    ],
    ids=["empty", "cut", "zeroed", "one bit"],
)
def test_a_damaged_cache_is_compiled_again_and_mended(cache, damage):
    assert doubled(4) == (8, False)
    (file,) = cache.glob("*/*")
    file.write_bytes(damage(file.read_bytes()))
    assert [doubled(4), doubled(4)] == [(8, False), (8, True)]


def test_code_that_was_cached_for_other_arguments_or_older_sources_is_not_run(cache, monkeypatch):
    doubled(4)
    (whole,) = cache.glob("*/*")
    doubled(0.25)
    (fraction,) = set(cache.glob("*/*")) - {whole}
    shutil.copy(whole, fraction)
    assert [doubled(0.25), doubled(4)] == [(0.5, False), (8, True)]
    monkeypatch.setattr("gofish_env.jit.kernel_cache._fingerprint", lambda: "newer")
    assert doubled(4) == (8, False)


def test_a_cache_that_stops_being_writable_means_running_uncached(cache):
    fresh = kernel(double)
    (folder,) = cache.iterdir()
    folder.rmdir()
    folder.touch()
    assert fresh(4) == 8


@pytest.mark.slow
def test_a_full_disk_means_running_uncached_and_leaves_no_file(tmp_path):
    pytest.importorskip("resource")
    code = """
import resource, gofish_env
resource.setrlimit(resource.RLIMIT_FSIZE, (1024, 1024))
print(gofish_env.Game(seed=0).pond_size)
"""
    assert python("-B", "-c", code, NUMBA_CACHE_DIR=tmp_path) == "38\n"
    assert not list(tmp_path.glob("*/*"))


def test_numbas_switch_for_plain_python_is_refused_by_name():
    code = """
from gofish_env.cli.main import main
import sys
sys.stderr = sys.stdout
for command in (["eval", "memory"], ["watch"], ["play"]):
    try:
        main(command)
    except SystemExit as stop:
        assert stop.code == 1
"""
    assert python("-c", code, NUMBA_DISABLE_JIT=1).count("unset NUMBA_DISABLE_JIT") == 3


def test_import_and_help_load_nothing_heavy_and_compile_nothing():
    code = """
import sys, gofish_env
from gofish_env.cli.main import main
for command in ([], ["train"], ["eval"], ["play"]):
    try:
        main([*command, "--help"])
    except SystemExit as stop:
        assert not stop.code
print(sorted({"torch", "matplotlib", "numba", "scipy"} & set(sys.modules)))
"""
    assert python("-c", code).endswith("[]\n")


def threaded_steps():
    batch = GameBatch(Rules(3), 600, seed=0, threads=2)
    step = batch.reset()
    for _ in range(20):
        step = batch.step(some_legal(step.observation, step.action_mask))
    return step.observation, evaluate("memory", games=100).win_share


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
@pytest.mark.slow
def test_every_start_method_works_after_threads_have_run(method):
    expected = threaded_steps()
    with multiprocessing.get_context(method).Pool(1) as pool:
        np.testing.assert_equal(pool.apply_async(threaded_steps).get(timeout=200), expected)


def test_calling_an_inner_function_from_python_is_an_error_and_no_crash():
    with pytest.raises(TypeError, match="only be called from compiled code"):
        ask(None, 0, 0)


def test_a_games_state_is_under_a_kilobyte():
    assert GAME.itemsize <= 1000


def test_no_kernel_takes_a_tuple_which_the_oldest_numba_can_mistake_for_another():
    GameBatch(num_games=1).reset()
    gc.unfreeze()  # A server in an earlier test hides every object from the collector.
    kernels = [each for each in gc.get_objects() if type(each) is CPUDispatcher]
    ours = [each for each in kernels if each.py_func.__module__.startswith("gofish_env")]
    taken = [kind for each in ours for signature in each.signatures for kind in signature]
    assert taken and not any(isinstance(kind, BaseTuple) for kind in taken)
