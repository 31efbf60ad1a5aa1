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
from itertools import chain
from pathlib import Path
from threading import Event
from typing import Any

import msgspec
import segno
from msgspec.structs import replace
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles

from gofish_env.checks import one_of
from gofish_env.engine.definition import definition_named
from gofish_env.engine.record import parse_record
from gofish_env.engine.rules import game_of, games_by_preset, resolve_rules
from gofish_env.errors import PolicyError
from gofish_env.play.browser_game import Json, browser_game
from gofish_env.policies.seats import fresh_instance
from gofish_env.registry import DEFAULT_GAME
from gofish_env.web.address import Address
from gofish_env.web.commands import decoded
from gofish_env.web.connection import Connections
from gofish_env.web.guard import address_of, device_of
from gofish_env.web.limits import Refusal
from gofish_env.web.services import Services, in_thread
from gofish_env.web.study.file import Study
from gofish_env.web.study.participants import Participants
from gofish_env.web.table_state import Options, TableState
from gofish_env.web.views import review_view, table_summary

STATIC = Path(__file__).with_name("static")
_PAGES = "/t/{code:path}", "/review{id:path}"  # The page drops what a message added to a link.
_CODE_LETTERS, _CODE_LENGTH = "BCDFGHJKLMNPQRSTVWXZ", 5  # With no vowels, a code spells no word.
log = logging.getLogger(__name__)


class _NewTable(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    game: str = DEFAULT_GAME
    against: str | None = None  # a bot for every other seat, to play at once


class _StudyStep(msgspec.Struct, forbid_unknown_fields=True):
    """With neither a beginning nor an answer, it only asks what to show."""

    begin: bool = False
    position: int | None = None  # of the game that is answered for
    rating: int | None = None


class App(Starlette):
    def __init__(self, services: Services, address: Address, study: Study | None = None) -> None:
        self.services, self.address, self.connections = services, address, Connections(services)
        self.reviews: dict[str | None, set[asyncio.Task[Json]]] = defaultdict(set)  # by policy
        self.participants = study and Participants(study, services, self.connections.state_of)
        for suffix in ".js", ".mjs":  # Windows may call them text, which never runs.
            mimetypes.add_type("text/javascript", suffix)
        message, upload = services.limits.message_bytes, services.limits.upload_bytes
        # A study has none of these, since they would tell a participant who the bots are.
        for_friends = [
            *(Route(path, _page) for path in _PAGES),
            Route("/api/mine", self.mine),
            Route("/api/tables", self.open_table, methods=["POST"], max_body_size=message),
            Route("/api/tables/{code}/qr.svg", self.qr_code),
            Route("/api/games/{id}", self.record),
            Route("/api/games/{id}/review", self.review),
            Route("/api/review", self.review, methods=["POST"], max_body_size=upload),
            Route("/{code}", _typed_code),
        ]
        for_study = [Route("/api/study", self.study_step, methods=["POST"], max_body_size=message)]
        routes = [
            Route("/", _page),
            Route("/api/server", self.server),
            WebSocketRoute("/api/tables/{code}", self.connections.serve),
            *(for_study if study else for_friends),
            Mount("/static", StaticFiles(directory=STATIC)),
        ]
        handlers = {ValueError: _refuse, ClientDisconnect: _refuse}
        super().__init__(routes=routes, exception_handlers=handlers)

    async def server(self, request: Request) -> Response:
        is_study = self.participants is not None
        return _json(
            is_study=is_study,
            games={} if is_study else self._games,
            upload_bytes=self.services.limits.upload_bytes,
            address=self.address.url,
            is_shared=self.address.is_shared,
        )

    @cached_property
    def _games(self) -> dict[str, Json]:
        return {
            game: browser_game(game).explain(resolve_rules({"game": game}))
            | {
                "title": definition_named(game).title,
                "points": definition_named(game).points,
                "sizes": list(browser_game(game).sizes),
                "presets": _presets(game),
                "policies": list(opponents),
                "opponents": [
                    {"name": name, "label": each.label, "about": each.about, "level": each.level}
                    | {"plays_alone": self._preset_for(game, name) is not None}
                    for name, each in opponents.items()
                    if not each.is_for_review
                ],
            }
            for game, opponents in self.services.opponents.items()
        }

    def _preset_for(self, game: str, bot: str) -> str | None:
        """The first that the bot can play at the game's usual table."""
        for preset in _presets(game):
            with suppress(ValueError):  # Some presets need a larger table.
                if bot not in self.services.unfit(resolve_rules(preset)):
                    return preset
        return None

    async def study_step(self, request: Request) -> Response:
        step, device = decoded(await request.body(), _StudyStep), _device(request)
        assert self.participants is not None
        if step.begin and device not in self.participants:
            self.services.rates.spend("new_tables", address_of(request))
            self.participants.enrol(device)
        if step.position is not None:
            self.participants.answer(device, step.position, step.rating)
        return _json(**self.participants.view(device))

    async def mine(self, request: Request) -> Response:
        device, database = _device(request), self.services.database
        # Games against bots are many, and must not bury the family's table.
        found = sorted(database.tables_of(device), key=lambda each: each[0].devices == {device})
        tables = [
            table_summary(state, device) | {"changed": changed}
            for state, changed in found
            if not state.is_in_study
        ]
        return _json(tables=tables, results=database.results_of(device))

    async def open_table(self, request: Request) -> Response:
        wanted, device = decoded(await request.body(), _NewTable), _device(request)
        game, bot = one_of("game", wanted.game, self.services.opponents), wanted.against
        preset = (bot and self._preset_for(game, bot)) or _presets(game)[0]
        state = TableState.opened(self._new_code(), device, preset).joined(device, wanted.name)
        if bot is not None:
            for seat in state.seats[1:]:
                state = state.assigned(seat.face, bot)
            state = self.services.deal(replace(state, options=Options(hints=True)))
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
            one_of("policy", policy, dict.fromkeys(chain(*self.services.opponents.values())))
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
        one_of("game", game_of(rules), self.services.opponents)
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


def _presets(game: str) -> list[str]:
    return [preset for preset, its_game in games_by_preset().items() if its_game == game]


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
