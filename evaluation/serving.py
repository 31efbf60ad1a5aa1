"""The load on `gofish serve`: many tables of four people on loopback, each asking once a second.

Meanwhile, bots play Literature at more tables, each with one person who looks on.

python evaluation/serving.py
"""

import asyncio
import gc
import os
import random
import re
import secrets
import subprocess
import sys
import tempfile
from contextlib import closing
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from time import perf_counter
from typing import Any, Self

import msgspec
import numpy as np
from figures import REPORTING_SEED, markdown, median_interval, publish
from websockets.asyncio.client import ClientConnection, connect

from gofish_env.engine.record import parse_record
from gofish_env.literature.bots.registry import STRONGEST
from gofish_env.web import database

TABLES, SECONDS, WINDOWS = 200, 50, 10
BOT_TABLES, BOT_PRESETS, BOT_PACE = 50, ("literature", "club"), "fast"
HEAD_START = 60  # The games of the bots have had up to so many moves when the timing begins.
NAMES = "Ann", "Raj", "Kim", "Lee"
PATIENCE = 20  # seconds, after which an update counts as lost and the run fails


class Player:
    def __init__(self, socket: ClientConnection) -> None:
        self.socket = socket
        self.table: dict[str, Any] = {"turn": -1}

    async def send(self, kind: str, **fields: object) -> None:
        await self.socket.send(msgspec.json.encode({"type": kind} | fields).decode())

    @classmethod
    async def at(cls, port: int, code: str) -> Self:
        return cls(await connect(f"ws://127.0.0.1:{port}/api/tables/{code}", proxy=None))

    async def receive(self) -> float:
        """Take the next update, and return when it came."""
        async with asyncio.timeout(PATIENCE):
            self.table = msgspec.json.decode(await self.socket.recv())
        assert self.table["type"] == "table", self.table
        return perf_counter()


class Party:
    """The four people at one table."""

    def __init__(self, port: int, seed: int) -> None:
        self.port, self.random = port, random.Random(seed)
        self.players: list[Player] = []
        self.asks: list[tuple[int, int]] = []  # all that they have sent
        self.delays: list[list[float]] = []  # [second, player]
        self.pings = 0
        self.finished: list[str] = []  # the ids of their games

    async def sit_down(self) -> None:
        tokens = [secrets.token_hex(16) for _ in NAMES]
        self.code = open_table(self.port, tokens[0], "go_fish")
        for name, token in zip(NAMES, tokens, strict=True):
            self.players.append(player := await Player.at(self.port, self.code))
            await self._do(player, "hello", token=token)
            if len(self.players) == 1:
                await self._do(player, "arrange", setup={"players": len(NAMES)})
            else:
                await self._do(player, "sit", name=name)
        await self._do(self.players[0], "deal", turn=0)

    async def play(self, start: float) -> None:
        """A delay counts from when its ask was due, so a server that falls behind cannot hide."""
        host = self.players[0]
        for second, due in enumerate(start + np.arange(SECONDS)):
            await asyncio.sleep(due - perf_counter())
            (mover,) = (each for each in self.players if each.table["game"]["legal"])
            turn, (target, rank) = (
                host.table["turn"],
                self.random.choice(mover.table["game"]["legal"]),
            )
            arrivals = await self._do(mover, "move", turn=turn, move=[target, rank])
            assert all(each.table["turn"] == turn + 1 for each in self.players)
            self.asks.append((target, rank))
            self.delays.append([arrival - due for arrival in arrivals])
            for each in self.players[second % 2 :: 2]:  # A page pings every two seconds.
                await each.send("ping")
                assert "pong" in str(await each.socket.recv())
                self.pings += 1
            if host.table["record"]:
                self.finished.append(host.table["record"])
                await self._do(host, "deal", turn=turn + 1)

    def saved_asks(self, saved: database.Database) -> list[tuple[int | None, int | None]]:
        state = saved.load(self.code)
        assert state and state.game
        games = [parse_record(saved.game(each)[0], each).game for each in self.finished]
        events = (event for game in [*games, state.game] for event in game.history())
        return [(event.target, event.rank) for event in events if event.kind == "ask"]

    async def _do(self, player: Player, kind: str, **fields: object) -> list[float]:
        await player.send(kind, **fields)
        return [await each.receive() for each in self.players]


