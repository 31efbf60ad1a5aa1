"""`gofish plot`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gofish_env.checks import one_of, require_extra
from gofish_env.cli import options
from gofish_env.storage.files import check_writable, user_path


def plot(
    folders: Annotated[list[Path], Argument(metavar="DIR...", help="Folders of runs or sweeps.")],
    out: Annotated[Path, Option(metavar="FILE", help="A .png, .svg or .pdf.")] = Path("curves.png"),
    force: options.Force = False,
) -> None:
    """Plot the learning curves of several runs or sweeps together."""
    require_extra("report", "gofish plot", "matplotlib")
    from gofish_env.learn.curve import plot_folders

    one_of("file type", out.suffix.lower(), (".png", ".svg", ".pdf"))
    check_writable([out], force)
    plot_folders(out, list(map(user_path, folders)))
    print(f"Saved {out}.")
