import os

import pytest
from hypothesis import HealthCheck, settings

# With a test process on each core, torch's own threads would only wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ["MINARI_DATASETS_PATH"] = "minari"  # in a test's scratch folder, not the home folder

pytest.register_assert_rewrite("tests.support")  # so that a changed golden game shows its diff

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def gofish(capsys, monkeypatch, tmp_path):
    """Run the command in a scratch folder: gofish("eval memory", typed="...") -> code, out, err."""
    import io
    import shlex

    from gofish_env.cli.main import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("COLUMNS", raising=False)

    def run(line, typed=""):
        typed = typed if isinstance(typed, bytes) else typed.encode()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed), encoding="utf-8"))
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(line))
        return stop.value.code, *capsys.readouterr()

    return run
