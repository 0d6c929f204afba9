"""Probes before and after a lock, through a function that has no standard input.

One thread uses a `LockedProbe`. lock.sh is the side that runs in the sandbox.
"""

from __future__ import annotations

import math
import pkgutil
import re
import secrets
import time
from collections.abc import Callable
from contextlib import suppress

from .delivery import Enter
from .errors import CanaryError
from .report import HOW_TO_REPORT

__tracebackhide__ = True  # a command holds tokens

_SAME_SANDBOX = (
    "With a lock, each call of the function must enter the same sandbox, and what one starts in "
    "the background must keep running."
)
_PROBLEMS = {
    "tools": "the sandbox lacks mkdir, rm or sleep, which a lock needs.\n"
    "Add them, or use `canary check --lock`.",
    "folder": "the sandbox has no writable directory, which a lock needs.\n"
    "Name one with TMPDIR there, or use `canary check --lock`.",
    "ended": "the probe ended, or met the deadline, before it was ready for the lock.\n"
    "Give the sandbox more resources, or the run a longer deadline.",
    "missing": f"the probe's directory was gone after the lock.\n{_SAME_SANDBOX}",
    "killed": f"the probe was gone after the lock.\n{_SAME_SANDBOX}",
}
_NO_OUTCOME = f"the function's output lacks the command's last line.\n{HOW_TO_REPORT}"


def _steps_script() -> str:
    """lock.sh without comments or indentation, because some SDKs limit a command's length."""
    lines = map(str.strip, (pkgutil.get_data(__package__, "lock.sh") or b"").decode().splitlines())
    return "\n".join(line for line in lines if line and not line.startswith("#"))


class LockedProbe:
    """One probe that holds connections. `until` is its deadline, on the monotonic clock."""

    def __init__(self, enter: Enter, until: float) -> None:
        self._enter, self._until = enter, until
        self._name = ""

    def start(self, *words: str) -> bytes:
        """Runs `sh -c WORDS...` in the background, until that holds its connections or ends."""
        self._name = "canary-" + secrets.token_hex(8)
        return self._step("start", *words)

    def lock(self, started: bytes, lock: Callable[[], object]) -> None:
        """`started` is what the last `start` returned."""
        self._require("holding", started)
        if time.monotonic() > self._until:
            raise CanaryError(
                "the function did not return before the deadline, so the lock was not called.\n"
                "It must not wait for what the command leaves in the background."
            )
        try:
            lock()
            if time.monotonic() > self._until:
                raise CanaryError(
                    "the lock did not end before the deadline.\nGive a longer deadline."
                )
        except Exception:
            # If this fails, the probe exits at the deadline. The lock's own error matters more.
            with suppress(Exception):
                self._step("discard")
            raise

    def finish(self) -> bytes:
        """Lets the probe go on, and returns what it printed after the lock."""
        output = self._step("finish")
        self._require("finished", output)
        return output

    def _step(self, step: str, *words: str) -> bytes:
        seconds = max(math.ceil(self._until - time.monotonic()), 1)
        return self._enter(_steps_script(), "sh", self._name, step, str(seconds), *words)

    def _require(self, expected: str, output: bytes) -> None:
        found = re.search(self._name.encode() + b":([a-z]+)", output)
        outcome = found[1].decode() if found else ""
        if outcome != expected:
            raise CanaryError(_PROBLEMS.get(outcome, _NO_OUTCOME))
