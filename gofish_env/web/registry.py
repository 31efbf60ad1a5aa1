"""All of a server's tables, found by their codes. Only those in use are kept in memory."""

import secrets

from msgspec.structs import replace

from gofish_env.web.commands import NewTable, Options
from gofish_env.web.limits import Refusal
from gofish_env.web.live_table import LiveTable, Services
from gofish_env.web.rate_limit import RateLimit
from gofish_env.web.table_state import TableState

CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # With no vowels, a code spells no word.
CODE_LENGTH = 5


class TableRegistry:
    def __init__(self, services: Services) -> None:
        self.services, self.limits = services, services.limits
        self.live: dict[str, LiveTable] = {}
        self._new_tables = RateLimit(
            self.limits.new_tables, "You have opened many tables. Wait a minute."
        )
        self._wrong_codes = RateLimit(
            self.limits.wrong_codes, "Too many wrong codes. Wait a minute, and try again."
        )

    def open(self, wanted: NewTable, device: str, address: str) -> str:
        """Open a table with its host in the first seat, and return its code."""
        state = TableState(self._new_code(), device).joined(device, wanted.name)
        if wanted.against is not None:
            state = replace(state.assigned(1, wanted.against), options=Options(hints=True))
            state = self.services.deal(state)
        self._new_tables.spend(address)
        self.services.save(state)
        return state.code

    def find(self, code: str, device: str, address: str) -> LiveTable:
        """An address that has been guessing is told of no table, except a device's own."""
        code, database = code.upper(), self.services.database
        if not database.has_device(code, device):
            self._wrong_codes.check(address)
        if code not in self.live:
            if (state := database.load(code)) is None:
                self._wrong_codes.spend(address)
                raise Refusal("There is no table with that code.", 404)
            self.live[code] = LiveTable(state, self.services, lambda: self.live.pop(code))
        return self.live[code]

    def _new_code(self) -> str:
        taken = self.services.database.codes()
        if len(taken) >= self.limits.tables:
            raise Refusal(f"This server is at its limit of {len(taken):,} tables. Close one.", 503)
        while True:
            code = "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))
            if code not in taken:
                return code
