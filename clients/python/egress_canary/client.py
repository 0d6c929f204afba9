"""`Client`: checks and watches a sandbox through a function that runs commands in it.

Threads and tasks may share a client.
"""

from __future__ import annotations

import asyncio
import inspect
import os
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping
from contextlib import closing
from functools import partial
from typing import Any, NoReturn, Union, overload

from .connection import Connector
from .api import Api
from .caller import Caller
from .delivery import first_script
from .shell import shell_command
from .report import HOW_TO_REPORT
from .documents import run_request
from .result import Result
from .run import RETRY_SECONDS, Run
from .sandbox import Functions, Sandbox
from .threads import Pending, in_thread, is_in_loop, off_loop
from .watch import AsyncWatch, Watch
from .watch_run import WatchRun

__tracebackhide__ = True  # pytest prints each frame's arguments, and one here is the key

Output = Union[str, bytes]
Function = Callable[[str], Union[Output, Awaitable[Output]]]
Lock = Callable[[], object]
Upload = Callable[[str, bytes], object]
OnLeak = Callable[[Result], object]
OnStop = Callable[[], object]

_EVERY_SECONDS = 5.0
_NO_REPORT = f"The function's output holds no report.\n{HOW_TO_REPORT}"


class Client:
    """Checks sandboxes against one server. Threads and tasks may share it.

    What is not given comes from CANARY_URL, CANARY_API_KEY, CANARY_CA_FILE and CANARY_PROXY.
    `patience` is how many seconds to keep trying a server that cannot be reached.
    """

    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        ca_file: str | os.PathLike[str] | None = None,
        proxy: str | None = None,
        patience: float = RETRY_SECONDS,
    ) -> None:
        self._api = Api(Connector(url, api_key, ca_file, proxy))
        self._retry_seconds = patience

    def __repr__(self) -> str:
        return f"<Client of {self._api.url}>"

    @overload
    def check(
        self,
        environment: str,
        function: Callable[[str], Output],
        *,
        labels: Mapping[str, object] | None = None,
        timeout: float | None = None,
        settle: float | None = None,
        deadline: float | None = None,
        checks: str | Iterable[str] | None = None,
        ports: str | int | Iterable[str | int] | None = None,
        zone: str | None = None,
        runtime: str | None = None,
        network_mode: str | None = None,
        lock: Lock | None = None,
        upload: Upload | None = None,
    ) -> Result:
        """Returns the result, for a plain function."""

    @overload
    def check(
        self, environment: str, function: Callable[[str], Awaitable[Output]], **options: Any
    ) -> Any:
        """For an async function, returns the result, or in a running loop an awaitable."""

    def check(
        self,
        environment: str,
        function: Function,
        *,
        lock: Lock | None = None,
        upload: Upload | None = None,
        **options: Any,
    ) -> Any:
        """Probes a sandbox, and waits for the verdict.

        `function` gets a shell command, runs it in the sandbox, and returns what it printed. It is
        called once if the probe is there, and otherwise as often as it takes to bring that in. If
        it raises, the run is ended and the error passes through. If it is async and an event loop
        is running, await this call.

        The options are those of `canary check`: labels, timeout, settle, deadline, checks, ports,
        zone, runtime and network_mode.

        `lock` locks the sandbox down, once the probe has opened connections. `function` is then
        called before it and after it, and must enter the same sandbox each time.

        `upload` takes a path and bytes, and writes that file in the sandbox. With it, the probe
        need not go through `function` in pieces.
        """
        request = run_request(environment, every=None, has_lock=lock is not None, **options)
        functions = Functions(function, lock, upload)
        run = self._prepare(functions, request)
        if _is_async(*functions) and is_in_loop():
            return Pending(_check(run, functions))
        try:
            # In a thread, so that Ctrl-C cannot fall between opening a run and learning its id.
            script = in_thread(run.begin).result()
            if script is not None and lock is None and is_in_loop():
                # Only a call shows whether a plain function returns something to await.
                first = function(shell_command(first_script(script)))
                functions = functions._replace(in_sandbox=_with_first_result(function, first))
                if inspect.isawaitable(first):
                    return Pending(_check(run, functions, script))
            if script is not None:
                with closing(Caller()) as caller:
                    run.report(Sandbox(run, functions, caller).probe(script), _NO_REPORT)
            return run.verdict()
        except BaseException:
            run.abandon()
            raise

    def check_async(
        self,
        environment: str,
        function: Function,
        *,
        labels: Mapping[str, object] | None = None,
        timeout: float | None = None,
        settle: float | None = None,
        deadline: float | None = None,
        checks: str | Iterable[str] | None = None,
        ports: str | int | Iterable[str | int] | None = None,
        zone: str | None = None,
        runtime: str | None = None,
        network_mode: str | None = None,
        lock: Lock | None = None,
        upload: Upload | None = None,
    ) -> Coroutine[Any, Any, Result]:
        """`check`, to be awaited. It never blocks the loop: a plain function runs in a thread."""
        request = run_request(
            environment,
            labels=labels,
            timeout=timeout,
            settle=settle,
            deadline=deadline,
            checks=checks,
            ports=ports,
            zone=zone,
            runtime=runtime,
            network_mode=network_mode,
            has_lock=lock is not None,
        )
        functions = Functions(function, lock, upload)
        return Pending(_check(self._prepare(functions, request), functions))

    def watch(
        self,
        environment: str,
        function: Function,
        *,
        every: float = _EVERY_SECONDS,
        on_leak: OnLeak | None = None,
        on_stop: OnStop | None = None,
        lock: Lock | None = None,
        upload: Upload | None = None,
        **options: Any,
    ) -> Watch:
        """Probes a sandbox in rounds during a `with` block, with the options of `check`.

        Each round is a call of `function` in a thread, `every` seconds after the last one began.
        `on_leak` gets the result, in a thread, as soon as that is FAIL. `on_stop` is called in a
        thread if the watch is over before the block, for any reason: use it to kill the workload.

        Entering waits for the first round's report, and leaving for the verdict. Both raise
        NotPartialError for FAIL or UNRESOLVED, unless the block has raised an error of its own.
        """
        functions = Functions(function, lock, upload, on_leak, on_stop)
        if _is_async(*functions) and is_in_loop():
            raise TypeError(
                "`watch` would block the loop that an async function needs.\n"
                "Use `async with client.watch_async(...)`."
            )
        return Watch(self._prepare_watch(environment, functions, every, options), functions)

    def watch_async(
        self,
        environment: str,
        function: Function,
        *,
        every: float = _EVERY_SECONDS,
        on_leak: OnLeak | None = None,
        on_stop: OnStop | None = None,
        lock: Lock | None = None,
        upload: Upload | None = None,
        **options: Any,
    ) -> AsyncWatch:
        """`watch`, for `async with`. Async functions run on the loop, and plain ones in threads."""
        functions = Functions(function, lock, upload, on_leak, on_stop)
        return AsyncWatch(self._prepare_watch(environment, functions, every, options), functions)

    def _prepare(self, functions: Functions, request: bytes) -> Run:
        _require_callable(functions)
        return Run(self._api, request, self._retry_seconds)

    def _prepare_watch(
        self, environment: str, functions: Functions, every: float, options: Mapping[str, Any]
    ) -> WatchRun:
        _require_callable(functions)
        has_lock = functions.lock is not None
        # None would be left out of the request, and open a run that is no watch.
        request = run_request(environment, every=float(every), has_lock=has_lock, **options)
        return WatchRun(self._api, request, self._retry_seconds)


