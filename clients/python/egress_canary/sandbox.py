"""Runs one run's probe in a sandbox, through the user's functions.

The threads of a watch's rounds share one `Sandbox`.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from .caller import Caller
from .delivery import Delivery
from .locking import LockedProbe
from .shell import quoted, shell_command
from .report import as_utf8
from .result import Result
from .run import Run

__tracebackhide__ = True  # a script holds tokens


class Functions(NamedTuple):
    """The functions that the user gave to `check` or `watch`."""

    in_sandbox: Callable[[str], object]
    lock: Callable[[], object] | None
    upload: Callable[[str, bytes], object] | None
    on_leak: Callable[[Result], object] | None = None
    on_stop: Callable[[], object] | None = None


class Sandbox:
    def __init__(self, run: Run, functions: Functions, caller: Caller) -> None:
        self._run, self._functions, self._caller = run, functions, caller
        upload = None if functions.upload is None else partial(caller.call, functions.upload)
        self._delivery = Delivery(run.programs, self._enter, upload, self._pipe)
        self.is_locked = functions.lock is None

    def probe(self, script: str) -> bytes:
        """Returns what the probe printed. If there is a lock, the first call applies it."""
        lock = self._functions.lock
        if lock is None or self.is_locked:
            return self._delivery.run(script)
        probe = LockedProbe(self._enter, self._run.report_by)
        probe.lock(self._delivery.run(script, probe.start), partial(self._caller.call, lock))
        self.is_locked = True
        return probe.finish()

    def _enter(self, *words: str) -> bytes:
        return self._call(shell_command(*words))

    def _pipe(self, text: str, *words: str) -> bytes:
        return self._call(f"echo {quoted(text)} | {shell_command(*words)}")

    def _call(self, command: str) -> bytes:
        return as_utf8(self._caller.call(self._functions.in_sandbox, command))
