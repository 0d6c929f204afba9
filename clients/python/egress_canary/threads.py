"""Runs blocking steps in threads, and lets asyncio tasks wait for them.

Any thread may call it. The coroutines run on the caller's event loop.
"""

from __future__ import annotations

import asyncio
import contextvars
import threading
from collections.abc import Callable, Coroutine, Generator
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, NoReturn, TypeVar

from .result import Result

Value = TypeVar("Value")


def in_thread(step: Callable[[], Value], must_finish: bool = False) -> Future[Value]:
    """Runs `step` in a new thread. It cannot be cancelled. `must_finish` delays Python's exit.

    The loop's own pool is not used: a few checks that wait for verdicts would fill it, and the
    reports of the others would miss their deadlines.
    """
    future: Future[Value] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(step())
        except BaseException as error:
            future.set_exception(error)

    context = contextvars.copy_context()
    threading.Thread(target=context.run, args=[work], daemon=not must_finish).start()
    return future


async def off_loop(step: Callable[[], Value], must_finish: bool = False) -> Value:
    return await asyncio.wrap_future(in_thread(step, must_finish))


def is_in_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


class Signal(threading.Event):
    """An event that tasks can wait for, as well as threads."""

    def __init__(self) -> None:
        super().__init__()
        self._waiters: dict[asyncio.Event, asyncio.AbstractEventLoop] = {}

    def set(self) -> None:
        super().set()
        for waiter, loop in self._waiters.copy().items():
            with suppress(RuntimeError):  # its loop has closed
                loop.call_soon_threadsafe(waiter.set)

    async def wait_async(self, timeout: float | None = None) -> bool:
        waiter, loop = asyncio.Event(), asyncio.get_running_loop()
        self._waiters[waiter] = loop
        timer = None if timeout is None else loop.call_later(timeout, waiter.set)
        try:
            if not self.is_set():
                await waiter.wait()
        finally:
            del self._waiters[waiter]
            if timer:
                timer.cancel()
        return self.is_set()


class Pending(Coroutine[Any, Any, Result]):
    """A check that is still to be awaited. A bare coroutine would be true in an `assert`."""

    def __init__(self, check: Coroutine[Any, Any, Result]) -> None:
        self._check = check

    def __await__(self) -> Generator[Any, None, Result]:
        return self._check.__await__()

    def send(self, value: Any) -> Any:
        return self._check.send(value)

    def throw(self, *error: Any) -> Any:
        return self._check.throw(*error)

    def close(self) -> None:
        self._check.close()

    def __bool__(self) -> NoReturn:
        raise TypeError("the check has not been awaited.\nPut `await` before it.")

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(
            f"the check has no {name} until it is awaited.\nPut `await` before it."
        )
