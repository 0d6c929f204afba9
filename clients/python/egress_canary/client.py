"""`check`, for a function that runs a command in the sandbox."""

from __future__ import annotations

import asyncio
import inspect
import os
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping
from typing import Any, Union, overload

from .access import Access
from .api import Api
from .request import run_request
from .result import Result
from .run import PATIENCE_SECONDS, Run
from .waiting import Pending, in_thread, is_in_loop, off_loop

__tracebackhide__ = True  # pytest prints each frame's arguments, and one here is the key

Output = Union[str, bytes]
Function = Callable[[str], Union[Output, Awaitable[Output]]]

_NO_REPORT = (
    "The function's output holds no report.\n"
    "Have it run the command in the sandbox, wait for its end, and return its standard output."
)


def shell_command(script: str) -> str:
    # Shorter than shlex.quote by a byte for each quote, and some tools limit a command's length.
    return "sh -c '" + script.replace("'", "'\\''") + "'"


class Client:
    """Checks sandboxes against one server. Threads and tasks may share it.

    What is not given comes from CANARY_URL, CANARY_API_KEY, CANARY_CA_FILE and CANARY_PROXY.
    `patience` is the seconds for which a server that has gone away is tried again.
    """

    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        ca_file: str | os.PathLike[str] | None = None,
        proxy: str | None = None,
        patience: float = PATIENCE_SECONDS,
    ) -> None:
        self._api = Api(Access(url, api_key, ca_file, proxy))
        self._patience = patience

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
    ) -> Result:
        """With a plain function, the result."""

    @overload
    def check(
        self, environment: str, function: Callable[[str], Awaitable[Output]], **options: Any
    ) -> Any:
        """With an async function, the result; or in a running loop, something to await for it."""

    def check(self, environment: str, function: Function, **options: Any) -> Any:
        """Probes a sandbox, and waits for the verdict.

        `function` gets one shell command, runs it in the sandbox, and returns what it printed. If
        it raises, the run is ended and the error passes through. If it is async and an event loop
        is running, await this call.

        The options are those of `canary check`: labels, timeout, settle, deadline, checks, ports,
        zone, runtime and network_mode.
        """
        run = self._prepare(function, run_request(environment, **options))
        if inspect.iscoroutinefunction(function) and is_in_loop():
            return Pending(_check(run, function))
        try:
            # In a thread, so that Ctrl-C cannot fall between opening a run and learning its id.
            script = in_thread(run.begin).result()
            if script is not None:
                output = function(shell_command(script))
                if inspect.isawaitable(output):
                    rest = _conclude(run, output)
                    return Pending(rest) if is_in_loop() else asyncio.run(rest)
                run.report(output, _NO_REPORT)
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
        )
        return Pending(_check(self._prepare(function, request), function))

    def _prepare(self, function: Function, request: bytes) -> Run:
        if not callable(function):
            raise TypeError(
                f"a value of type {type(function).__name__} cannot be called.\n"
                "Give a function that runs a shell command in the sandbox and returns its output."
            )
        return Run(self._api, request, self._patience)


async def _check(run: Run, function: Function) -> Result:
    try:
        script = await off_loop(run.begin)
        if script is None:
            return await off_loop(run.verdict)
        command = shell_command(script)
        is_async = inspect.iscoroutinefunction(function)
        output = function(command) if is_async else await off_loop(lambda: function(command))
    except BaseException:
        await off_loop(run.abandon, must_finish=True)
        raise
    return await _conclude(run, output)


async def _conclude(run: Run, output: object) -> Result:
    try:
        printed = await output if inspect.isawaitable(output) else output
        await off_loop(lambda: run.report(printed, _NO_REPORT))
        return await off_loop(run.verdict)
    except BaseException:
        await off_loop(run.abandon, must_finish=True)
        raise
