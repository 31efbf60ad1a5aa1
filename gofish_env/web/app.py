"""The routes: one page, its files, and what it fetches or posts outside its table's WebSocket."""

import asyncio
import io
import logging
import mimetypes
import re
import secrets
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from threading import Event
from typing import Any
from warnings import catch_warnings

import msgspec
import segno
from msgspec.structs import replace
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles

from gofish_env.checks import one_of
from gofish_env.engine.record import parse_record
from gofish_env.errors import PolicyError
from gofish_env.go_fish.rules import PRESETS, Rules
from gofish_env.go_fish.text.how_to_play import explain
from gofish_env.policies.seats import fresh_instance
from gofish_env.web.address import Address
from gofish_env.web.commands import decoded
from gofish_env.web.connection import Connections
from gofish_env.web.guard import address_of, device_of
from gofish_env.web.limits import Refusal
from gofish_env.web.services import Services, in_thread
from gofish_env.web.table_state import Options, TableState
from gofish_env.web.views import Json, review_view, table_summary

STATIC = Path(__file__).with_name("static")
_PAGES = "/", "/t/{code:path}", "/review{id:path}"  # The page drops what a message added to a link.
_CODE_LETTERS, _CODE_LENGTH = "BCDFGHJKLMNPQRSTVWXZ", 5  # With no vowels, a code spells no word.
log = logging.getLogger(__name__)


