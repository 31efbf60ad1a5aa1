"""Writing a run's folder. Every file is replaced whole, so a kill at any moment is safe."""

import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from torch.utils.tensorboard import SummaryWriter

from gofish_env.core.files import write_text
from gofish_env.core.policies.loading import UNFINISHED
from gofish_env.learn.checkpoint import Checkpoint, write_checkpoint
from gofish_env.learn.config import Config
from gofish_env.learn.curve import plot_curves, write_curve
from gofish_env.learn.sb3_export import save_sb3_model
from gofish_env.learn.settings import save_settings
from gofish_env.nets.runner import SavedNetwork

CHECKPOINT_SECONDS = 10


class Recorder:
    """However its `with` block ends, the last checkpoint that it was given is saved."""

    def __init__(self, folder: Path, config: Config) -> None:
        self.folder, self._config = folder, config
        self._latest: Checkpoint | None = None
        self._saved_at, self._warned = time.monotonic(), False

    def __enter__(self) -> Self:
        save_settings(self.folder, self._config)
        write_text(self.folder / UNFINISHED, "")
        self._board = SummaryWriter(str(self.folder / "tensorboard"))
        return self

    def __exit__(self, *error: object) -> None:
        with self._board:
            self._save()

    def note(self, checkpoint: Checkpoint, figures: Mapping[str, float]) -> None:
        self._latest = checkpoint
        for name, figure in figures.items():
            self._board.add_scalar(name, figure, checkpoint.steps)
        if time.monotonic() - self._saved_at > CHECKPOINT_SECONDS:
            self._save()

    def save_agent(self, network: SavedNetwork, steps: int) -> None:
        network.name = str(self.folder / "policy.npz")
        network.save(network.name)
        save_sb3_model(self.folder / "model.zip", network, self._config, steps)
        (self.folder / UNFINISHED).unlink(missing_ok=True)

    def _save(self) -> None:
        if self._latest:
            write_checkpoint(self.folder, self._latest)
            curve, players = self._latest.curve, self._config.tables[0].rules.num_players
            with self._unless_locked():
                write_curve(self.folder, curve)
            with self._unless_locked():
                plot_curves(self.folder / "curve.png", {"this run": curve}, players)
        self._saved_at = time.monotonic()

    @contextmanager
    def _unless_locked(self) -> Iterator[None]:
        """Windows will not replace a file that is open in a viewer, and a run is worth more."""
        try:
            yield
        except (OSError, ValueError) as error:
            if not self._warned:
                message = f"the curve was not updated, and training goes on: {error}"
                warnings.warn(message, stacklevel=1)
            self._warned = True
