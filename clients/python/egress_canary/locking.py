"""Probes before and after a lock, through a function that has no standard input."""

from __future__ import annotations

import math
import pkgutil
import re
import secrets
import time
from collections.abc import Callable
from contextlib import suppress

from .caller import Caller
from .errors import CanaryError
from .quoting import shell_command
from .report import HOW_TO_REPORT, as_utf8

__tracebackhide__ = True  # a command holds tokens

_SAME_SANDBOX = (
    "With a lock, each call of the function must enter the same sandbox, and what one starts in "
    "the background must outlive it."
)
_PROBLEMS = {
    "tools": "the sandbox lacks mkdir, rm or sleep, which a lock needs.\n"
    "Add them, or use `canary check --lock`.",
    "folder": "the sandbox has no writable directory, which a lock needs.\n"
    "Name one with TMPDIR there, or use `canary check --lock`.",
    "ended": "the probe ended, or met the deadline, before it was ready for the lock.\n"
    "Give the sandbox more room, or the run a longer deadline.",
    "missing": f"the probe's directory was gone after the lock.\n{_SAME_SANDBOX}",
    "killed": f"the probe was gone after the lock.\n{_SAME_SANDBOX}",
}
_NO_OUTCOME = f"the function's output lacks the command's last line.\n{HOW_TO_REPORT}"


def _steps_script() -> str:
    """Without comments or indentation, since some tools limit a command's length."""
    lines = map(str.strip, (pkgutil.get_data(__package__, "lock.sh") or b"").decode().splitlines())
    return "\n".join(line for line in lines if line and not line.startswith("#"))


class LockedProbe:
    """One probe that holds connections. `until` is its deadline, on the monotonic clock."""

    def __init__(self, caller: Caller, function: Callable[[str], object], until: float) -> None:
        self._caller, self._function, self._until = caller, function, until
        self._name = "canary-" + secrets.token_hex(8)

    def start_and_lock(self, script: str, lock: Callable[[], object]) -> None:
        self._step("start", script, expected="holding")
        if time.monotonic() > self._until:
            raise CanaryError(
                "the function did not return before the deadline, so the lock was not called.\n"
                "It must not wait for what the command leaves in the background."
            )
        try:
            self._caller.call(lock)
            if time.monotonic() > self._until:
                raise CanaryError(
                    "the lock did not end before the deadline.\nGive a longer deadline."
                )
        except Exception:
            # Failing that the probe leaves at the deadline, and the lock's error says more.
            with suppress(Exception):
                self._step("discard", expected="discarded")
            raise

    def finish(self) -> bytes:
        """What the probe printed after the lock."""
        return self._step("finish", expected="finished")

    def _step(self, step: str, *arguments: str, expected: str) -> bytes:
        seconds = max(math.ceil(self._until - time.monotonic()), 1)
        command = shell_command(_steps_script(), self._name, step, str(seconds), *arguments)
        output = as_utf8(self._caller.call(self._function, command))
        said = re.search(self._name.encode() + b":([a-z]+)", output)
        outcome = said[1].decode() if said else ""
        if outcome != expected:
            raise CanaryError(_PROBLEMS.get(outcome, _NO_OUTCOME))
        return output
