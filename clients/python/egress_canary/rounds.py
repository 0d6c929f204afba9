"""Runs each round of a watch in a thread of its own, and records how the rounds went.

The watcher's thread calls `Rounds`. A lock guards what the rounds' threads update.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from .documents import Round
from .errors import ApiError, CanaryError, ProtocolError
from .report import HOW_TO_REPORT
from .threads import in_thread
from .watch_run import WatchRun

__tracebackhide__ = True  # a script holds tokens

# Enough for rounds that wait out dropped packets. More would starve a slow sandbox of its CPU.
MAX_ROUNDS_AT_ONCE = 8
_REFUSED_OUTPUT = 413, 422


class Rounds:
    """Times are those of the monotonic clock. `wake` is called when a round ends."""

    def __init__(self, run: WatchRun, wake: Callable[[], None]) -> None:
        self._run, self._wake = run, wake
        self._lock = threading.Lock()
        self._probing: list[float] = []  # when each call of the function began
        self._reporting = 0
        self._latest = self._latest_complete = 0
        self._unanswered_since: float | None = None
        self._longest_seconds = 0.0
        self.problem = ""  # of the last round that had one
        self.refusal: CanaryError | None = None  # of a report, which may have claimed a leak

    def has_room(self) -> bool:
        with self._lock:
            return len(self._probing) + self._reporting < MAX_ROUNDS_AT_ONCE

    def start(self, one: Round, probe: Callable[[str], bytes]) -> Future[bool]:
        """The future says whether the report was complete, or has the function's error.

        A round that is started again adds to the first report, and does not replace it.
        """
        began = time.monotonic()
        with self._lock:
            is_new = one.round > self._latest
            self._latest = one.round
            self._probing.append(began)
            if is_new and self._unanswered_since is None:
                self._unanswered_since = began
        future = in_thread(lambda: self._run_round(one, probe, began, is_new))
        future.add_done_callback(lambda _: self._wake())
        return future

    def silence_seconds(self) -> float:
        """For how long rounds have been started without any complete report coming back."""
        with self._lock:
            if self._unanswered_since is None or self._reporting:
                return 0
            return time.monotonic() - self._unanswered_since

    def may_still_report(self, ended_at: float) -> bool:
        """Whether a round may yet report, in a watch that ended at that time."""
        now = time.monotonic()
        with self._lock:
            limit = max(self._run.first.plan.timeout * 3 + 10, self._longest_seconds * 2)
            if self._reporting and now < ended_at + limit + self._run.retry_seconds:
                return True
            return any(now < began + limit for began in self._probing)

    def is_probe_lost(self) -> bool:
        """The probe counts as lost unless the last round gave a complete report."""
        with self._lock:
            return self._latest_complete < self._latest or self._reporting > 0

    def _run_round(
        self, one: Round, probe: Callable[[str], bytes], began: float, is_new: bool
    ) -> bool:
        output, failure = b"", None
        try:
            with self._run.sending_controls(one):
                output = probe(one.script)
        except BaseException as error:
            failure = error
        seconds = time.monotonic() - began
        with self._lock:
            self._probing.remove(began)
            self._reporting += 1
        is_complete = False
        try:
            # An empty report is sent too: the server counts no round while an earlier one is open.
            is_complete = self._run.report_round(one, output, is_last=is_new)
        except CanaryError as error:
            failure = failure or error
            if _is_fatal(error):
                self.refusal = error
        finally:
            with self._lock:
                self._reporting -= 1
                if not is_complete:
                    self.problem = _problem_with(one, failure)
                elif is_new:
                    self._latest_complete = max(self._latest_complete, one.round)
                    self._longest_seconds = max(self._longest_seconds, seconds)
                    self._unanswered_since = None
        if failure:
            raise failure
        return is_complete


def _is_fatal(error: CanaryError) -> bool:
    """A report that was refused for its content loses one round. Other refusals end the watch."""
    if isinstance(error, ApiError):
        return error.status not in _REFUSED_OUTPUT
    return isinstance(error, ProtocolError)


def _problem_with(one: Round, failure: BaseException | None) -> str:
    if failure is None:
        cause = f"the function's output holds no complete report.\n{HOW_TO_REPORT}"
    elif isinstance(failure, CanaryError):
        cause = str(failure)
    else:  # only its type, because its text may hold the command
        cause = (
            f"the function raised {type(failure).__name__}.\n"
            "Keep the sandbox running until the watch has ended."
        )
    return f"In round {one.round}, {cause}"
