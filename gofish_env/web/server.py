"""Starting the server: its folder, its port, and uvicorn."""

import gc
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from socket import socket
from typing import NamedTuple

import uvicorn
from filelock import FileLock, Timeout

from gofish_env.core.checks import seed_or_entropy
from gofish_env.core.files import check_writable
from gofish_env.go_fish.game import Game
from gofish_env.go_fish.rules import Rules
from gofish_env.go_fish.scene import Scene
from gofish_env.go_fish.text.hint import hint_for
from gofish_env.play.opponents import LADDER, Opponent
from gofish_env.play.table import Table
from gofish_env.web import database
from gofish_env.web.address import Address, address_to_share, listen
from gofish_env.web.app import make_app
from gofish_env.web.hall import Hall
from gofish_env.web.limits import Limits
from gofish_env.web.live_table import Services
from gofish_env.web.policy_threads import PolicyThreads

_LIMITS = Limits()
_from_entropy = partial(seed_or_entropy, None)


class Server(NamedTuple):
    address: Address
    hall: Hall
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
    opponents: Mapping[str, Opponent],
    limits: Limits = _LIMITS,
    fresh_seed: Callable[[], int] = _from_entropy,
) -> Iterator[Server]:
    """A server that has its port and its database, and is ready to run."""
    with listen(host, port) as listener:
        address = address_to_share(host, listener.getsockname()[:2])
        with _claimed(folder), database.opened(folder) as tables:
            _compile(opponents)
            hall = Hall(Services(tables, PolicyThreads(opponents, limits), limits, fresh_seed))
            config = uvicorn.Config(
                make_app(hall, address),
                ws="websockets-sansio",
                ws_max_size=limits.message_bytes,
                ws_per_message_deflate=False,
                lifespan="off",
                proxy_headers=False,
                log_config=None,  # Its own would close every log handler that the process has.
                log_level="warning",
                timeout_graceful_shutdown=2,
            )
            yield Server(address, hall, uvicorn.Server(config), listener)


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


def _compile(opponents: Mapping[str, Opponent]) -> None:
    """Play each bot, and a small game to its end, so that no table waits for the compiler."""
    for name in LADDER:
        Table(Game(seed=0), [opponents[name].policy] * 2, seed=0).move()
    game = Game(Rules(num_ranks=3, hand_size=3), seed=0)
    while not game.over:
        game.ask(*hint_for(game)[:2])
    Scene.of(game, None)
