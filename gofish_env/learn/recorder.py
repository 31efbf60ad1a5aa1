"""Writing a run's folder, in such a way that a kill at any moment is safe."""

import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import torch

from gofish_env.learn.checkpoint import write_checkpoint
from gofish_env.learn.curve import plot_folders, write_curve
from gofish_env.learn.inputs import copy_inputs
from gofish_env.learn.progress import Watcher
from gofish_env.learn.run import Callback, Run
from gofish_env.nets.runner import SavedNetwork
from gofish_env.storage.files import replacing, write_text
from gofish_env.storage.run_folder import RunFolder

CHECKPOINT_SECONDS = 10


class RecordedRun:
    """A `Run` that is saved as it trains."""

    def __init__(self, run: Run, folder: RunFolder) -> None:
        self.folder, self.trainer, self._run, self._config = folder, run.trainer, run, run.config
        self._unsaved: dict[str, Any] | None = None  # the state after the last whole update
        self._unlogged: list[tuple[str, float, int, float]] = []  # tag, value, step and time
        self._saved_at, self._points_drawn = time.monotonic(), 0
        self._tensorboard: Any = None

    def train(self, watcher: Watcher, callback: Callback | None = None) -> Any:
        """Returns the policy. However it ends, the last state that it was given is saved."""
        folder, config, trainer = self.folder, self._config, self.trainer
        has_agent = folder.npz.exists() or folder.weights.exists()
        if trainer.done >= trainer.total and has_agent and not folder.is_unfinished:
            if folder.read_settings()["steps"] != config.steps:  # by less than one update
                folder.write_settings(asdict(config))
            return trainer.policy(str(folder))
        folder.write_settings(asdict(config))
        copy_inputs(folder, config)
        write_text(folder.unfinished, "")
        untrained = trainer.policy()
        exports = not isinstance(untrained, SavedNetwork) and self._try_export(untrained.exported)
        try:
            policy = self._run.train(watcher, callback, self)
        finally:
            self._save()
            if self._tensorboard:
                with unless_locked("TensorBoard's log"):
                    self._tensorboard.close()
        self._save_agent(policy, exports)
        return policy

    def is_due(self) -> bool:
        return time.monotonic() - self._saved_at > CHECKPOINT_SECONDS

    def note(self, figures: dict[str, float], state: dict[str, Any] | None) -> None:
        step, now = self.trainer.done, time.time()
        self._unlogged += [(tag, value, step, now) for tag, value in figures.items()]
        self._unsaved = state
        if self.is_due():
            self._save()

    def _save(self) -> None:
        """The log and the curve come after the checkpoint, so a resumed run repeats no step."""
        if not (state := self._unsaved):
            return
        probes = self.trainer.probe(state["weights"])
        with ThreadPoolExecutor(1) as thread:  # Ctrl-C waits for it, so the log has no gap.
            thread.submit(self._write, state | {"probes": probes}).result()
        if len(state["curve"]) != self._points_drawn:
            with unless_locked("the curve"):
                write_curve(self.folder, state["curve"])
                plot_folders(self.folder.plot, [self.folder.path], ["this run"])
            self._points_drawn = len(state["curve"])
        self._saved_at = time.monotonic()

    def _write(self, state: dict[str, Any]) -> None:
        write_checkpoint(self.folder, state)
        figures, self._unlogged, self._unsaved = self._unlogged, [], None
        with unless_locked("TensorBoard's log"):
            self._log(figures)

    def _log(self, figures: list[tuple[str, float, int, float]]) -> None:
        from torch.utils.tensorboard import SummaryWriter  # A run that saves nothing needs none.

        self._tensorboard = self._tensorboard or SummaryWriter(self.folder.tensorboard)
        for figure in figures:
            self._tensorboard.add_scalar(*figure)
        self._tensorboard.flush()

    def _save_agent(self, policy: Any, exports: bool) -> None:
        folder = self.folder
        policy.name = str(folder)
        for earlier_agents in folder.results, folder.onnx:
            earlier_agents.unlink(missing_ok=True)
        if self._config.network:
            with replacing(folder.weights) as file:
                torch.save(self.trainer.learner.state(), file)
        if isinstance(policy, SavedNetwork):
            from gofish_env.learn.sb3_policy import save_sb3_model

            policy.save(folder.npz)
            save_sb3_model(folder.sb3_model, policy, self._config, self.trainer.done)
        elif exports:
            self._try_export(policy.save, folder.onnx)
        folder.unfinished.unlink()

    def _try_export(self, export: Callable[..., object], *arguments: object) -> bool:
        try:
            export(*arguments)
        except ValueError as error:
            warnings.warn(
                f"{self._config.network} cannot be exported to ONNX ({error}), so this run leaves "
                f"its weights in {self.folder.weights.name}, and no {self.folder.onnx.name}",
                stacklevel=1,
            )
            return False
        return True


@contextmanager
def unless_locked(what: str) -> Iterator[None]:
    """Windows will not replace a file that is open in a viewer, and a run is worth more."""
    try:
        yield
    except (OSError, ValueError) as error:
        warnings.warn(f"{what} was not updated, and the run goes on: {error}", stacklevel=1)
