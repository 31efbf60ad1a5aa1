"""Calling a user's text function: plain or async, alone or in batches, and again if it fails."""

import asyncio
import contextvars
import inspect
import logging
import os
import threading
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed, wait
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from typing import Any, NoReturn, TypeVar

import tenacity

from gofish_env.checks import brief, real_number, true_or_false, whole_number
from gofish_env.text.words import printable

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


class _RetryableError(CallFailedError):
    """A failure that may pass, such as a rate limit."""


@dataclass(frozen=True)
class TextFunction:
    function: Callable[..., Any]
    concurrency: int
    batch_size: int | None
    with_context: bool
    retries: int
    timeout: float | None  # seconds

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
        if self.timeout is not None:
            real_number("timeout", self.timeout, 0.001, 10**6)
        try:
            with suppress(ValueError):  # Some built-in functions have no signature.
                inspect.signature(self.function).bind(*[""] * (1 + self.with_context))
        except TypeError as error:
            raise ValueError(
                "a text function takes the prompt, and with with_context=True also the context; "
                f"for this one: {error}"
            ) from None

    @property
    def at_once(self) -> int:
        return self.concurrency * (self.batch_size or 1)

    def for_each_batch(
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

    def call(
        self,
        contexts: list[TextContext],
        on_reply: Callable[[int, str, int], None],
        stop: threading.Event,
    ) -> None:
        """Pass on each reply, with the place of its context and how many calls failed before it."""
        waiting = dict(enumerate(contexts))
        for attempt in tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_RetryableError),
            stop=tenacity.stop_after_attempt(self.retries + 1),
            wait=tenacity.wait_exponential(FIRST_WAIT, LONGEST_WAIT),
            sleep=stop.wait,  # type: ignore[arg-type]
            before_sleep=_log_retry,
            retry_error_callback=_give_up,
        ):
            if stop.is_set():
                return
            with attempt:
                replies = self._replies(deepcopy(list(waiting.values())))
                for place, reply in zip(list(waiting), replies, strict=True):
                    if isinstance(reply, str | None):  # None is a reply that was cut off.
                        on_reply(place, reply or "", attempt.retry_state.attempt_number - 1)
                        del waiting[place]
                for reply in replies:
                    if isinstance(reply, Exception):  # as from gather(return_exceptions=True)
                        raise _RetryableError(f"raised {type(reply).__name__}: {reply}") from reply
                    if not isinstance(reply, str | None):
                        raise CallFailedError(f"returned {brief(reply)}, not text")

    def _replies(self, contexts: list[TextContext]) -> Sequence[object]:
        prompts = [context.messages[-1]["content"] for context in contexts]
        arguments = [prompts, contexts] if self.batch_size else [prompts[0], contexts[0]]
        try:
            answer = self._answer(*(arguments if self.with_context else arguments[:1]))
        except CallFailedError:
            raise
        except (Exception, SystemExit) as error:
            raise _RetryableError(f"raised {type(error).__name__}: {error}") from error
        replies = answer if self.batch_size else [answer]
        if not isinstance(replies, list | tuple) or len(replies) != len(contexts):
            wanted = f"a list of {len(contexts)} replies"
            raise CallFailedError(f"returned {brief(answer)}, not {wanted}")
        return replies

    def _answer(self, *arguments: object) -> Any:
        """What one call returns within the time limit, awaited if need be."""
        too_slow = f"gave no reply within its timeout of {self.timeout} seconds"
        if self.timeout is None or inspect.iscoroutinefunction(self.function):
            answer = self.function(*arguments)
        else:
            call = _start_thread(self.function, *arguments)
            if wait([call], self.timeout).not_done:
                # A thread cannot be stopped, so a retry would run beside it.
                raise CallFailedError(too_slow)
            answer = call.result()
        if not inspect.isawaitable(answer):
            return answer
        task = _start_task(answer)
        if wait([task], self.timeout).not_done:
            task.cancel()
            raise _RetryableError(too_slow)
        answer, stop = task.result()
        if stop:
            raise stop
        return answer


def _log_retry(state: Any) -> None:
    fault = printable(str(state.outcome.exception()))
    logging.getLogger("gofish_env").warning(
        "the text function %s; retry %d in %g s", fault, state.attempt_number, state.upcoming_sleep
    )


def _give_up(state: Any) -> NoReturn:
    error, calls = state.outcome.exception(), state.attempt_number
    times = f", in the last of {calls} calls" if calls > 1 else ""
    raise CallFailedError(f"{error}{times}") from error.__cause__


def _start_thread(function: Callable[..., Any], *arguments: object) -> Future[Any]:
    """Unlike an executor's thread, this one does not keep a program from ending if it hangs."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(function(*arguments))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
    return future


def _start_task(answer: Awaitable[Any]) -> Future[tuple[Any, BaseException | None]]:
    async def outcome() -> tuple[Any, BaseException | None]:
        try:
            return await answer, None
        except (SystemExit, KeyboardInterrupt) as stop:  # These would stop the loop for good.
            return None, stop

    with _LOOP_LOCK:
        loop = _event_loop(os.getpid())
    return asyncio.run_coroutine_threadsafe(outcome(), loop)


_LOOP_LOCK = threading.Lock()


@cache
def _event_loop(process: int) -> asyncio.AbstractEventLoop:
    """One for each process, because an API client is tied to the loop that first used it.

    It has its own thread, so it also works where another loop is running, as in a notebook.
    """
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="gofish text", daemon=True).start()
    return loop
