"""A real server on a loopback port, and devices that talk to it as pages do."""

import http.client
import itertools
import json
import secrets
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from queue import Queue

from websockets.sync.client import connect

from gofish_env import load_policy
from gofish_env.play.opponents import Opponent, offered_opponents
from gofish_env.web.app import STATIC
from gofish_env.web.limits import Limits
from gofish_env.web.server import prepared
from tests.support import ROOT

PATIENCE = 120  # seconds, after which a test fails where it would otherwise hang
# Tests play faster than people may.
LENIENT = Limits(messages="10000 per second", requests="10000 per second")
ladder = cache(offered_opponents)


@contextmanager
def running(folder, policies=None, proxy=None, study=None, **limits):
    """A server in a thread of this process. Its deals and its bots are seeded."""
    extra = {name: Opponent(name, "", None, load_policy(p)) for name, p in (policies or {}).items()}
    opponents = study.opponents if study else {game: own | extra for game, own in ladder().items()}
    limits, started = LENIENT._replace(**limits), Queue()

    def serve():
        seeds = itertools.count().__next__
        try:
            with prepared(folder, "127.0.0.1", 0, opponents, limits, seeds, proxy, study) as server:
                started.put(server)
                server.run()
        except Exception as error:
            started.put(error)

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    if isinstance(server := started.get(), Exception):
        raise server
    try:
        with ExitStack() as sockets:
            yield Site(server.listener.getsockname()[1], sockets, server.app)
    finally:
        server.uvicorn.should_exit = True
        thread.join(PATIENCE)


class ServerProcess:
    """A seeded server that can be killed, and started again on the same port."""

    def __init__(self, folder, port=0):
        self.folder, self.port = folder, port

    def start(self, *policies, **options):
        command = [sys.executable, "-m", __name__, self.folder, str(self.port), *policies]
        self.process = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, **options)
        self.port = int(self.process.stdout.readline())
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    def kill(self):
        self.process.kill()
        self.process.communicate()


class Relay:
    """Another port that leads to a server's. While it is cut, it drops all that it is sent."""

    def __init__(self):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port, self.is_cut = self.listener.getsockname()[1], False
        self.sockets = [self.listener]

    @contextmanager
    def leading_to(self, port):
        threading.Thread(target=self._accept, args=[port], daemon=True).start()
        try:
            yield self
        finally:
            for each in self.sockets:
                with each, suppress(OSError):
                    each.shutdown(socket.SHUT_RDWR)

    def _accept(self, port):
        with suppress(OSError):
            while True:
                ends = [self.listener.accept()[0], socket.create_connection(("127.0.0.1", port))]
                self.sockets += ends
                for pair in ends, ends[::-1]:
                    threading.Thread(target=self._pass_on, args=pair, daemon=True).start()

    def _pass_on(self, source, sink):
        with suppress(OSError):
            while (chunk := source.recv(2**16)) and not self.is_cut:
                sink.sendall(chunk)
            if not self.is_cut:
                sink.shutdown(socket.SHUT_WR)


class Site:
    def __init__(self, port, sockets, app=None):
        self.port, self.sockets, self.app = port, sockets, app
        self.live = app and app.connections.live
        self.url = f"http://127.0.0.1:{port}"

    def request(self, path, body=None, token=None, **headers):
        """The status, and the body: parsed if it is JSON, and else as text."""
        if token:
            headers["Authorization"] = f"Bearer {token}"
        body = json.dumps(body) if isinstance(body, dict) else body
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request("GET" if body is None else "POST", path, body, headers)
            response = connection.getresponse()
            self.headers, text = response.headers, response.read().decode()
        finally:
            connection.close()
        is_json = response.headers["content-type"] == "application/json"
        return response.status, json.loads(text) if is_json else text

    def socket(self, code, host=None, **options):
        """`host` changes only the Host header. The connection is always to this server."""
        link = socket.create_connection(("127.0.0.1", self.port))
        address = f"ws://{host or '127.0.0.1'}:{self.port}/api/tables/{code}"
        return self.sockets.enter_context(connect(address, sock=link, max_queue=None, **options))

    def visit(self, code, token=None):
        return Device(self.socket(code), code, token or secrets.token_hex(16))

    def open(self, name="Ann", token=None, **more):
        token = token or secrets.token_hex(16)
        status, answer = self.request("/api/tables", {"name": name} | more, token)
        assert status == 200, answer
        return self.visit(answer["code"], token)

    def table(self, *players, deal=True, options=None, game="go_fish", **setup):
        """A device for each person. A name with a capital is a person, and any other is a bot."""
        devices = [host := self.open(players[0], game=game)]
        host.do("arrange", setup={"players": len(players)} | setup)
        host.do("allow", options={"pace": "instant"} | (options or {}))
        for face, player in list(enumerate(players))[1:]:
            if player[0].isupper():
                devices.append(self.visit(host.code).do("sit", name=player))
            else:
                host.do("assign", face=face, bot=player)
        if deal:
            host.do("deal", turn=0)
        return [device.caught_up() for device in devices]


