"""An outside program is held to its limits, and leaves no process behind."""

import subprocess
import sys
from textwrap import dedent

import psutil
import pytest

from gofish_env.policies.process import Process, ProcessError
from gofish_env.policies.watchdog import is_alive

pytestmark = pytest.mark.slow
forks = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's processes")
STARTS_HELPER = """
helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"], **{})
print(helper.pid)
"""


def python(source):
    return [sys.executable, "-uc", f"import os, subprocess, sys, time\n{dedent(source)}"]


def cause_of_failure(process, request=b"\n", seconds=30):
    with pytest.raises(ProcessError) as failure:
        process.ask(request, seconds)
    return failure.value.cause


def test_a_program_that_never_reads_times_out_on_a_request_of_any_size():
    assert cause_of_failure(Process(python("time.sleep(60)")), b"x" * 2**20, 0.2) == "timeout"


def test_a_program_that_is_not_there_is_named():
    with pytest.raises(ProcessError) as failure:
        Process(["no-such-program"]).ask(b"\n", 30)
    assert failure.value.summary.startswith("Cannot run no-such-program")


@forks
def test_memory_that_children_share_counts_once():
    shares = """
        table = b"x" * 2**26
        for _ in range(4):
            os.fork() or time.sleep(60)
        time.sleep(0.3)
        print("done")
        time.sleep(60)
    """
    assert Process(python(shares), memory_mb=150).ask(b"\n", 30) == b"done\n"


@forks
def test_childrens_own_memory_adds_up_beside_a_zombie():
    hoards = """
        os.fork() or os._exit(0)
        os.fork()
        os.fork()
        own = b"x" * 2**26
        time.sleep(60)
    """
    assert cause_of_failure(Process(python(hoards), memory_mb=150)) == "memory"


@pytest.mark.parametrize("options", [{}, pytest.param({"start_new_session": True}, marks=forks)])
def test_a_helper_ends_with_a_program_that_fails_at_once(options):
    process = Process(python(STARTS_HELPER.format(options) + "os._exit(3)"))
    helper = int(process.ask(b"\n", 30))
    assert cause_of_failure(process) == "exit"
    assert not psutil.pid_exists(helper) or not is_alive(psutil.Process(helper))


def test_a_program_ends_when_it_is_dropped():
    process = Process(python("print(os.getpid()); time.sleep(60)"))
    program = psutil.Process(int(process.ask(b"\n", 30)))
    del process
    assert not psutil.wait_procs([program], 10)[1]


def test_a_busy_program_and_its_helper_end_with_a_killed_host():
    busy = python(STARTS_HELPER.format({}) + "while True: pass")
    host = f"""
        from gofish_env.policies.process import Process
        print((process := Process({busy!r})).ask(b"", 30))
        time.sleep(60)
    """
    with psutil.Popen(python(host), stdout=subprocess.PIPE) as running:
        running.stdout.readline()
        family = running.children(recursive=True)
        running.kill()  # It stays a zombie until this block ends.
        psutil.wait_procs(family, 3)
        assert len(family) >= 3 and not any(map(is_alive, family))
