"""What a training run was asked to do. Reading it needs no torch."""

from dataclasses import asdict, dataclass
from pathlib import Path

from gofish_env.checks import MAX_SEED, one_of, whole_number
from gofish_env.formats import Format, reading
from gofish_env.game.rules import Rules
from gofish_env.nets.features import INPUTS
from gofish_env.version import __version__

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
        one_of("observation", self.observation, INPUTS)
        whole_number("steps", self.steps, FEWEST_STEPS, MOST_STEPS)
        whole_number("seed", self.seed, 0, MAX_SEED)
        if not self.opponents or not all(isinstance(name, str) for name in self.opponents):
            raise ValueError("opponents must be one or more names")

    def save(self, folder: Path) -> None:
        fields = {"package_version": __version__, **asdict(self)}
        FORMAT.write(folder / FILE_NAME, fields)

    @staticmethod
    def load(folder: Path) -> "Settings":
        path = folder / FILE_NAME
        if not path.is_file():
            raise ValueError(f"there is no run to resume in {folder}: it has no {FILE_NAME}")
        with reading(path, "run settings"):
            return FORMAT.read(path)


FORMAT = Format("run", 1, Settings)
