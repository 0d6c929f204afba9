"""Calls the user's functions, plain or async, from blocking code.

Threads may share a `Caller`. The thread of its event loop must not use `call`, which blocks.
"""

from __future__ import annotations

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from .errors import CanaryError
from .threads import in_thread

__tracebackhide__ = True  # a command holds tokens


async def _awaited(value: Awaitable[object]) -> object:
    return await value


class Caller:
    """Async functions run on `loop`. With none, it starts a loop in a thread of its own."""

    def __init__(self, loop: asyncio.AbstractEventLoop | None = None) -> None:
        self._loop = loop
        self._lock = threading.Lock()
        self._awaited: set[Future[object]] = set()
        self._closed: Future[None] = Future()

    def call(self, function: Callable[..., object], *arguments: Any) -> object:
        self._require_open()
        value = function(*arguments)
        if not inspect.isawaitable(value):
            return value
        with self._lock:
            if self._closed.done() and inspect.iscoroutine(value):
                value.close()
            self._require_open()
            self._loop = self._loop or self._start_loop()
            future = asyncio.run_coroutine_threadsafe(_awaited(value), self._loop)
            self._awaited.add(future)
        try:
            return future.result()
        finally:
            with self._lock:
                self._awaited.discard(future)

    def close(self) -> None:
        """Cancels the async calls, and refuses new ones. A plain call cannot be stopped."""
        with self._lock:
            for future in self._awaited:
                with suppress(RuntimeError):  # its loop has closed
                    future.cancel()
            if not self._closed.done():
                self._closed.set_result(None)

    def _require_open(self) -> None:
        if self._closed.done():
            raise CanaryError("the run was abandoned.\nRun it again, to its end.")

    def _start_loop(self) -> asyncio.AbstractEventLoop:
        loop = asyncio.new_event_loop()

        async def serve() -> None:
            await asyncio.wrap_future(self._closed)
            cancelled = asyncio.all_tasks() - {asyncio.current_task()}
            await asyncio.gather(*cancelled, return_exceptions=True)

        in_thread(lambda: loop.run_until_complete(serve())).add_done_callback(
            lambda _: loop.close()
        )
        return loop
