"""`gofish serve`: starting, refusing to start, and exporting. Nothing here leaves loopback."""

import socket
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from unittest.mock import MagicMock

import pytest

from gofish_env import load_record
from gofish_env.web import address, server
from gofish_env.web.address import Address, address_to_share
from tests.support import ROOT
from tests.web.support import check_command_serves, play, running
from tests.web.test_playing import SHORT

SERVE = "serve --data tables --port 0"


def complaint(gofish, line):
    code, out, err = gofish(line)
    assert (code, out, err.count("\n")) == (1, "", 1)
    return err


@pytest.fixture
def network(monkeypatch):
    """A pretend system, whose address on the network is 192.0.2.7."""
    fake = MagicMock()
    probe = fake.socket.return_value.__enter__.return_value
    probe.getsockname.return_value = "192.0.2.7", 50_000
    listener = fake.create_server.return_value.__enter__.return_value
    listener.getsockname.side_effect = lambda: fake.create_server.call_args.args[0]
    monkeypatch.setattr(address, "socket", fake)
    monkeypatch.setattr(server.Server, "run", lambda self: None)
    return fake


@pytest.mark.slow
def test_the_command_serves_a_game(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    check_command_serves([sys.executable, "-m", "gofish_env"], tmp_path)


@pytest.mark.parametrize(
    ("flags", "listened_on", "printed"),
    [
        ("", "127.0.0.1", "http://127.0.0.1:8000\nOnly this computer"),
        ("--lan", "0.0.0.0", "http://192.0.2.7:8000\nShare that address"),
        ("--host 192.0.2.9", "192.0.2.9", "http://192.0.2.9:8000\nShare that address"),
        ("--public-url https://fish.example/", "127.0.0.1", "https://fish.example\nThe proxy"),
        ("--host ::1", "::1", "http://[::1]:8000\nOnly this computer"),
    ],
)
def test_it_listens_on_loopback_unless_told(gofish, network, flags, listened_on, printed):
    code, out, _ = gofish(f"serve --data tables {flags}")
    assert code == 0 and printed in out
    assert network.create_server.call_args.args == ((listened_on, 8000),)


def test_a_listed_function_is_given_the_observation_that_was_named(gofish, monkeypatch):
    monkeypatch.setattr(server, "prepared", prepared := MagicMock())
    assert gofish(f"{SERVE} --policy mine=operator:add --observation sorted")[0] == 0
    assert prepared.call_args.args[3]["go_fish"]["mine"].policy.encoding == "sorted"


def test_finding_the_lan_address_sends_nothing(network):
    assert address_to_share("0.0.0.0", ("0.0.0.0", 80)) == Address("http://192.0.2.7:80", True)
    probe = network.socket.return_value.__enter__.return_value
    network.socket.assert_called_once_with(network.AF_INET, network.SOCK_DGRAM)
    assert [call[0] for call in probe.method_calls] == ["connect", "getsockname"]
    probe.connect.side_effect = OSError("Network is unreachable")
    with pytest.raises(ValueError, match="give it with --host"):
        address_to_share("0.0.0.0", ("0.0.0.0", 80))


def test_a_busy_port_is_one_line(gofish):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        line = f"serve --data tables --port {taken.getsockname()[1]}"
        assert "is in use; choose another with --port" in complaint(gofish, line)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--data file/tables", "is not a writable folder"),
        ("--port 70000", "0 to 65,535"),
        ("--lan --host 127.0.0.1", "not both"),
        ("--public-url fish.example", "a scheme and a host with no path"),
        ("--policy memory", "NAME=SPEC"),
        ("--policy champion=random", "already an opponent"),
        ("--policy champion-v0=random", "already an opponent"),
        ("--policy Belief=random", "already an opponent"),
        ("--proxy-from 172.17.0.2", "needs --public-url"),
        ("--public-url http://fish.example --proxy-from nginx", "--proxy-from takes numbers"),
        ("--study missing.toml", "missing.toml"),
        ("--policy mine=missing.npz", "no policy file"),
        ("--export records", "no server has kept its games"),
    ],
)
def test_a_mistake_is_one_line(gofish, flags, cause):
    Path("file").touch()
    assert cause in complaint(gofish, f"{SERVE} {flags}")


def test_a_folder_has_one_server(gofish, tmp_path):
    with running(tmp_path / "tables"):
        assert "another server is using tables" in complaint(gofish, SERVE)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("PRAGMA user_version = 4", "needs a newer gofish_env"),
        ("PRAGMA application_id = 7", "another program's database"),
        (None, "file is not a database"),
    ],
)
def test_a_database_that_cannot_be_read_is_left_alone(gofish, tmp_path, change, cause):
    with server.database.opened(tmp_path):
        file = tmp_path / "tables.sqlite3"
    if change:
        with closing(sqlite3.connect(file)) as database:
            database.execute(change)
    else:
        file.write_text("a shopping list" * 100)
    before = file.read_bytes()
    assert cause in complaint(gofish, "serve --port 0 --data .")
    assert file.read_bytes() == before


def test_export_writes_each_finished_game_and_overwrites_nothing(gofish, tmp_path):
    line = "serve --data tables --export records"
    with running(tmp_path / "tables") as site:
        winners = [play(site.table("Ann", "memory", **SHORT))[0].game["winners"] for _ in range(2)]
        site.table("Ann", "Raj")
        assert gofish(line) == gofish(line) == (0, "Exported 2 records to records.\n", "")
    files = list(Path("records").iterdir())
    assert sorted(list(load_record(file).game.winners) for file in files) == sorted(winners)
    files[0].write_text("my notes")
    files[1].unlink()
    assert "so it was kept" in complaint(gofish, line) and files[0].read_text() == "my notes"
    assert files[1].exists()
