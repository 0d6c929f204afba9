"""The context managers that `Client.watch` and `Client.watch_async` return.

One thread or task enters and leaves a watch. Any may read `leaked` and `result`, or call `wait`.
"""

from __future__ import annotations

import asyncio
from typing import NoReturn

from .caller import Caller
from .errors import CanaryError
from .result import NotPartialError, Result
from .sandbox import Functions
from .threads import off_loop
from .watch_run import WatchRun
from .watcher import Watcher

__tracebackhide__ = True  # so that pytest points at the caller's block

_INTERRUPTIONS = KeyboardInterrupt, asyncio.CancelledError


class _Watch:
    def __init__(self, run: WatchRun, functions: Functions) -> None:
        self._run, self._functions = run, functions
        self._started: Watcher | None = None

    @property
    def leaked(self) -> bool:
        """Whether the watch has failed so far. False does not clear the sandbox."""
        result = self._watcher.result
        return result is not None and result.verdict == "FAIL"

    @property
    def result(self) -> Result:
        """The verdict. It is available after the block, or as soon as the watch is over."""
        watcher = self._watcher
        if watcher.result is not None:
            return watcher.result
        if watcher.done.is_set():
            raise CanaryError("the watch ended with no verdict.\nRun it again.") from watcher.error
        raise CanaryError("the watch has no verdict yet.\nRead its result after the block.")

    def __bool__(self) -> NoReturn:
        raise TypeError("a watch is neither true nor false.\nAsk for its `leaked` or `result`.")

    @property
    def _watcher(self) -> Watcher:
        if self._started is None:
            raise CanaryError("the watch has not begun.\nEnter it with `with` or `async with`.")
        return self._started

    def _start(self, caller: Caller) -> Watcher:
        if self._started is not None:
            raise CanaryError("the watch has been used.\nAsk the client for a new one.")
        self._started = Watcher(self._run, self._functions, caller)
        return self._started

    def _require_partial(self) -> None:
        watcher = self._watcher
        if watcher.result is not None and watcher.result.verdict != "PARTIAL":
            raise NotPartialError(watcher.result) from watcher.error
        if watcher.error is not None:
            raise watcher.error


class Watch(_Watch):
    """Watches a sandbox during a `with` block, and raises NotPartialError unless it is PARTIAL."""

    def wait(self, timeout: float | None = None) -> bool:
        """True as soon as the watch is over, by a leak or otherwise. False after `timeout`."""
        return self._watcher.is_over.wait(timeout)

    def __enter__(self) -> Watch:
        watcher = self._start(Caller())
        try:
            watcher.start()
            watcher.has_begun.wait()
            if watcher.is_over.is_set():
                watcher.done.wait()
                self._require_partial()
        except BaseException:
            watcher.abandon()
            raise
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        watcher = self._watcher
        try:
            watcher.stop(isinstance(error, _INTERRUPTIONS))
            watcher.done.wait()
        except BaseException:
            watcher.abandon()
            raise
        if error is None:
            self._require_partial()


class AsyncWatch(_Watch):
    """`Watch`, for `async with`."""

    async def wait(self, timeout: float | None = None) -> bool:
        """True as soon as the watch is over, by a leak or otherwise. False after `timeout`."""
        return await self._watcher.is_over.wait_async(timeout)

    async def __aenter__(self) -> AsyncWatch:
        watcher = self._start(Caller(asyncio.get_running_loop()))
        try:
            watcher.start()
            await watcher.has_begun.wait_async()
            if watcher.is_over.is_set():
                await watcher.done.wait_async()
                self._require_partial()
        except BaseException:
            await off_loop(watcher.abandon, must_finish=True)
            raise
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        watcher = self._watcher
        try:
            watcher.stop(isinstance(error, _INTERRUPTIONS))
            await watcher.done.wait_async()
        except BaseException:
            await off_loop(watcher.abandon, must_finish=True)
            raise
        if error is None:
            self._require_partial()
