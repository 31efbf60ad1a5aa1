"""Writing one of our policies as a package, with this library's own source inside."""

from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec

from gofish_env.policies.bots import NamedBot
from gofish_env.policies.loading import load_policy
from gofish_env.policies.package import LONGEST_TIMEOUT_MS, MANIFEST, Manifest, Python
from gofish_env.storage.archives import files_in
from gofish_env.storage.files import replacing, user_path
from gofish_env.storage.run_folder import RunFolder

_LIBRARY = Path(__file__).parents[1]


def write_package(policy: str, path: Path, argmax: bool, force: bool) -> None:
    """`policy` is a bot's name, a run's folder, or a .npz or .onnx file."""
    files = {file.relative_to(_LIBRARY.parent).as_posix(): file for file in files_in(_LIBRARY)}
    network = RunFolder(user_path(policy)).find_policy() or user_path(policy)
    if isinstance(load_policy(policy), NamedBot):
        inside = load_policy(policy, rules="club").name
    elif network.suffix.lower() in (".npz", ".onnx"):
        files[inside := f"policy{network.suffix.lower()}"] = network
    else:
        raise ValueError(
            f"only a bot's name, a run, or a .npz or .onnx file can be packaged, not {policy}; for "
            f"other code, zip it with a {MANIFEST} that runs python3 -m gofish_env bot {policy}"
        )
    manifest = Manifest(
        format="fishlab-bot/1",
        name=path.stem[:40],
        run=["python3", "-m", "gofish_env", "bot", inside, *(["--argmax"] if argmax else [])],
        timeout_ms=LONGEST_TIMEOUT_MS,  # The first `hello` on a machine compiles the engine.
        python=Python(venv=True, requirements="requirements.txt"),
    )
    with replacing(path, force) as file, ZipFile(file, "w", ZIP_DEFLATED) as archive:
        archive.writestr(MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
        archive.writestr("requirements.txt", _requirements(needs_onnx=inside.endswith(".onnx")))
        archive.writestr("LICENSE", distribution("gofish-env").read_text("licenses/LICENSE") or "")
        for name, source in files.items():
            archive.writestr(name, source.read_bytes())


def _requirements(needs_onnx: bool) -> str:
    listed = distribution("gofish-env").requires or []
    if needs_onnx:
        listed = [each.removesuffix('; extra == "onnx"') for each in listed]
    return "".join(f"{each}\n" for each in listed if "extra ==" not in each)
