"""Calling a user's text function: plain or async, alone or in batches, and again if it fails."""

import asyncio
import inspect
import os
import threading
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from gofish_env.core.checks import brief, true_or_false, whole_number

Item = TypeVar("Item")

MAX_AT_ONCE, MAX_RETRIES = 1024, 100
FIRST_WAIT, LONGEST_WAIT = 0.25, 60.0  # seconds; each wait is twice the last


@dataclass(frozen=True)
class TextContext:
    """What a text function is told with each prompt, if it was given `with_context=True`.

    Attributes:
        game: A name for the game, which is the same for all its seats and in every run.
        seat: The seat that the function is playing.
        messages: The chat to send, as dicts of `role` and `content`. It ends with this prompt.
            With `prompt="recent"`, the seat's earlier prompts and replies come before that.
    """

    game: str
    seat: int
    messages: list[dict[str, str]]


class CallFailedError(Exception):
    """The message completes "policy X ..."."""


@dataclass(frozen=True)
class TextFunction:
    function: Callable[..., Any]
    concurrency: int
    batch_size: int | None
    with_context: bool
    retries: int

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise ValueError(
                f"a text policy is a function from str to str, not {brief(self.function)}"
            )
        whole_number("concurrency", self.concurrency, 1, MAX_AT_ONCE)
        if self.batch_size is not None:
            whole_number("batch_size", self.batch_size, 1, MAX_AT_ONCE)
        true_or_false("with_context", self.with_context)
        whole_number("retries", self.retries, 0, MAX_RETRIES)

    @property
    def at_once(self) -> int:
        return self.concurrency * (self.batch_size or 1)

    def share_out(
        self, work: Callable[[Sequence[Item], threading.Event], None], items: Sequence[Item]
    ) -> None:
        """Do the work for each batch of the items. The event tells it to make no more calls.

        After an error or Ctrl-C, calls that are under way may finish, as they are paid for.
        """
        size, stop = self.batch_size or 1, threading.Event()
        batches = [items[start : start + size] for start in range(0, len(items), size)]
        if self.concurrency == 1:
            for batch in batches:
                work(batch, stop)
            return
        with ThreadPoolExecutor(self.concurrency) as threads:
            try:
                for done in as_completed([threads.submit(work, each, stop) for each in batches]):
                    done.result()
            finally:
                stop.set()

    def replies(
        self, contexts: list[TextContext], stop: threading.Event
    ) -> Iterator[tuple[int, str, int]]:
        """As they arrive: the place of a context, its reply, and how many calls failed first."""
        waiting = list(range(len(contexts)))
        for failures in range(self.retries + 1):
            try:
                answers = dict(
                    zip(waiting, self._call([contexts[n] for n in waiting]), strict=True)
                )
                waiting = [n for n, reply in answers.items() if not isinstance(reply, str)]
                yield from ((n, r, failures) for n, r in answers.items() if isinstance(r, str))
                if not waiting:
                    return
                raise CallFailedError(f"returned {brief(answers[waiting[0]])}, not text")
            except CallFailedError as error:
                wait = min(FIRST_WAIT * 2**failures, LONGEST_WAIT)
                if failures == self.retries or stop.wait(wait):
                    times = f", in the last of {failures + 1} calls" if failures else ""
                    raise CallFailedError(f"{error}{times}") from error.__cause__

    def _call(self, contexts: list[TextContext]) -> Sequence[object]:
        prompts = [context.messages[-1]["content"] for context in contexts]
        given: list[Any] = [prompts, contexts][: 1 + self.with_context]
        try:
            answer = self.function(*(each if self.batch_size else each[0] for each in given))
            if inspect.isawaitable(answer):
                answer = _result_of(answer)
        except (Exception, SystemExit) as error:
            raise CallFailedError(f"raised {type(error).__name__}: {error}") from error
        replies = answer if self.batch_size else [answer]
        if not isinstance(replies, list | tuple) or len(replies) != len(contexts):
            wanted = f"a list of {len(contexts)} replies"
            raise CallFailedError(f"returned {brief(answer)}, not {wanted}")
        return replies


def _result_of(answer: Awaitable[Any]) -> Any:
    async def outcome() -> tuple[Any, BaseException | None]:
        try:
            return await answer, None
        except (SystemExit, KeyboardInterrupt) as error:  # These would stop the loop for good.
            return None, error

    with _LOOP_LOCK:
        loop = _event_loop(os.getpid())
    result, error = asyncio.run_coroutine_threadsafe(outcome(), loop).result()
    if error:
        raise error
    return result


_LOOP_LOCK = threading.Lock()


@cache
def _event_loop(process: int) -> asyncio.AbstractEventLoop:
    """One for each process, because an API client is tied to the loop that first used it.

    It has its own thread, so it also works where another loop is running, as in a notebook.
    """
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="gofish text", daemon=True).start()
    return loop
