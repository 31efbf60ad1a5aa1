"""What pages fetch or post outside a table's WebSocket."""

import io
import logging
from functools import partial
from threading import Event
from typing import Any

import msgspec
import segno
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from gofish_env.core.checks import one_of
from gofish_env.core.errors import PolicyError
from gofish_env.core.record import parse_record
from gofish_env.go_fish.rules import PRESETS, Rules
from gofish_env.go_fish.text.how_to_play import explain
from gofish_env.web.address import Address
from gofish_env.web.commands import NewTable, decoded, device_of
from gofish_env.web.guard import address_of
from gofish_env.web.limits import Refusal
from gofish_env.web.registry import CODE_LENGTH, TableRegistry
from gofish_env.web.views import Json, review_view, table_summary

log = logging.getLogger(__name__)


class Api:
    def __init__(self, registry: TableRegistry, address: Address) -> None:
        self._registry, self._address, self._limits = registry, address, registry.limits
        self._database, self._policies = registry.services.database, registry.services.policies

    def routes(self) -> list[Route]:
        message, upload = self._limits.message_bytes, self._limits.upload_bytes
        return [
            Route("/api/server", self.server),
            Route("/api/mine", self.mine),
            Route("/api/tables", self.open_table, methods=["POST"], max_body_size=message),
            Route("/api/tables/{code}/qr.svg", self.qr_code),
            Route("/api/games/{id}", self.record),
            Route("/api/games/{id}/review", self.review),
            Route("/api/review", self.review, methods=["POST"], max_body_size=upload),
        ]

    async def server(self, request: Request) -> Response:
        opponents = [
            {"name": name, "label": each.label, "about": each.about, "level": each.level}
            for name, each in self._policies.opponents.items()
            if not each.is_for_review
        ]
        return _json(
            opponents=opponents,
            policies=list(self._policies.opponents),
            presets=list(PRESETS),
            upload_bytes=self._limits.upload_bytes,
            how_to_play=explain(Rules()),
            address=self._address.url,
            is_shared=self._address.is_shared,
        )

    async def mine(self, request: Request) -> Response:
        device = _device(request)
        tables = [
            table_summary(state, device) | {"changed": changed}
            for state, changed in self._database.tables_of(device)
        ]
        return _json(tables=tables, results=self._database.results_of(device))

    async def open_table(self, request: Request) -> Response:
        wanted = decoded(await request.body(), NewTable)
        return _json(code=self._registry.open(wanted, _device(request), address_of(request)))

    async def qr_code(self, request: Request) -> Response:
        """It is drawn for any code, so that it tells nobody which tables exist."""
        code = request.path_params["code"]
        if not (len(code) == CODE_LENGTH and code.isascii() and code.isalpha()):
            raise Refusal(f"A table's code is {CODE_LENGTH} letters.", 404)
        picture = io.BytesIO()
        link = segno.make_qr(f"{self._address.url}/t/{code}")
        link.save(picture, kind="svg", omitsize=True, light="white")
        return Response(picture.getvalue(), media_type="image/svg+xml")

    async def record(self, request: Request) -> Response:
        record, _ = self._database.game(game_id := request.path_params["id"])
        download = {"content-disposition": f'attachment; filename="gofish-{game_id}.json"'}
        return Response(record, headers=download, media_type="application/json")

    async def review(self, request: Request) -> Response:
        """Of a finished game, whose players keep their pictures, or of an uploaded record."""
        upload, game_id = await request.body(), request.path_params.get("id")
        text, faces = self._database.game(game_id) if game_id else (upload, None)
        seat, policy = request.query_params.get("seat"), request.query_params.get("policy")
        if policy is not None:
            one_of("policy", policy, self._policies.opponents)
        work = partial(self._reviewed, text, seat, policy)
        # The body has been read, so all that is left to receive is the end of the connection.
        return _json(**await self._policies.review(policy, work, request.receive), faces=faces)

    def _reviewed(self, text: bytes | str, seat: str | None, name: str | None, stop: Event) -> Json:
        record = parse_record(text, "that you sent")
        rules, most = record.game.rules, self._limits.asks
        if not isinstance(rules, Rules):
            raise Refusal("This page shows only Go Fish. Use gofish replay.")
        if sum(event.kind == "ask" for event in record.game.history()) > most:
            raise Refusal(f"This page shows games of up to {most:,} asks. Use gofish replay.", 413)
        seats = [str(number) for number in range(rules.num_players)]
        viewer = None if seat is None else int(one_of("seat", seat, seats))
        policy = None if name is None else self._policies.checked(name, rules)
        try:
            return review_view(record, viewer, policy, stop)
        except PolicyError as error:
            log.error("review: %s", error)
            raise Refusal("That policy failed. The server's log says why.", 502) from None


def _json(**fields: Any) -> Response:
    return Response(msgspec.json.encode(fields), media_type="application/json")


def _device(request: Request) -> str:
    return device_of(request.headers.get("authorization", "").removeprefix("Bearer "))
