"""`gofish serve`."""

import logging
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option, get_app_dir

from gofish_env.checks import require_extra, whole_number
from gofish_env.cli import options


def serve(
    port: Annotated[int, Option(help="The port to listen on. 0 takes any free one.")] = 8000,
    lan: Annotated[bool, Option("--lan", help="Let other devices on this network join.")] = False,
    host: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="The address to listen on.", show_default="127.0.0.1"),
    ] = None,
    public_url: Annotated[
        str | None, Option(metavar="URL", help="The address of a reverse proxy in front of this.")
    ] = None,
    proxy_from: Annotated[
        list[str] | None,
        Option(metavar="ADDRESS", help="Where that proxy connects from, if not this machine."),
    ] = None,
    study: Annotated[
        Path | None, Option(metavar="FILE", help="Serve only the study in this TOML file.")
    ] = None,
    policy: Annotated[
        list[str] | None,
        Option(metavar="NAME=SPEC", help="Offer a policy as an opponent. May be repeated."),
    ] = None,
    observation: options.Observation = "tracked",
    data: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Keep the tables here.", show_default="your app folder"),
    ] = None,
    export: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Do not serve; save the records or a study's results here."),
    ] = None,
    force: options.Force = False,
) -> None:
    """Play either game in the browser, with each hand on its owner's own device."""
    require_extra("web", "gofish serve", "limits", "segno", "starlette", "uvicorn", "websockets")
    from gofish_env.cli.study_export import export_study
    from gofish_env.play.opponents import offered_opponents
    from gofish_env.text.words import counted
    from gofish_env.web.address import EVERY_INTERFACE, LOOPBACK, proxy_at
    from gofish_env.web.export import export_records
    from gofish_env.web.server import prepared
    from gofish_env.web.study.file import load_study

    data = data or (study.parent / f"{study.stem}-data" if study else Path(get_app_dir("gofish")))
    if export and study:
        export_study(data, export, force)
        return
    if export:
        print(f"Exported {counted(export_records(data, export, force), 'record')} to {export}.")
        return
    if lan and host is not None:
        raise ValueError("give --lan or --host, not both")
    if study and policy:
        raise ValueError("a study's policies are named in its file, so leave out --policy")
    if proxy_from and public_url is None:
        raise ValueError("--proxy-from needs --public-url, the address that people are given")
    whole_number("--port", port, 0, 65535)
    proxy = None if public_url is None else proxy_at(public_url, proxy_from or [])
    logging.basicConfig(format="%(asctime)s %(message)s")
    host = EVERY_INTERFACE if lan else host or LOOPBACK
    if sys.stderr.isatty():
        print("Starting. The first time, that takes about a minute.", file=sys.stderr)
    loaded = load_study(study, observation) if study else None
    opponents = loaded.opponents if loaded else offered_opponents(policy or [], observation)
    with (
        suppress(KeyboardInterrupt),
        prepared(data, host, port, opponents, proxy=proxy, study=loaded) as server,
    ):
        print(f"{'The study' if study else 'Go Fish'} is at {server.app.address.url}")
        if proxy:
            print(f"The proxy must pass requests and WebSockets on to {server.address.url}")
            if server.address.is_shared and not proxy_from:
                print("If it is in a container or on another machine, add --proxy-from ADDRESS.")
        elif server.address.is_shared:
            may = "take part" if study else "open a table"
            print(f"Share that address. Anyone who can reach it can {may}.")
        else:
            print("Only this computer can reach it. To play from phones, add --lan.")
        print(f"Games are kept in {data}. Press Ctrl-C to stop.", flush=True)
        server.run()