class BotTable:
    """Six champions at Literature. One of them stands in for the host, who is sent that hand."""

    def __init__(self, port: int, preset: str) -> None:
        self.port, self.preset = port, preset
        self.moved_at: list[float] = []

    async def begin(self, moves: int) -> None:
        """A move costs more late in a game, so these first ones are played with no pauses."""
        code = open_table(self.port, token := secrets.token_hex(16), "literature")
        self.host = await Player.at(self.port, code)
        await self._do("hello", token=token)
        await self._do("arrange", setup={"preset": self.preset})
        await self._do("allow", options={"pace": "instant"})
        for face in range(6):
            await self._do("assign", face=face, bot=STRONGEST)
        while self.host.table["turn"] <= moves:
            await self._next_update()
        await self.host.send("allow", options={"pace": BOT_PACE})

    async def play_on(self) -> None:
        while True:
            await self._next_update()

    async def _next_update(self) -> None:
        before = self.host.table
        if not before["game"] or before["record"]:
            await self._do("deal", turn=before["turn"])
        else:
            arrival = await self.host.receive()
            assert not self.host.table["trouble"], self.host.table["trouble"]
            self.moved_at += [arrival] * (self.host.table["turn"] - before["turn"])

    async def _do(self, kind: str, **fields: object) -> None:
        await self.host.send(kind, **fields)
        await self.host.receive()


def open_table(port: int, token: str, game: str) -> str:
    # With the WebSockets, these would be too many requests from one address.
    with closing(HTTPConnection("127.0.0.1", port, source_address=("127.0.0.2", 0))) as http:
        body = msgspec.json.encode({"name": NAMES[0], "game": game})
        http.request("POST", "/api/tables", body, {"Authorization": f"Bearer {token}"})
        return str(msgspec.json.decode(http.getresponse().read())["code"])


async def load(port: int) -> tuple[list[Party], int]:
    """The parties once they have played, and how many moves the bots made meanwhile."""
    parties = [Party(port, REPORTING_SEED + number) for number in range(TABLES)]
    for party in parties:
        await party.sit_down()
    bot_tables, playing = [], []
    for number, preset in zip(range(BOT_TABLES), cycle(BOT_PRESETS)):
        bot_tables.append(table := BotTable(port, preset))
        await table.begin(moves=HEAD_START * number // BOT_TABLES)
        playing.append(asyncio.create_task(table.play_on()))
    gc.freeze()  # The clients' own collections are no part of the server's delay.
    start, offsets = perf_counter() + 0.5, np.random.default_rng(REPORTING_SEED).random(TABLES)
    await asyncio.gather(*map(Party.play, parties, start + offsets))
    for task in playing:
        if not task.cancel():
            task.result()  # It has failed.
    moves = sum(start <= at < start + SECONDS for table in bot_tables for at in table.moved_at)
    return parties, moves


def peak_megabytes(pid: int) -> float:
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kibibytes) * 1024 / 1e6


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "gofish_env", "serve", "--port", "0", "--data", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                port = int(server.stdout.readline().rsplit(":")[-1])
                parties, bot_moves = asyncio.run(load(port))
                megabytes, cpu = peak_megabytes(server.pid), cpu_seconds(server.pid)
            finally:
                server.kill()
        with database.opened(Path(folder)) as saved:
            whole = sum(party.saved_asks(saved) == party.asks for party in parties)

    delays = 1000 * np.array([party.delays for party in parties])  # [table, second, player]
    windows = [float(np.percentile(each, 95)) for each in np.split(delays, WINDOWS, axis=1)]
    rows = {
        "Asks played": f"{sum(len(party.asks) for party in parties):,}",
        f"Moves by the bots at {BOT_TABLES} tables of Literature": f"{bot_moves:,}",
        "Pings answered (a page sends one in 2 s)": f"{sum(party.pings for party in parties):,}",
        "Updates delivered": f"{delays.size:,}",
        "Updates within 100 ms": f"{np.mean(delays <= 100):.2%}",
        "Delay in ms: median, 95th and 99th percentile, and longest": ", ".join(
            f"{each:.1f}" for each in np.percentile(delays, [50, 95, 99, 100])
        ),
        "95th percentile in ms, over ten periods": median_interval(windows, "{:.1f}"),
        "The server's peak memory in MB": f"{megabytes:.0f}",
        "The server's CPU seconds, with its start": f"{cpu:.0f}",
        "The machine's load average at the end": f"{os.getloadavg()[0]:.1f}",
        "Tables with every ask in the database after the kill": f"{whole} of {TABLES}",
    }
    publish("results/speed.md", "load", markdown(["Measure", "Result"], rows.items()))


if __name__ == "__main__":
    main()