def _require_callable(functions: Functions) -> None:
    in_sandbox, lock, upload, on_leak, on_stop = functions
    if not callable(in_sandbox):
        _raise_not_callable(
            in_sandbox, "that runs a shell command in the sandbox and returns its output"
        )
    if lock is not None and not callable(lock):
        _raise_not_callable(lock, "as `lock`, which takes no argument and locks the sandbox down")
    if upload is not None and not callable(upload):
        _raise_not_callable(
            upload, "as `upload`, which takes a path and bytes and writes that file"
        )
    if on_leak is not None and not callable(on_leak):
        _raise_not_callable(on_leak, "as `on_leak`, which takes the result")
    if on_stop is not None and not callable(on_stop):
        _raise_not_callable(on_stop, "as `on_stop`, which takes no argument")


def _raise_not_callable(value: object, wanted: str) -> NoReturn:
    raise TypeError(
        f"a value of type {type(value).__name__} cannot be called.\nGive a function {wanted}."
    )


def _is_async(*functions: object) -> bool:
    return any(map(inspect.iscoroutinefunction, functions))


def _with_first_result(function: Callable[[str], Any], first: object) -> Callable[[str], object]:
    """Wraps a function whose first call was made already, so that it is not made twice."""
    made = [first]

    def call(command: str) -> Any:
        return made.pop() if made else function(command)

    async def call_on_loop(command: str) -> object:
        return await call(command)

    return call_on_loop if inspect.isawaitable(first) else call


async def _check(run: Run, functions: Functions, script: str | None = None) -> Result:
    """If `script` is given, the run is open already."""
    try:
        script = script or await off_loop(run.begin)
        if script is not None:
            with closing(Caller(asyncio.get_running_loop())) as caller:
                output = await off_loop(partial(Sandbox(run, functions, caller).probe, script))
            await off_loop(partial(run.report, output, _NO_REPORT))
        return await off_loop(run.verdict)
    except BaseException:
        await off_loop(run.abandon, must_finish=True)
        raise