class _NewTable(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    against: str | None = None  # a bot to play alone, at once


class App(Starlette):
    def __init__(self, services: Services, address: Address) -> None:
        self.services, self.address, self.connections = services, address, Connections(services)
        self.reviews: dict[str | None, set[asyncio.Task[Json]]] = defaultdict(set)  # by policy
        mimetypes.add_type("text/javascript", ".js")  # Windows may call it text, which never runs.
        message, upload = services.limits.message_bytes, services.limits.upload_bytes
        routes = [
            *(Route(path, _page) for path in _PAGES),
            Route("/api/server", self.server),
            Route("/api/mine", self.mine),
            Route("/api/tables", self.open_table, methods=["POST"], max_body_size=message),
            Route("/api/tables/{code}/qr.svg", self.qr_code),
            Route("/api/games/{id}", self.record),
            Route("/api/games/{id}/review", self.review),
            Route("/api/review", self.review, methods=["POST"], max_body_size=upload),
            WebSocketRoute("/api/tables/{code}", self.connections.serve),
            Route("/{code}", _typed_code),
            Mount("/static", StaticFiles(directory=STATIC)),
        ]
        handlers = {ValueError: _refuse, ClientDisconnect: _refuse}
        super().__init__(routes=routes, exception_handlers=handlers)

    @cached_property
    def _for_two(self) -> set[str]:
        """The opponents that can play the home page's game, which is the usual one for two."""
        names = set()
        for name in self.services.opponents:
            with suppress(Refusal), catch_warnings(action="ignore"):  # None is playing yet.
                self.services.policy(name, Rules())
                names.add(name)
        return names

    async def server(self, request: Request) -> Response:
        opponents = [
            {"name": name, "label": each.label, "about": each.about, "level": each.level}
            | {"plays_alone": name in self._for_two}
            for name, each in self.services.opponents.items()
            if not each.is_for_review
        ]
        return _json(
            opponents=opponents,
            policies=list(self.services.opponents),
            presets=list(PRESETS),
            upload_bytes=self.services.limits.upload_bytes,
            how_to_play=explain(Rules()),
            address=self.address.url,
            is_shared=self.address.is_shared,
        )

    async def mine(self, request: Request) -> Response:
        device, database = _device(request), self.services.database
        # Games against bots are many, and must not bury the family's table.
        found = sorted(database.tables_of(device), key=lambda each: each[0].devices == {device})
        tables = [table_summary(state, device) | {"changed": changed} for state, changed in found]
        return _json(tables=tables, results=database.results_of(device))

    async def open_table(self, request: Request) -> Response:
        wanted, device = decoded(await request.body(), _NewTable), _device(request)
        state = TableState(self._new_code(), device).joined(device, wanted.name)
        if wanted.against is not None:
            state = replace(state.assigned(1, wanted.against), options=Options(hints=True))
            state = self.services.deal(state)
        self.services.rates.spend("new_tables", address_of(request))
        self.services.save(state)
        return _json(code=state.code)

    async def qr_code(self, request: Request) -> Response:
        """It is drawn for any code, so that it tells nobody which tables exist."""
        code, picture = request.path_params["code"][:_CODE_LENGTH], io.BytesIO()
        link = segno.make_qr(f"{self.address.url}/t/{code}")
        link.save(picture, kind="svg", omitsize=True, light="white")
        return Response(picture.getvalue(), media_type="image/svg+xml")

    async def record(self, request: Request) -> Response:
        record, _ = self.services.database.game(game_id := request.path_params["id"])
        download = {"content-disposition": f'attachment; filename="gofish-{game_id}.json"'}
        return Response(record, headers=download, media_type="application/json")

    async def review(self, request: Request) -> Response:
        """Of a finished game, whose players keep their pictures, or of an uploaded record."""
        upload, game_id = await request.body(), request.path_params.get("id")
        text, faces = self.services.database.game(game_id) if game_id else (upload, None)
        seat, policy = request.query_params.get("seat"), request.query_params.get("policy")
        if policy is not None:
            one_of("policy", policy, self.services.opponents)
        running, stop, limits = self.reviews[policy], Event(), self.services.limits
        if len(running) >= limits.reviews:
            raise Refusal("The server is busy with other reviews. Try again soon.", 429)
        # It keeps its place in the quota until it has stopped, as it keeps its thread.
        running.add(task := asyncio.create_task(in_thread(self._review, text, seat, policy, stop)))
        task.add_done_callback(running.discard)
        # The body has been read, so all that is left to receive is the end of the connection.
        leaving = asyncio.ensure_future(request.receive())
        leaving.add_done_callback(lambda _: stop.set())
        await asyncio.wait([task], timeout=limits.review_seconds)
        leaving.cancel()
        if not task.done():
            raise Refusal("That review took too long. Try one seat, or another policy.", 504)
        return _json(**task.result(), faces=faces)

    def _review(self, text: bytes | str, seat: str | None, name: str | None, stop: Event) -> Json:
        record = parse_record(text, "that you sent")
        rules, most = record.game.rules, self.services.limits.asks
        if not isinstance(rules, Rules):
            raise Refusal("This page shows only Go Fish. Use gofish replay.")
        if sum(event.kind == "ask" for event in record.game.history()) > most:
            raise Refusal(f"This page shows games of up to {most:,} asks. Use gofish replay.", 413)
        seats = [str(number) for number in range(rules.num_players)]
        viewer = None if seat is None else int(one_of("seat", seat, seats))
        policy = None if name is None else self.services.policy(name, rules)
        try:
            return review_view(record, viewer, policy and fresh_instance(policy, rules), stop)
        except PolicyError as error:
            log.error("review: %s", error)
            raise Refusal("That policy failed. The server's log says why.", 502) from None

    def _new_code(self) -> str:
        taken = self.services.database.codes()
        if len(taken) >= self.services.limits.tables:
            raise Refusal(f"This server is at its limit of {len(taken):,} tables. Close one.", 503)
        while True:
            code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))
            if code not in taken:
                return code


async def _page(request: Request) -> Response:
    return FileResponse(STATIC / "index.html")


async def _typed_code(request: Request) -> Response:
    """An address that was typed by hand, without its "/t"."""
    code = request.path_params["code"]
    if not re.fullmatch(f"[A-Za-z]{{{_CODE_LENGTH}}}", code):
        raise Refusal("There is no such page. A table's code is five letters.", 404)
    return RedirectResponse(f"/t/{code.upper()}")


async def _refuse(request: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), error.status if isinstance(error, Refusal) else 400)


def _json(**fields: Any) -> Response:
    return Response(msgspec.json.encode(fields), media_type="application/json")


def _device(request: Request) -> str:
    return device_of(request.headers.get("authorization", "").removeprefix("Bearer "))
