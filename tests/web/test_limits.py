"""Each limit is enforced, with a refusal that says why."""

import asyncio
import secrets

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from gofish_env.web.limits import Allowance, Rate, Refusal
from gofish_env.web.viewer import Viewer
from tests.web.support import PATIENCE, running

TOKEN = secrets.token_hex(16)


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1", "192.0.2.7:80", "[::1]:8000"])
def test_the_server_goes_by_its_name_or_any_number(site, host):
    assert site.request("/", Host=host, Origin=f"http://{host}")[0] == 200
    assert "default-src 'self'" in site.headers["content-security-policy"]


@pytest.mark.parametrize("host", ["other.example", "127.0.0.1.example", "localhost; x", ""])
def test_another_host_name_is_refused(site, host):
    assert site.request("/", Host=host)[0] == 400


@pytest.mark.parametrize("origin", ["http://other.example", "http://127.0.0.1:1", "null"])
def test_another_sites_page_is_refused(site, origin):
    assert site.request("/api/tables", {"name": "Ann"}, TOKEN, Origin=origin)[0] == 403
    with pytest.raises(InvalidStatus, match="403"):
        site.socket(site.open().code, origin=origin)


def test_a_websocket_under_another_host_name_is_refused(site):
    with pytest.raises(InvalidStatus, match="403"):
        site.socket(site.open().code, host="other.example")


def test_a_guessable_token_is_refused(site):
    assert site.request("/api/mine")[0] == site.request("/api/mine", token="1234")[0] == 401
    assert "32 random" in site.visit(site.open().code, "1234").first["text"]


@pytest.mark.parametrize("name", ["", "<b>Al</b>", "A" * 21, "Al\u202e", "ANN", "you"])
def test_what_is_no_name_of_its_own_is_refused(site, name):
    guest = site.visit(site.open("Ann").code)
    assert "name" in guest.refusal("sit", name=name) and guest.table["you"] is None


@pytest.mark.parametrize(
    "message",
    [
        "",
        "[]",
        b"\xff",
        "[" * 2000,
        '{"type": "cheat"}',
        '{"type": "sit", "name": "\\ud800"}',
        '{"type": "ask", "turn": 1, "target": true, "rank": 0}',
        '{"type": "ask", "turn": 1, "target": -1, "rank": 99999999999999999999999}',
        '{"type": "assign", "face": 9, "bot": null}',
        '{"type": "arrange", "setup": {"house_rules": {"max_asks": 100000}}}',
    ],
    ids=lambda message: str(message)[:50],
)
def test_nonsense_is_refused_and_the_game_goes_on(site, message):
    ann, _ = site.table("Ann", "Raj")
    ann.link.send(message)
    assert [answer["type"] for answer in ann.answers()] == ["refused"]
    assert ann.do("ask", **ann.some_ask()).table["turn"] == 2


def test_large_messages_and_uploads_are_refused(site):
    ann = site.open()
    ann.send("sit", name="A" * 3000)
    with pytest.raises(ConnectionClosed, match="exceeds limit of 2048 bytes"):
        ann.receive()
    refusal = site.request("/api/tables", {"name": "A" * 3000}, TOKEN)
    assert refusal == (413, "That is larger than the limit of 2 KiB.")
    assert site.request("/api/review", " " * (256 * 1024 + 1))[0] == 413


def test_guessing_codes_locks_out_an_address_but_not_its_players(tmp_path):
    with running(tmp_path, wrong_codes=Rate(2, 0)) as site:
        ann = site.open()
        answers = [site.visit(code).first["text"] for code in ("AAAAA", "EEEEE", ann.code)]
        assert answers[0] == answers[1] == "There is no table with that code."
        assert "Too many wrong codes" in answers[2]
        assert site.visit(ann.code, ann.token).table["you"] == 0


def test_messages_tables_and_requests_have_a_rate(tmp_path):
    rates = {"messages": Rate(2, 0), "new_tables": Rate(1, 0), "requests": Rate(3, 0)}
    with running(tmp_path, **rates) as site:
        ann = site.open().caught_up().caught_up()
        ann.send("ping")
        assert "Too many messages" in ann.receive()["text"]
        assert "many tables" in site.request("/api/tables", {"name": "Ann"}, TOKEN)[1]
        assert site.request("/") == (429, "Too many requests. Slow down a little.")


def test_an_allowance_comes_back_with_time_for_each_client(monkeypatch):
    allowance, clock = Allowance(Rate(1, 0.5), "wait"), [100.0]
    monkeypatch.setattr("gofish_env.web.limits.monotonic", lambda: clock[0])
    for client in "ab":
        allowance.spend(client)
    clock[0] += 1
    with pytest.raises(Refusal, match="wait"):
        allowance.spend("a")
    clock[0] += 1
    allowance.spend("a")


def test_crowds_are_turned_away_and_spectators_never_keep_a_player_out(tmp_path):
    with running(tmp_path, tables=1, spectators=1, tabs=2, connections=4) as site:
        ann, raj = site.table("Ann", "Raj")
        assert "its limit" in site.request("/api/tables", {"name": "Kim"}, TOKEN)[1]
        assert site.visit(ann.code).table["you"] is None
        assert "spectators" in site.visit(ann.code).first["text"]
        assert site.visit(ann.code, raj.token).table["you"] == 1
        assert "server is full" in site.socket(ann.code).recv(PATIENCE)
    with running(tmp_path, tabs=1) as site:
        site.visit(ann.code, ann.token)
        assert "your tabs" in site.visit(ann.code, ann.token).first["text"]


def test_an_old_table_makes_room_unless_somebody_is_at_it(tmp_path):
    with running(tmp_path, tables=1, table_days=0) as site:
        old = site.request("/api/tables", {"name": "Ann"}, TOKEN)[1]["code"]
        site.open()
        assert "no table" in site.visit(old).first["text"]
        assert site.request("/api/tables", {"name": "Ann"}, TOKEN)[0] == 503


def test_a_connection_that_never_greets_is_closed(tmp_path):
    with running(tmp_path, greeting_seconds=0) as site, pytest.raises(ConnectionClosed):
        site.socket("BBBBB").recv(PATIENCE)


def test_a_page_that_stops_reading_is_cut_off_and_costs_no_more_memory():
    viewer = Viewer("device", backlog=2, outbox=asyncio.Queue())
    for number in range(100):
        viewer.send({"n": number})
    waiting = [viewer.outbox.get_nowait() for _ in range(viewer.outbox.qsize())]
    assert waiting == ['{"n":0}', '{"n":1}', None]
