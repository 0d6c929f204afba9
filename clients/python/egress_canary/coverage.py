"""Asks the server whether a watch is still covered, in a thread of its own.

Any thread may call `lapse`, which never waits for the server.
"""

from __future__ import annotations

import time

from .errors import CanaryError
from .threads import in_thread
from .watch_run import WatchRun

NO_ANSWER = "the server does not answer"


def cause_of(error: CanaryError) -> str:
    return str(error).partition("\n")[0].rstrip(".")


class CoverageMonitor:
    """It starts at once, and ends when the run is abandoned."""

    def __init__(self, run: WatchRun) -> None:
        self._run = run
        self._lapse = ""
        self._error = NO_ANSWER
        self._unanswered_since: float | None = None
        in_thread(self._ask_until_lapse)

    def lapse(self) -> str:
        """Why the watch has not been covered for `max_pause`. Empty if it may have been."""
        since = self._unanswered_since
        if since is not None and time.monotonic() - since > self._run.max_pause + 1:
            return self._error
        return self._lapse

    def _ask_until_lapse(self) -> None:
        seconds = 0.0
        while not self._lapse and self._run.pause(seconds):
            self._unanswered_since = self._unanswered_since or time.monotonic()
            try:
                status = self._run.status()
            except CanaryError as error:
                self._error, seconds = cause_of(error), 0.5
                continue
            self._unanswered_since, self._error, seconds = None, NO_ANSWER, status.ask_in
            if status.lapsed:
                self._lapse = status.cause
