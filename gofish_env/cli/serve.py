"""`gofish serve`."""

import logging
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
        str | None, Option(metavar="ADDRESS", help="Listen on this.", show_default="127.0.0.1")
    ] = None,
    public_url: Annotated[
        str | None, Option(metavar="URL", help="The address of a reverse proxy in front of this.")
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
        Path | None, Option(metavar="FOLDER", help="Only write each finished game's record here.")
    ] = None,
    force: options.Force = False,
) -> None:
    """Play in the browser, with each hand on its owner's own device."""
    require_extra("web", "gofish serve", "limits", "segno", "starlette", "uvicorn", "websockets")
    from gofish_env.play.opponents import offered_opponents
    from gofish_env.text.words import counted
    from gofish_env.web.address import EVERY_INTERFACE, LOOPBACK, proxy_address
    from gofish_env.web.export import export_records
    from gofish_env.web.server import prepared

    data = data or Path(get_app_dir("gofish"))
    if export:
        print(f"Exported {counted(export_records(data, export, force), 'record')} to {export}.")
        return
    if lan and host is not None:
        raise ValueError("give --lan or --host, not both")
    whole_number("--port", port, 0, 65535)
    proxy = None if public_url is None else proxy_address(public_url)
    logging.basicConfig(format="%(asctime)s %(message)s")
    host = EVERY_INTERFACE if lan else host or LOOPBACK
    opponents = offered_opponents(policy or [], observation)
    with suppress(KeyboardInterrupt), prepared(data, host, port, opponents, proxy=proxy) as server:
        print(f"Go Fish is at {(proxy or server.address).url}")
        if proxy:
            print(f"The proxy must pass requests and WebSockets on to {server.address.url}")
        elif server.address.is_shared:
            print("Share that address. Anyone who can reach it can open a table.")
        else:
            print("Only this computer can reach it. To play from phones, add --lan.")
        print(f"Games are kept in {data}. Press Ctrl-C to stop.", flush=True)
        server.run()
