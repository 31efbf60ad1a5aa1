"""Writing a run's folder, in such a way that a kill at any moment is safe."""

import io
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

from gofish_env.core.files import replacing, write_text
from gofish_env.core.policies.loading import UNFINISHED
from gofish_env.learn.checkpoint import write_checkpoint
from gofish_env.learn.config import Config
from gofish_env.learn.curve import CurvePoint, plot_curves, write_curve
from gofish_env.learn.folders import set_up
from gofish_env.learn.modules import ModulePolicy
from gofish_env.learn.settings import WEIGHTS_FILE, load_settings, save_settings

CHECKPOINT_SECONDS = 10


class Recorder:
    def __init__(self, folder: Path, config: Config) -> None:
        self.folder, self._config = folder, config
        self._latest: tuple[dict[str, Any], bytes] | None = None  # with the events not yet written
        self._saved_at, self._log_size, self._warned = time.monotonic(), 0, False
        self._exports, self._points_drawn = bool(config.network), 0

    def keeps_agent(self) -> bool:
        """For a run with nothing left to train: whether its agent is saved, and so is to stay."""
        saved = any((self.folder / name).exists() for name in ("policy.npz", WEIGHTS_FILE))
        if load_settings(self.folder).steps != self._config.steps:  # by less than one update
            save_settings(self.folder, self._config)
        return saved and not (self.folder / UNFINISHED).exists()

    @contextmanager
    def recording(self, run: Any) -> Iterator[None]:
        """However the block ends, the last state that was noted is saved."""
        self._log_size, self._learner = run.log_size, run.trainer.learner
        set_up(self.folder, self._config)
        write_text(self.folder / UNFINISHED, "")
        if self._exports:
            with self._unless_unexportable():
                run.trainer.policy().exported()
        try:
            yield
        finally:
            self._save()

    def note(self, state: dict[str, Any], figures: Mapping[str, float]) -> None:
        events = io.BytesIO()
        if figures:
            values = [{"tag": name, "simple_value": figure} for name, figure in figures.items()]
            event = Event(wall_time=time.time(), step=state["steps"], summary={"value": values})
            RecordWriter(events).write(event.SerializeToString())
        self._latest = state, (self._latest[1] if self._latest else b"") + events.getvalue()
        if time.monotonic() - self._saved_at > CHECKPOINT_SECONDS:
            self._save()

    def save_agent(self, policy: Any, steps: int) -> None:
        policy.name = str(self.folder)
        (self.folder / "results.json").unlink(missing_ok=True)  # They were an earlier agent's.
        if isinstance(policy, ModulePolicy):
            with replacing(self.folder / WEIGHTS_FILE) as file:
                torch.save(policy.module.state_dict(), file)
            (self.folder / "policy.onnx").unlink(missing_ok=True)
            if self._exports:
                with self._unless_unexportable():
                    policy.save(self.folder / "policy.onnx")
        else:
            from gofish_env.learn.sb3_policy import save_sb3_model

            policy.save(self.folder / "policy.npz")
            save_sb3_model(self.folder / "model.zip", policy, self._config, steps)
        (self.folder / UNFINISHED).unlink(missing_ok=True)

    def _save(self) -> None:
        if self._latest:
            state, events = self._latest
            size = self._log(events)
            if self._config.network:
                state["probe"] = self._learner.policy(state["weights"], "probe").probe()
            write_checkpoint(self.folder, state | {"log_size": size})
            self._latest, self._log_size = None, size
            if len(state["curve"]) != self._points_drawn:
                curve = [CurvePoint(*point) for point in state["curve"]]
                with self._unless_locked():
                    write_curve(self.folder, curve)
                with self._unless_locked():
                    plot_curves(self.folder / "curve.png", {"this run": curve}, self._config)
                self._points_drawn = len(curve)
        self._saved_at = time.monotonic()

    def _log(self, events: bytes) -> int:
        """Cut TensorBoard's file back to the last checkpoint, and add these. Returns its size."""
        path = self.folder / "tensorboard" / "events.out.tfevents.gofish"
        try:
            path.parent.mkdir(exist_ok=True)
            with path.open("ab") as file:
                file.truncate(min(self._log_size, file.tell()))
                file.write(events)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None
        return path.stat().st_size

    @contextmanager
    def _unless_unexportable(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            self._exports = False
            warnings.warn(
                f"{self._config.network} cannot be exported to ONNX ({error}), so this run leaves "
                f"its weights in {WEIGHTS_FILE}, and no policy.onnx",
                stacklevel=1,
            )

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
