"""What every request must be: for this server, from its own pages, and not one of a flood."""

import hashlib
import re
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from gofish_env.web.limits import Rates, Refusal

HEADERS = {  # of every response
    "content-security-policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-cache",
}


class Guard:
    """`url` is the address that people are given, which may be a reverse proxy's."""

    def __init__(self, app: ASGIApp, url: str, rates: Rates) -> None:
        self._app, self._url, self._rates = app, url, rates
        # Another site can point a name of its own at this machine, but it cannot own a number.
        name, number = re.escape(urlsplit(url).hostname or ""), r"[\d.]+|\[[\da-f:.]+\]"
        self._own_host = re.compile(rf"(localhost|{name}|{number})(:\d+)?", re.ASCII)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        try:
            self._check(HTTPConnection(scope))
        except Refusal as refusal:
            page = PlainTextResponse(str(refusal), refusal.status)
            answer = page if scope["type"] == "http" else WebSocketClose()
        await answer(scope, receive, send)

    def _check(self, request: HTTPConnection) -> None:
        host = request.headers.get("host", "").lower()
        if not self._own_host.fullmatch(host):
            raise Refusal(
                "This server does not go by that name. Use the address that it printed, or start "
                "it with --public-url."
            )
        own_pages = None, self._url, f"http://{host}", f"https://{host}"
        if request.headers.get("origin") not in own_pages:
            raise Refusal("This server answers only its own pages.", 403)
        self._rates.spend("requests", address_of(request))


def address_of(request: HTTPConnection) -> str:
    return request.client.host if request.client else ""


def device_of(token: str) -> str:
    """What the server knows a device by. The token itself is never stored or sent on."""
    if not re.fullmatch("[0-9a-f]{32}", token):
        raise Refusal("A device's token is 32 random hexadecimal digits.", 401)
    return hashlib.sha256(token.encode()).hexdigest()
