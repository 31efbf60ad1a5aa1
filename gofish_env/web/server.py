"""Starting the server: its folder, its port, and uvicorn."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from socket import socket
from typing import NamedTuple
from urllib.parse import urlsplit

import uvicorn
from filelock import FileLock, Timeout

from gofish_env.checks import seed_or_entropy
from gofish_env.engine.rules import resolve_rules
from gofish_env.play.browser_game import browser_game
from gofish_env.play.opponents import Opponents
from gofish_env.play.score_pad import points_by_seat
from gofish_env.play.table import Table
from gofish_env.policies.loading import load_policy
from gofish_env.storage.files import check_writable
from gofish_env.web import database
from gofish_env.web.address import Address, Proxy, address_to_share, listen
from gofish_env.web.app import App
from gofish_env.web.guard import HEADERS, Guard
from gofish_env.web.limits import Limits, Rates
from gofish_env.web.services import Services, new_game
from gofish_env.web.study.file import Study

_LIMITS = Limits()
_from_entropy = partial(seed_or_entropy, None)


class Server(NamedTuple):
    address: Address  # its own, to which a reverse proxy passes requests
    app: App
    uvicorn: uvicorn.Server
    listener: socket

    def run(self) -> None:
        gc.freeze()  # A full collection would walk all of Numba's objects while every table waits.
        self.uvicorn.run([self.listener])


@contextmanager
def prepared(
    folder: Path,
    host: str,
    port: int,
    opponents: Opponents,
    limits: Limits = _LIMITS,
    fresh_seed: Callable[[], int] = _from_entropy,
    proxy: Proxy | None = None,
    study: Study | None = None,
) -> Iterator[Server]:
    """A server that has its port and its database, and is ready to run."""
    limits = limits._replace(connections=_room_for(limits.connections))
    with listen(host, port) as listener:
        address = address_to_share(host, listener.getsockname()[:2])
        with _claimed(folder), database.opened(folder) as tables:
            rates = Rates(limits)
            services = Services(tables, opponents, limits, rates, fresh_seed)
            app = App(services, proxy.address if proxy else address, study)
            for game in opponents:
                _compile(game)
            own = [listener.getsockname()[0], str(urlsplit(address.url).hostname)]
            config = uvicorn.Config(
                Guard(app, app.address.url, rates),
                headers=list(HEADERS.items()),
                ws="websockets-sansio",
                ws_max_size=limits.message_bytes,
                ws_per_message_deflate=False,
                ws_ping_interval=limits.silence_seconds / 2,
                ws_ping_timeout=limits.silence_seconds / 2,
                lifespan="off",
                proxy_headers=proxy is not None,  # Then each person has rate limits of their own.
                forwarded_allow_ips=[*proxy.sources, *own] if proxy else [],
                log_config=None,  # Its own would close every log handler that the process has.
                log_level="warning",
                timeout_graceful_shutdown=2,
            )
            yield Server(address, app, uvicorn.Server(config), listener)


def _room_for(connections: int) -> int:
    """Raise the limit on open files, and return how many fit. Half is left for other requests."""
    if sys.platform == "win32":
        return connections
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = 2 * connections if hard == resource.RLIM_INFINITY else min(2 * connections, hard)
    if soft != resource.RLIM_INFINITY and soft < files:
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    return files // 2


@contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    """Two servers on one folder would each play their own version of a game."""
    check_writable([folder / database.FILE_NAME], force=True)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # It holds the decks of games in play.
    try:
        lock = FileLock(folder / "server.lock").acquire(timeout=0)
    except Timeout:
        raise ValueError(f"another server is using {folder}; stop it, or give --data") from None
    with lock:
        yield


@cache
def _compile(game: str) -> None:
    """Play each of its bots, so that no table waits for the compiler."""
    part, rules = browser_game(game), resolve_rules({"game": game})
    for name in part.ladder:
        bots = [load_policy(name, rules=rules)] * rules.num_players
        Table(position := new_game(rules, 0), bots, seed=0).move()
    points_by_seat(position)
    part.compile()
