"""What every command checks about the files that it is given, before it starts."""

from collections.abc import Callable, Iterator
from functools import wraps
from pathlib import Path
from typing import Any

from gofish_env.cli import options
from gofish_env.storage.files import check_distinct, user_path
from gofish_env.storage.run_folder import RunFolder

_POLICIES = "policy", "policies", "opponents", "against", "partners", "entrants", "start_from"


def with_checked_paths(command: Callable[..., None]) -> Callable[..., None]:
    """The command, with "~" expanded, and refused if it would use one file for two things."""

    @wraps(command)
    def checked(**arguments: Any) -> None:
        paths = {name: user_path(at) for name, at in arguments.items() if isinstance(at, Path)}
        if flags := [path for path in paths.values() if str(path).startswith("--")]:
            raise ValueError(
                f"a file's name is missing before {flags[0]}; to print, write --json -"
            )
        files = [path for path in paths.values() if path != options.STANDARD_OUTPUT]
        check_distinct(files, _policy_files(arguments))
        command(**arguments | paths)

    return checked


def _policy_files(arguments: dict[str, Any]) -> Iterator[Path]:
    for given in map(arguments.get, _POLICIES):
        for table in options.listed([given] if isinstance(given, str) else given):
            for path in map(user_path, options.split(table, "+")):
                is_file = path.suffix.lower() in (".npz", ".onnx", ".zip")
                yield from [path] if is_file else RunFolder(path).policy_files
