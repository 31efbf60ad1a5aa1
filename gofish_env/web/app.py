"""The routes: one page, its files, the API, and a WebSocket for each table."""

import mimetypes
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from gofish_env.web.address import Address
from gofish_env.web.api import Api
from gofish_env.web.connection import Connections
from gofish_env.web.guard import Guard
from gofish_env.web.limits import Refusal
from gofish_env.web.registry import TableRegistry

STATIC = Path(__file__).with_name("static")
_PAGES = "/", "/t/{code:path}", "/review{id:path}"  # The page drops what a message added to a link.


def make_app(registry: TableRegistry, address: Address) -> ASGIApp:
    mimetypes.add_type("text/javascript", ".js")  # Windows may call it text, which is never run.
    routes = [
        *(Route(path, _page) for path in _PAGES),
        *Api(registry, address).routes(),
        WebSocketRoute("/api/tables/{code}", Connections(registry).serve),
        Mount("/static", StaticFiles(directory=STATIC)),
    ]
    handlers = dict.fromkeys([Refusal, ValueError, ClientDisconnect], _refuse)
    app = Starlette(routes=routes, exception_handlers=handlers)
    return Guard(app, address.url, registry.limits)


async def _page(request: Request) -> Response:
    return FileResponse(STATIC / "index.html")


async def _refuse(request: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), error.status if isinstance(error, Refusal) else 400)
