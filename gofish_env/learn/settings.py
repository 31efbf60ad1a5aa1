"""`settings.json`, which holds a run's config."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import msgspec

from gofish_env.core.formats import Format, reading
from gofish_env.go_fish.rules import Rules
from gofish_env.learn.config import PAST, SELF, Config, TableConfig
from gofish_env.version import __version__

FILE_NAME = "settings.json"
FORMAT: Format[dict[str, Any]] = Format("run", 2, dict)


def save_settings(folder: Path, config: Config) -> None:
    FORMAT.write(folder / FILE_NAME, {"package_version": __version__, **asdict(config)})


def load_settings(folder: Path) -> Config:
    path = folder / FILE_NAME
    if not path.is_file():
        raise ValueError(f"there is no run to resume in {folder}: it has no {FILE_NAME}")
    with reading(path, "run settings"):
        saved = FORMAT.read(path)
        if saved["version"] == 1:
            return msgspec.convert(saved, _Version1).as_config()
        return msgspec.convert(saved, Config)


def as_in_version_1(opponents: Mapping[str, float]) -> dict[str, float]:
    """There, "self" meant the latest snapshot and an older one, with a share each."""
    fixed = {name: weight for name, weight in opponents.items() if name != SELF}
    return fixed | ({PAST: 2.0} if SELF in opponents else {})


@dataclass
class _Version1:
    rules: Rules
    opponents: tuple[str, ...]
    observation: str
    steps: int
    seed: int

    def as_config(self) -> Config:
        """All else was fixed."""
        return Config(
            tables=(TableConfig(self.rules),),
            opponents=as_in_version_1(Counter(self.opponents)),
            steps=self.steps,
            seed=self.seed,
            observation=self.observation,
            width=32,
            depth=1,
            reward={"win": 0.5, "books": 0.1},
            optimizer="adam",
            learning_rate=4e-3,
            entropy=0.11,
            final_entropy=0.0,
            gae_lambda=0.5,
            num_games=512,
            horizon=32,
            minibatches=16,
            epochs=1,
        )
