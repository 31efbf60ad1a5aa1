"""Release 0.1.0, from this repository's history, as a peer to measure against."""

import os
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from figures import ROOT

COMMIT = "ecd8f4d"


@contextmanager
def first_release() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        archive, code = Path(folder, "release.zip"), Path(folder, "release")
        subprocess.run(["git", "archive", "--output", archive, COMMIT], cwd=ROOT, check=True)
        with zipfile.ZipFile(archive) as files:
            files.extractall(code)
        yield code


def environment(code: Path) -> dict[str, str]:
    """For a process that imports the package from this folder, and uses one core."""
    return os.environ | {"PYTHONPATH": str(code), "OMP_NUM_THREADS": "1"}
