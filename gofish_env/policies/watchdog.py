"""Runs one outside program, and ends every process of it when the program or the host ends.

This is a process of its own, so that it can still do so after the host has been killed. It is
started by its path and imports nothing of the package, which keeps it small and quick.
"""

import ctypes
import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress

import psutil

CRASHED = 86  # the exit code for a program that failed, or was ended by a signal
_PR_SET_CHILD_SUBREAPER = 36
_CHECK_SECONDS = 0.2


def main(host_id: int, command: list[str], folder: str | None, variables: dict[str, str]) -> int:
    host, family = psutil.Process(host_id), set[psutil.Process]()
    if sys.platform == "linux":  # A process that loses its parent becomes our child.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        if folder is not None:
            os.chdir(folder)
        program = subprocess.Popen(command, env=os.environ | variables, start_new_session=True)
    except (OSError, ValueError) as error:
        print(f"Cannot run {command[0]}: {error}", file=sys.stderr)
        return CRASHED
    while program.poll() is None and is_alive(host):
        if sys.platform != "linux":  # Nothing leads to an orphan there, so it must be seen first.
            family.update(descendants(os.getpid()))
        with suppress(subprocess.TimeoutExpired):
            program.wait(_CHECK_SECONDS)
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(program.pid, signal.SIGKILL)
    for _ in range(10):  # One may start another before it is killed.
        if living := list(filter(is_alive, family.union(descendants(os.getpid())))):
            kill(living)
            psutil.wait_procs(living, 1)
        else:
            break
    code = program.wait()
    return code if 0 <= code < 256 else CRASHED


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def descendants(process_id: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return psutil.Process(process_id).children(recursive=True)
    return []


def kill(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


if __name__ == "__main__":
    sys.exit(main(**json.loads(sys.argv[1])))
