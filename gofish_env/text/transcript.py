"""A text policy's calls as JSON Lines. A call that is in the file is never made again."""

import json
import logging
from contextlib import AbstractContextManager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from filelock import FileLock

from gofish_env.storage.files import check_writable
from gofish_env.storage.formats import Count, Format, reading


class Call(NamedTuple):
    """What tells one call from every other."""

    game: str
    seat: int
    turn: int  # the asks that the table has made so far
    attempt: int  # from 1
    prompt: str


class _Line(msgspec.Struct):
    policy: str
    game: str
    seat: Count
    turn: Count
    attempt: Count
    prompt: str
    reply: str


FORMAT = Format("transcript", 1, _Line)
_START = json.dumps(FORMAT.stamped({})).removesuffix("}").encode()  # of every line


class Transcript:
    """Several threads and processes may share the file. Each line is added under a lock."""

    def __init__(self, path: Path, policy: str) -> None:
        self.path, self.policy = path.absolute(), policy
        self._has_warned = False
        check_writable([self.path], force=True)
        self._forget()
        self.refresh()

    def __reduce__(self) -> tuple[Any, ...]:
        return Transcript, (self.path, self.policy)

    def _forget(self) -> None:
        self._replies: dict[bytes, str] = {}
        self._bytes_read, self._lines_read, self._last_line = 0, 0, b""

    def refresh(self) -> None:
        """Read what has been added since the last time. If the file was replaced, read it all."""
        if not self.path.exists():
            self._forget()
            return
        with self._locked(), self.path.open("r+b") as file:
            file.seek(self._bytes_read - len(self._last_line))
            if file.read(len(self._last_line)) != self._last_line:
                self._forget()
            file.seek(self._bytes_read)
            for line in file:
                if not line.endswith(b"\n") and _is_torn(line):
                    file.truncate(self._bytes_read)
                    break
                self._read_line(line)
                if not line.endswith(b"\n"):  # as an editor may leave the last one
                    file.write(b"\n")
                    line += b"\n"
                self._bytes_read += len(line)
                self._lines_read += 1
                self._last_line = line

    def reply_to(self, call: Call) -> str | None:
        reply = self._replies.get(_key(call))
        if reply is not None and not self._has_warned:
            self._has_warned = True
            logging.getLogger("gofish_env").warning(
                "%s is using the replies in %s; if the model has changed, give it a new transcript",
                self.policy,
                self.path,
            )
        return reply

    def add(self, call: Call, reply: str, **notes: object) -> None:
        fields = {"policy": self.policy, **call._asdict(), "reply": reply, **notes}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._locked(), self.path.open("ab") as file:
            file.write(json.dumps(FORMAT.stamped(fields)).encode() + b"\n")

    def _read_line(self, text: bytes) -> None:
        if not text.strip():
            return
        with reading(f"{self.path}, line {self._lines_read + 1}", "transcript"):
            line = FORMAT.loads(text)
        if line.policy != self.policy:
            raise ValueError(
                f"{self.path} is the transcript of {line.policy!r}, not of {self.policy!r}; "
                "give each policy a file of its own"
            )
        call = Call(line.game, line.seat, line.turn, line.attempt, line.prompt)
        self._replies.setdefault(_key(call), line.reply)

    def _locked(self) -> AbstractContextManager[object]:
        return FileLock(self.path.with_name(f".{self.path.name}.lock")).acquire(poll_interval=0.001)


def _is_torn(line: bytes) -> bool:
    """Whether it is the start of a line that its writer did not live to finish."""
    with suppress(ValueError):
        json.JSONDecoder().raw_decode(line.decode())  # A whole record, even if more follows it.
        return False
    return line.startswith(_START) or _START.startswith(line)


def _key(call: Call) -> bytes:
    return sha256(json.dumps(call).encode()).digest()
