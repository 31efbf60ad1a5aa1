"""What a training run was asked to do. Reading it needs no torch."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from gofish_env.checks import MAX_SEED, one_of, whole_number
from gofish_env.files import read_json, reading, stamped, write_json
from gofish_env.game.observation import ENCODINGS
from gofish_env.game.rules import Rules, rules_from_json
from gofish_env.version import __version__

FORMAT_VERSION = 1
FILE_NAME = "settings.json"
SELF = "self"
FEWEST_STEPS, MOST_STEPS = 64, 10**12


@dataclass(frozen=True)
class Settings:
    rules: Rules
    opponents: tuple[str, ...]
    observation: str
    steps: int
    seed: int

    def __post_init__(self) -> None:
        one_of("observation", self.observation, ENCODINGS)
        whole_number("steps", self.steps, FEWEST_STEPS, MOST_STEPS)
        whole_number("seed", self.seed, 0, MAX_SEED)
        if not self.opponents or not all(isinstance(name, str) for name in self.opponents):
            raise ValueError("opponents must be one or more names")

    def save(self, folder: Path) -> None:
        fields = {"package_version": __version__, **asdict(self)}
        write_json(folder / FILE_NAME, stamped("run", FORMAT_VERSION, fields))

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / FILE_NAME
        if not path.is_file():
            raise ValueError(f"there is no run to resume in {folder}: it has no {FILE_NAME}")
        with reading(path, "run settings"):
            saved = read_json(path, "run", FORMAT_VERSION)
            if not isinstance(saved["opponents"], list):
                raise ValueError("field 'opponents' must be a list")
            rules, opponents = rules_from_json(saved["rules"]), tuple(saved["opponents"])
            return cls(rules, opponents, saved["observation"], saved["steps"], saved["seed"])
