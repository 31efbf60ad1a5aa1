"""Each limit is enforced, with a refusal that says why."""

import asyncio
import secrets
from contextlib import ExitStack
from functools import partial

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from gofish_env.web.address import proxy_at
from gofish_env.web.live_table import Viewer
from tests.web.support import PATIENCE, ServerProcess, Site, running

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
        '{"type": "move", "turn": 1, "move": [true, 0]}',
        '{"type": "move", "turn": 1, "move": [-1, 99999999999999999999999]}',
        '{"type": "assign", "face": 9, "bot": null}',
        '{"type": "arrange", "setup": {"house_rules": {"max_asks": 100000}}}',
    ],
    ids=lambda message: str(message)[:50],
)
def test_nonsense_is_refused_and_the_game_goes_on(site, message):
    ann, _ = site.table("Ann", "Raj")
    ann.link.send(message)
    assert [answer["type"] for answer in ann.answers()] == ["refused"]
    assert ann.do("move", **ann.some_move()).table["turn"] == 2


def test_large_messages_and_uploads_are_refused(site):
    ann = site.open()
    ann.send("sit", name="A" * 3000)
    with pytest.raises(ConnectionClosed, match="exceeds limit of 2048 bytes"):
        ann.receive()
    assert site.request("/api/tables", {"name": "A" * 3000}, TOKEN)[0] == 413
    assert site.request("/api/review", " " * (256 * 1024 + 1))[0] == 413


def test_guessing_codes_locks_out_an_address_but_not_its_players(tmp_path):
    with running(tmp_path, wrong_codes="2 per hour") as site:
        ann = site.open()
        answers = [site.visit(code).first["text"] for code in ("AAAAA", "EEEEE", ann.code)]
        assert answers[0] == answers[1] == "There is no table with that code."
        assert "Too many wrong codes" in answers[2]
        assert site.visit(ann.code, ann.token).table["you"] == 0


def test_messages_tables_and_requests_have_a_rate(tmp_path):
    rates = {"messages": "2 per hour", "new_tables": "1 per hour", "requests": "3 per hour"}
    with running(tmp_path, **rates) as site:
        ann = site.open().caught_up().caught_up()
        ann.send("ping")
        assert "Too many messages" in ann.receive()["text"]
        assert "many tables" in site.request("/api/tables", {"name": "Ann"}, TOKEN)[1]
        assert site.request("/") == (429, "Too many requests. Try again in 60 minutes.")


@pytest.mark.parametrize(
    ("sources", "sender", "is_believed"),
    [
        ([], "127.0.0.2", True),
        ([], "192.168.1.7", False),
        (["172.17.0.0/16"], "172.17.0.2", True),
        (["172.17.0.0/16"], "192.168.1.7", False),
    ],
)
def test_only_this_machine_or_a_named_proxy_can_say_who_it_speaks_for(
    tmp_path, sources, sender, is_believed
):
    proxy = proxy_at("https://fish.example", sources)
    with running(tmp_path, proxy=proxy, requests="1 per hour") as site:
        # A request has come from the last address in the header, which speaks for the first.
        headers = ({"X-Forwarded-For": f"192.0.2.{person}, {sender}"} for person in (1, 2))
        statuses = [site.request("/", **each)[0] for each in headers]
    assert statuses == [200, 200 if is_believed else 429]


def test_behind_a_proxy_each_person_has_their_own_rate(tmp_path):
    proxy = proxy_at("HTTPS://Fish.Example:443/")
    with running(tmp_path, proxy=proxy, requests="1 per hour") as site:

        def status(client, **headers):
            return site.request("/", **headers, **{"X-Forwarded-For": client})[0]

        assert status("192.0.2.1", Host="fish.example") == 200
        assert status("192.0.2.2", Origin="https://fish.example") == 200  # The proxy set the Host.
        assert status("192.0.2.1", Host="fish.example") == 429
        assert status("192.0.2.3", Host="other.example") == 400


def test_a_seats_key_cannot_be_guessed_at_length(tmp_path):
    with running(tmp_path, claims="2 per hour") as site:
        stranger = site.visit(site.open().code).do("claim", face=0)
        assert "not the key" in stranger.refusal("claim", face=0, key="")
        assert "Too many tries" in stranger.refusal("claim", face=0, key="")


def test_every_rule_can_be_set_but_no_game_is_longer_than_a_review(site):
    (ann,) = site.table("Ann", "memory", "memory", deal=False, house_rules={"pond": False})
    assert "unknown rules option" in ann.refusal("arrange", setup={"house_rules": {"colour": 1}})
    assert "unknown rules" in ann.refusal("arrange", setup={"house_rules": {"num_players": 2}})
    assert not ann.do("arrange", setup={"house_rules": {"max_asks": 2001}}).table["has_pond"]
    assert "up to 2,000 asks" in ann.refusal("deal", turn=0)


@pytest.mark.slow
@pytest.mark.parametrize(("hard_limit", "seated"), [(4096, 300), (256, 128)])
def test_a_low_limit_on_open_files_is_raised_or_kept_to(tmp_path, hard_limit, seated):
    resource = pytest.importorskip("resource")
    limit = partial(resource.setrlimit, resource.RLIMIT_NOFILE, (256, hard_limit))
    with ExitStack() as stack:
        log = stack.enter_context((tmp_path / "log").open("w"))
        server = ServerProcess(tmp_path).start(preexec_fn=limit, stderr=log)
        stack.callback(server.kill)
        site = Site(server.port, stack)
        codes = [site.request("/api/tables", {"name": "Ann"}, TOKEN)[1]["code"] for _ in range(50)]
        for code in (codes * 6)[:seated]:
            assert site.visit(code).table
        if seated < 300:
            assert "server is full" in site.socket(codes[0]).recv(PATIENCE)
        assert site.request("/")[0] == 200
    assert (tmp_path / "log").read_text() == ""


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


def test_a_connection_that_never_greets_is_closed(tmp_path):
    with running(tmp_path, greeting_seconds=0) as site, pytest.raises(ConnectionClosed):
        site.socket("BBBBB").recv(PATIENCE)


def test_a_page_that_stops_reading_is_cut_off_and_costs_no_more_memory():
    viewer = Viewer("device", backlog=2, outbox=asyncio.Queue())
    for number in range(100):
        viewer.send({"n": number})
    waiting = [viewer.outbox.get_nowait() for _ in range(viewer.outbox.qsize())]
    assert waiting == ['{"n":0}', '{"n":1}', None]
