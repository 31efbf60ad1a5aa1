"""Each path of `speed.py`, and the cold start, beside release 0.1.0. Run it on a quiet machine.

python evaluation/speed_since_release.py
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from figures import REPORTING_SEED, ROOT, markdown, median_interval, publish
from footprint import FIRST_STEPS, seconds_to_run
from release import environment, first_release
from speed import PATHS, PLAYERS

REPEATS, COLD_REPEATS = 15, 7
# Each version runs its own speed.py, whose loops are the same in both.
SERVE_RATES = """
import speed, sys
for line in sys.stdin:
    path, players, seed = line.split(",")
    print(speed.PATHS[path][0](int(players), int(seed)), flush=True)
"""


@contextmanager
def rates_of(code: Path) -> Iterator[Callable[[str, int, int], float]]:
    with subprocess.Popen(
        [sys.executable, "-c", SERVE_RATES],
        cwd=code / "evaluation",
        env=environment(code),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def rate(path: str, players: int, seed: int) -> float:
            assert process.stdout is not None
            print(path, players, seed, sep=",", file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield rate


def paths(release: Path) -> Iterator[list[str]]:
    seeds = range(REPORTING_SEED, REPORTING_SEED + 10_000 * (REPEATS + 1), 10_000)
    with rates_of(ROOT) as new, rates_of(release) as old:
        for path in PATHS:
            ratios = ([new(path, n, s) / old(path, n, s) for s in seeds] for n in PLAYERS)
            # The first pair warms both up.
            yield [path.split(" v ")[0], *(median_interval(r[1:], "{:.2f}") for r in ratios)]


def cold_seconds(code: Path, program: str) -> float:
    with tempfile.TemporaryDirectory() as cache:
        return seconds_to_run(program, cache, code)


def cold_starts(release: Path) -> Iterator[list[str]]:
    for name, program in FIRST_STEPS.items():
        ratios = [
            cold_seconds(release, program) / cold_seconds(ROOT, program)
            for _ in range(COLD_REPEATS)
        ]
        yield [name, median_interval(ratios, "{:.2f}")]


if __name__ == "__main__":
    with first_release() as exported:
        header = ["Path", *(f"{players} players" for players in PLAYERS)]
        publish("speed.md", "since-release", markdown(header, paths(exported)))
        header = ["Cold start of", "Speed"]
        publish("speed.md", "cold-since-release", markdown(header, cold_starts(exported)))
