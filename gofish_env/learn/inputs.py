"""The files that a run plays against or starts from. Its folder keeps a copy of each."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from gofish_env.learn.config import PAST, SELF, Config
from gofish_env.policies.bots import bot_named
from gofish_env.storage.files import replacing, user_path
from gofish_env.storage.run_folder import RunFolder

# What a file is used for. Copies are named by these, so they must not change.
_PLAYED, _STARTED_FROM = ("policy.npz", "policy.onnx"), ("policy.npz", "weights.pt")


def policy_names(config: Config) -> list[str]:
    """Every fixed policy that the run plays with or against."""
    mixes = [table.partners or config.partners for table in config.tables]
    mixes += [table.opponents or config.opponents for table in config.tables]
    names = [name for mix in mixes for name in mix if name not in (SELF, PAST)]
    return list(dict.fromkeys([*names, config.curve_opponent]))


def policy_source(name: str, config: Config, run: RunFolder | None) -> Path | str:
    """The run's copy of the file that a name stands for, or else that file, or else the name."""
    return _source(name, _PLAYED, config, [run] if run else [])


def start_source(config: Config, run: RunFolder | None) -> Path | str:
    """The same for `start_from`."""
    return _source(str(config.start_from), _STARTED_FROM, config, [run] if run else [])


def copy_inputs(run: RunFolder, config: Config, *siblings: RunFolder) -> None:
    """Copy the files that the config names, from other runs of its sweep if those have them."""
    wanted = [(name, _PLAYED) for name in policy_names(config)]
    if config.start_from:
        wanted.append((config.start_from, _STARTED_FROM))
    for name, use in wanted:
        source = _source(name, use, config, [run, *siblings])
        if isinstance(source, Path):
            for ending in "_vecnormalize.pkl", source.suffix:
                file = source.with_name(source.stem + ending)
                copy = run.inputs / (_stem(name, use) + ending)
                if file.is_file() and not copy.exists():
                    with replacing(copy) as target:
                        target.write(file.read_bytes())


def _source(name: str, use: tuple[str, str], config: Config, runs: list[RunFolder]) -> Path | str:
    if bot_named(name, config.rules):  # `load_policy` refuses it if a run has it too.
        return name
    files = [copy for run in runs for copy in run.inputs.glob(f"{_stem(name, use)}.*")]
    with suppress(OSError, ValueError):  # It may be no path at all.
        path = user_path(name)
        folder = RunFolder(path)
        places = [path] if path.suffix.lower() in (".npz", ".onnx", ".zip", ".pt") else []
        places += folder.policy_files if use == _PLAYED else (folder.weights, folder.npz)
        if runs:  # Saved settings of version 2 or less may say "agent" for agent.zip.
            places.append(Path(f"{path}.zip"))
        files += filter(Path.is_file, places)
    return files[0] if files else name


def _stem(name: str, use: tuple[str, str]) -> str:
    return sha256(ascii((name, *use)).encode()).hexdigest()[:12]
