"""Writing a run's folder, in such a way that a kill at any moment is safe."""

import time
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

from gofish_env.learn.checkpoint import write_checkpoint
from gofish_env.learn.curve import plot_folders, write_curve
from gofish_env.learn.folders import set_up, unless_locked
from gofish_env.learn.modules import ModuleLearner
from gofish_env.learn.progress import Watcher
from gofish_env.learn.run import Run
from gofish_env.learn.settings import WEIGHTS_FILE, load_settings, save_settings
from gofish_env.storage.files import replacing, write_text
from gofish_env.storage.run_folder import RunFolder

CHECKPOINT_SECONDS = 10


class RecordedRun:
    """A `Run` that is saved as it trains."""

    def __init__(self, run: Run, folder: Path) -> None:
        self.folder, self.trainer, self._run, self._config = folder, run.trainer, run, run.config
        self._unsaved: dict[str, Any] | None = None  # the state after the last whole update
        self._events: list[Event] = []  # for TensorBoard, since the last checkpoint
        # Each start has a log of its own, since nothing can be read after an event that a kill cut.
        self._log = folder / "tensorboard" / f"events.out.tfevents.{time.time_ns()}"
        self._saved_at, self._points_drawn = time.monotonic(), 0

    def train(self, watcher: Watcher) -> Any:
        """Returns the policy. However it ends, the last whole update is saved."""
        folder, config, trainer = self.folder, self._config, self.trainer
        has_agent = (folder / "policy.npz").exists() or (folder / WEIGHTS_FILE).exists()
        if (
            trainer.done >= trainer.total
            and has_agent
            and not RunFolder(folder).unfinished.exists()
        ):
            if load_settings(folder).steps != config.steps:  # by less than one update
                save_settings(folder, config)
            return trainer.policy(str(folder))
        set_up(folder, config)
        write_text(RunFolder(folder).unfinished, "")
        exports = bool(config.network) and self._try_export(trainer.policy().exported)
        try:
            policy = self._run.train(watcher, self._note)
        finally:
            self._save()
        self._save_agent(policy, exports)
        return policy

    def _save_agent(self, policy: Any, exports: bool) -> None:
        folder, config = self.folder, self._config
        policy.name = str(folder)
        (folder / "results.json").unlink(missing_ok=True)  # They were an earlier agent's.
        if config.network:
            with replacing(folder / WEIGHTS_FILE) as file:
                torch.save(policy.module.state_dict(), file)
            (folder / "policy.onnx").unlink(missing_ok=True)
            if exports:
                self._try_export(policy.save, folder / "policy.onnx")
        else:
            from gofish_env.learn.sb3_policy import save_sb3_model

            policy.save(folder / "policy.npz")
            save_sb3_model(folder / "model.zip", policy, config, self.trainer.done)
        RunFolder(folder).unfinished.unlink()

    def _note(self, figures: Mapping[str, float]) -> None:
        self._unsaved = self._run.state()
        summary = {"value": [{"tag": k, "simple_value": v} for k, v in figures.items()]}
        self._events.append(Event(wall_time=time.time(), step=self.trainer.done, summary=summary))
        if time.monotonic() - self._saved_at > CHECKPOINT_SECONDS:
            self._save()

    def _save(self) -> None:
        """The log and the curve come after the checkpoint, so a resumed run repeats no step."""
        if not (state := self._unsaved):
            return
        if isinstance(learner := self.trainer.learner, ModuleLearner):
            state["probe"] = learner.policy(state["weights"], "probe").probe()
        write_checkpoint(self.folder, state)
        events, self._events, self._unsaved = self._events, [], None
        with unless_locked("TensorBoard's log"):
            self._log.parent.mkdir(exist_ok=True)
            with self._log.open("ab") as file:
                for event in events:
                    RecordWriter(file).write(event.SerializeToString())
        if len(state["curve"]) != self._points_drawn:
            with unless_locked("the curve"):
                write_curve(self.folder, state["curve"])
                plot_folders(self.folder / "curve.png", [self.folder], ["this run"])
            self._points_drawn = len(state["curve"])
        self._saved_at = time.monotonic()

    def _try_export(self, export: Callable[..., object], *arguments: object) -> bool:
        try:
            export(*arguments)
        except ValueError as error:
            warnings.warn(
                f"{self._config.network} cannot be exported to ONNX ({error}), so this run leaves "
                f"its weights in {WEIGHTS_FILE}, and no policy.onnx",
                stacklevel=1,
            )
            return False
        return True