class Device:
    def __init__(self, link, code, token):
        self.link, self.code, self.token = link, code, token
        self.heard, self.table, self.events = [], None, []
        self.send("hello", token=token)
        self.first = self.receive()

    @property
    def game(self):
        return self.table["game"]

    def send(self, kind, **fields):
        self.link.send(json.dumps({"type": kind} | fields))

    def receive(self):
        self.heard.append(text := self.link.recv(PATIENCE))
        message = json.loads(text)
        if message["type"] == "table":
            self.table, game = message, message["game"]
            self.events = self.events[: game["told"]] + game["events"] if game else []
        return message

    def answers(self):
        """All but the table's updates that the server has sent so far."""
        self.send("ping")
        messages = iter(self.receive, {"type": "pong"})
        return [message for message in messages if message["type"] != "table"]

    def caught_up(self):
        assert self.answers() == []
        return self

    def do(self, kind, **fields):
        self.send(kind, **fields)
        return self.caught_up()

    def refusal(self, kind, **fields):
        self.send(kind, **fields)
        (answer,) = self.answers()
        assert answer["type"] == "refused"
        return answer["text"]

    def until(self, condition):
        while not condition(self.table):
            self.receive()
        return self

    def some_move(self):
        """A legal move that varies from turn to turn, so that games come to an end."""
        turn, legal, seat = self.table["turn"], self.game["legal"], self.table["you"]
        move = legal[turn * 7919 % 101 % len(legal)]
        return {"turn": turn, "move": [*move, [seat] * 6] if move[0] == "claim" else move}


def play(devices, asks=10_000, pause=0):
    """Play on, until the game is over or these people have made so many moves."""
    first, seats = devices[0], [each.caught_up().table["you"] for each in devices]

    def waits_for_them(table):
        mover = table["game"]["mover"]
        return mover is None or (mover in seats and not table["seats"][mover].get("bot"))

    for _ in range(asks):
        table = first.caught_up().until(waits_for_them).table
        game, turn = table["game"], table["turn"]
        if game["mover"] is None:
            break
        if (mover := devices[seats.index(game["mover"])].caught_up()).table["turn"] == turn:
            mover.send("move", **mover.some_move())
            mover.answers()
        assert mover.table["turn"] > turn, mover.heard[-2]  # or a bot claimed out of turn first
        time.sleep(pause)  # for a server that has the usual limit on messages
    return [device.caught_up() for device in devices]


def check_command_serves(gofish, folder):
    """The command serves each of the page's files and a whole game, and stops for Ctrl-C."""
    command = [*gofish, "serve", "--port", "0", "--data", "tables", "--policy", "mine=greedy"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, **pipes) as process, ExitStack() as sockets:
        sockets.callback(process.kill)
        address, port = process.stdout.readline().rsplit(":", 1)
        assert address == "Go Fish is at http://127.0.0.1"
        site = Site(int(port), sockets)
        for file in filter(Path.is_file, STATIC.rglob("*")):
            path = f"/static/{file.relative_to(STATIC).as_posix()}"
            assert site.request(path) == (200, file.read_text("utf-8"))
        (ann,) = site.table("Ann", "mine", preset="quick", house_rules={"num_ranks": 5})
        assert play([ann], pause=0.3)[0].game["winners"]
        process.send_signal(signal.SIGINT)
        assert (process.wait(PATIENCE), process.stderr.read()) == (0, "")


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


if __name__ == "__main__":
    folder, port, seeds = Path(sys.argv[1]), int(sys.argv[2]), itertools.count().__next__
    opponents = offered_opponents(sys.argv[3:])
    with prepared(folder, "127.0.0.1", port, opponents, LENIENT, seeds) as server:
        print(server.listener.getsockname()[1], flush=True)
        server.run()
