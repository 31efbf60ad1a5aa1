"""What every request must be: for this server, from its own pages, and not one of a flood."""

import ipaddress
import re

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from gofish_env.web.limits import Allowance, Limits, Refusal

_HOST = re.compile(r"(?:([\w.-]+)|\[([0-9a-f:.]+)\])(?::\d+)?", re.ASCII)


class Guard:
    """`name` is the host name that the server was started with."""

    def __init__(self, app: ASGIApp, name: str, limits: Limits) -> None:
        self._app, self._names = app, {"localhost", name.lower()}
        self._requests = Allowance(limits.requests, "Too many requests. Slow down a little.")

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
        match = _HOST.fullmatch(host)
        name = match and (match[1] or match[2])
        # Another site can point a name of its own at this machine, but it cannot own a number.
        if not name or not (name in self._names or _is_numeric(name)):
            raise Refusal("This server does not go by that name. Use the address that it printed.")
        if request.headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            raise Refusal("This server answers only its own pages.", 403)
        self._requests.spend(address_of(request))


def address_of(request: HTTPConnection) -> str:
    return request.client.host if request.client else ""


def _is_numeric(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def _headers(host: str) -> dict[str, str]:
    # Older Safari does not count the page's own WebSockets as 'self'.
    sockets = "" if host.startswith("[") else f" ws://{host}"
    return {
        "content-security-policy": (
            f"default-src 'self'; connect-src 'self'{sockets}; base-uri 'none'; "
            "frame-ancestors 'none'"
        ),
        "x-content-type-options": "nosniff",
        "referrer-policy": "same-origin",
        "cache-control": "no-cache",
    }
