"""What every request must be: for this server, from its own pages, and not one of a flood."""

import re
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from gofish_env.web.limits import Limits, Refusal
from gofish_env.web.rate_limit import RateLimit


class Guard:
    """`url` is the address that people are given, which may be a reverse proxy's."""

    def __init__(self, app: ASGIApp, url: str, limits: Limits) -> None:
        self._app, self._url = app, url
        # Another site can point a name of its own at this machine, but it cannot own a number.
        name, number = re.escape(urlsplit(url).hostname or ""), r"[\d.]+|\[[\da-f:.]+\]"
        self._own_host = re.compile(rf"(localhost|{name}|{number})(:\d+)?", re.ASCII)
        self._requests = RateLimit(limits.requests, "Too many requests. Slow down a little.")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        host = request.headers.get("host", "").lower()

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_headers(host))
            await send(message)

        try:
            self._check(request, host)
        except Refusal as refusal:
            page = PlainTextResponse(str(refusal), refusal.status)
            await (page if scope["type"] == "http" else WebSocketClose())(scope, receive, send)
        else:
            await self._app(scope, receive, send_with_headers)

    def _check(self, request: HTTPConnection, host: str) -> None:
        if not self._own_host.fullmatch(host):
            raise Refusal(
                "This server does not go by that name. Use the address that it printed, or start "
                "it with --public-url."
            )
        own_pages = None, self._url, f"http://{host}", f"https://{host}"
        if request.headers.get("origin") not in own_pages:
            raise Refusal("This server answers only its own pages.", 403)
        self._requests.spend(address_of(request))


def address_of(request: HTTPConnection) -> str:
    return request.client.host if request.client else ""


def _headers(host: str) -> dict[str, str]:
    # Older Safari does not count the page's own WebSockets as 'self'.
    sockets = "" if host.startswith("[") else f" ws://{host} wss://{host}"
    return {
        "content-security-policy": (
            f"default-src 'self'; connect-src 'self'{sockets}; base-uri 'none'; "
            "frame-ancestors 'none'"
        ),
        "x-content-type-options": "nosniff",
        "referrer-policy": "same-origin",
        "cache-control": "no-cache",
    }
