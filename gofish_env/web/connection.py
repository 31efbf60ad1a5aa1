"""One page's WebSocket: a greeting, and then commands in and views out."""

import asyncio
from contextlib import suppress
from time import monotonic
from typing import cast

from starlette.websockets import WebSocket, WebSocketDisconnect

from gofish_env.web.commands import Command, Hello, decoded, device_of
from gofish_env.web.guard import address_of
from gofish_env.web.limits import Refusal
from gofish_env.web.live_table import LiveTable
from gofish_env.web.rate_limit import RateLimit
from gofish_env.web.registry import TableRegistry
from gofish_env.web.viewer import Viewer


class Connections:
    def __init__(self, registry: TableRegistry) -> None:
        self._registry, self._limits = registry, registry.limits
        self._count = 0
        self._messages = RateLimit(self._limits.messages, "Too many messages. Slow down a little.")

    async def serve(self, socket: WebSocket) -> None:
        await socket.accept()
        self._count += 1
        try:
            with suppress(WebSocketDisconnect):
                await self._visit(socket)
        finally:
            self._count -= 1

    async def _visit(self, socket: WebSocket) -> None:
        try:
            table, viewer = await self._greet(socket)
        except (Refusal, ValueError) as refusal:
            await socket.send_json({"type": "goodbye", "text": str(refusal)})
            await socket.close()
            return
        reader = asyncio.create_task(self._read(socket, table, viewer))
        try:
            while (text := await viewer.outbox.get()) is not None:
                await socket.send_text(text)
            if not reader.done():
                await socket.close()
        finally:
            reader.cancel()
            table.leave(viewer)

    async def _greet(self, socket: WebSocket) -> tuple[LiveTable, Viewer]:
        """The token comes in a message, because addresses end up in histories and logs."""
        if self._count > self._limits.connections:
            raise Refusal("This server is full. Try again later.")
        try:
            async with asyncio.timeout(self._limits.greeting_seconds):
                hello = decoded(await _receive(socket), Hello)
        except TimeoutError:
            raise WebSocketDisconnect from None
        viewer = Viewer(device_of(hello.token), self._limits.backlog)
        table = self._registry.find(socket.path_params["code"], viewer.device, address_of(socket))
        table.join(viewer)
        return table, viewer

    async def _read(self, socket: WebSocket, table: LiveTable, viewer: Viewer) -> None:
        try:
            while True:
                text = await _receive(socket)
                viewer.heard_at = monotonic()
                try:
                    self._messages.spend(viewer.device)
                    table.obey(viewer, decoded(text, cast(type[Command], Command)))
                except (Refusal, ValueError) as refusal:
                    viewer.send({"type": "refused", "text": str(refusal)})
        except WebSocketDisconnect:
            pass
        finally:
            viewer.hang_up()


async def _receive(socket: WebSocket) -> str | bytes:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    return message.get("text") or message.get("bytes") or ""
