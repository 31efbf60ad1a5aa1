"""The pages' WebSockets: a greeting, and then commands in and views out."""

import asyncio
from contextlib import suppress
from time import monotonic

import msgspec
from starlette.websockets import WebSocket, WebSocketDisconnect

from gofish_env.web.commands import decoded, obey
from gofish_env.web.guard import address_of, device_of
from gofish_env.web.limits import Refusal
from gofish_env.web.live_table import LiveTable, Viewer
from gofish_env.web.services import Services
from gofish_env.web.table_state import TableState


class _Hello(msgspec.Struct, tag="hello"):
    token: str  # It comes in a message, because addresses end up in histories and logs.


class Connections:
    def __init__(self, services: Services) -> None:
        self.live: dict[str, LiveTable] = {}  # Only the tables in use are kept in memory.
        self._services, self._count = services, 0

    def state_of(self, code: str) -> TableState | None:
        return self.live[code].state if code in self.live else self._services.database.load(code)

    async def serve(self, socket: WebSocket) -> None:
        await socket.accept()
        self._count += 1
        try:
            with suppress(WebSocketDisconnect, TimeoutError):
                await self._visit(socket)
        finally:
            self._count -= 1

    async def _visit(self, socket: WebSocket) -> None:
        limits = self._services.limits
        try:
            if self._count > limits.connections:
                raise Refusal("This server is full. Try again later.")
            greeting = await asyncio.wait_for(_receive(socket), limits.greeting_seconds)
            viewer = Viewer(device_of(decoded(greeting, _Hello).token), limits.backlog)
            table = self._find(socket.path_params["code"].upper(), viewer, address_of(socket))
            table.join(viewer)
        except ValueError as refusal:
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

    def _find(self, code: str, viewer: Viewer, address: str) -> LiveTable:
        """An address that has been guessing is told of no table, except a device's own."""
        database, rates = self._services.database, self._services.rates
        if not database.has_device(code, viewer.device):
            rates.check("wrong_codes", address)
        state = self.state_of(code)
        if state is None or (state.is_in_study and viewer.device not in state.devices):
            rates.spend("wrong_codes", address)
            raise Refusal("There is no table with that code.")
        if code not in self.live:
            self.live[code] = LiveTable(state, self._services, lambda: self.live.pop(code))
        return self.live[code]

    async def _read(self, socket: WebSocket, table: LiveTable, viewer: Viewer) -> None:
        try:
            while True:
                text = await _receive(socket)
                viewer.heard_at = monotonic()
                try:
                    self._services.rates.spend("messages", viewer.device)
                    obey(table, viewer, text)
                except ValueError as refusal:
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
