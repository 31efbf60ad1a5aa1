"""`gofish bot`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gofish_env.cli import options


def bot(
    policy: Annotated[str, Argument(help=options.POLICY_HELP)],
    package: Annotated[
        Path | None, Option(metavar="FILE.zip", help="Write a package that does this elsewhere.")
    ] = None,
    argmax: options.Argmax = False,
    observation: options.Observation = "tracked",
    force: options.Force = False,
) -> None:
    """Play Literature for another program: FishLab's protocol, on standard input and output."""
    from gofish_env.engine.rules import resolve_rules
    from gofish_env.fishlab.bot import Bot
    from gofish_env.fishlab.export import write_package
    from gofish_env.policies.fitting import checked_for
    from gofish_env.policies.loading import load_policy
    from gofish_env.storage.files import check_writable

    if package and package.suffix.lower() != ".zip":
        raise ValueError(f"a package is a .zip file, not {package}")
    check_writable([package], force)
    replies = sys.stdout
    with redirect_stdout(sys.stderr):  # What a policy prints is no reply.
        loaded = load_policy(policy, argmax=argmax, observation=observation)
        checked = checked_for(loaded, resolve_rules("club"))
        if package:
            write_package(policy, package, argmax, force)
            print(f"Wrote {package}.", file=replies)
            return
        server = Bot(checked)
        for line in sys.stdin.buffer:
            if line.strip():
                print(server.reply_to(line), file=replies, flush=True)
