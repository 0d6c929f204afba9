"""A child process with its input and output, on any operating system.

Its own threads move the data. Any thread may call `wait` and `stop`.
"""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import IO

MAX_OUTPUT_BYTES = 64 << 20
_GRACE_SECONDS = 1.0
_SECRET_VARIABLES = {"CANARY_API_KEY", "CANARY_DATABASE_URL", "CANARY_HOST", "CANARY_URL_HTTPS"}


def environment_without_secrets() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _SECRET_VARIABLES}


def _chunks(pipe: IO[bytes] | None) -> Iterator[bytes]:
    assert pipe
    with pipe:
        while chunk := pipe.read(65536):
            yield chunk


class Child:
    """Starts at once, or raises OSError. A child that prints over MAX_OUTPUT_BYTES is stopped."""

    def __init__(
        self,
        command: Sequence[str],
        standard_input: bytes,
        environment: Mapping[str, str],
        relay_errors: Callable[[Iterator[bytes]], None] | None = None,
        has_own_group: bool = True,
    ) -> None:
        self.output = bytearray()
        self._has_own_group = has_own_group
        self._has_ended = False
        self._process = subprocess.Popen(
            command,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if relay_errors else subprocess.DEVNULL,
            env=environment,
            start_new_session=has_own_group,
        )
        self._readers = [threading.Thread(target=self._collect, daemon=True)]
        if relay_errors:
            errors = _chunks(self._process.stderr)
            self._readers.append(threading.Thread(target=relay_errors, args=[errors], daemon=True))
        feeder = threading.Thread(target=self._feed, args=[standard_input], daemon=True)
        for thread in (feeder, *self._readers):
            thread.start()

    def wait(self, until: float) -> int | None:
        """Returns the exit status, or None if it was stopped at `until` on the monotonic clock."""
        try:
            status = self._process.wait(max(until - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            status = None
            self.stop()
        # What it left running may hold the pipes open for ever, as ssh's ControlPersist does.
        drained_by = time.monotonic() + (0.1 if status is None else _GRACE_SECONDS)
        for reader in self._readers:
            reader.join(max(drained_by - time.monotonic(), 0))
        self._has_ended = True
        return status

    def stop(self) -> None:
        if self._has_ended:  # another process may have its id by now
            return
        self._signal(is_final=False)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
        self._signal(is_final=True)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
        self._has_ended = True

    def _signal(self, is_final: bool) -> None:
        with suppress(ProcessLookupError, PermissionError):
            if sys.platform != "win32" and self._has_own_group:
                os.killpg(self._process.pid, signal.SIGKILL if is_final else signal.SIGTERM)
            elif is_final:
                self._process.kill()
            else:
                self._process.terminate()

    def _feed(self, content: bytes) -> None:
        assert self._process.stdin
        # A child that does not read its input prints no report, and that is the error to show.
        with suppress(OSError), self._process.stdin as pipe:
            while content:
                content = content[pipe.write(content) :]

    def _collect(self) -> None:
        for chunk in _chunks(self._process.stdout):
            self.output += chunk
            if len(self.output) > MAX_OUTPUT_BYTES:
                return self.stop()
