"""The rounds of a watch that are under way, each in a thread, and how the others went."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from .errors import ApiError, CanaryError
from .report import HOW_TO_REPORT
from .waiting import in_thread
from .watch_run import Round, WatchRun

__tracebackhide__ = True  # a script holds tokens

# Enough for rounds that wait out dropped packets. More would starve a slow sandbox of its CPU.
MOST_AT_ONCE = 8
_REFUSED_OUTPUT = 413, 422


class Rounds:
    """Times are those of the monotonic clock. `wake` is called when a round ends."""

    def __init__(self, run: WatchRun, wake: Callable[[], None]) -> None:
        self._run, self._wake = run, wake
        self._guard = threading.Lock()
        self._probing: list[float] = []  # when each call of the function began
        self._reporting = 0
        self._latest = self._latest_whole = 0
        self._unanswered_since: float | None = None
        self._longest_seconds = 0.0
        self.problem = ""  # of the last round that had one
        self.refusal: ApiError | None = None  # of a report, which may have told of a leak

    def has_room(self) -> bool:
        with self._guard:
            return len(self._probing) + self._reporting < MOST_AT_ONCE

    def start(self, one: Round, probe: Callable[[str], bytes]) -> Future[bool]:
        """The future tells whether its report was whole, or has the function's error.

        A round that is started again adds to the first report, and does not stand in for it.
        """
        began = time.monotonic()
        with self._guard:
            is_new = one.number > self._latest
            self._latest = one.number
            self._probing.append(began)
            if is_new and self._unanswered_since is None:
                self._unanswered_since = began
        future = in_thread(lambda: self._make(one, probe, began, is_new))
        future.add_done_callback(lambda _: self._wake())
        return future

    def silence_seconds(self) -> float:
        """For how long the function has had rounds, and given no whole report."""
        with self._guard:
            if self._unanswered_since is None or self._reporting:
                return 0
            return time.monotonic() - self._unanswered_since

    def are_awaited(self, ended_at: float) -> bool:
        """Whether a round may yet report, in a watch that ended at that time."""
        now = time.monotonic()
        with self._guard:
            limit = max(self._run.terms.timeout * 3 + 10, self._longest_seconds * 2)
            if self._reporting and now < ended_at + limit + self._run.patience:
                return True
            return any(now < began + limit for began in self._probing)

    def is_lost(self) -> bool:
        """A pause that no later round has ended is the loss of the probe."""
        with self._guard:
            return self._latest_whole < self._latest or self._reporting > 0

    def _make(self, one: Round, probe: Callable[[str], bytes], began: float, is_new: bool) -> bool:
        output, failure = b"", None
        try:
            with self._run.controls_of(one):
                output = probe(one.script)
        except BaseException as error:
            failure = error
        seconds = time.monotonic() - began
        with self._guard:
            self._probing.remove(began)
            self._reporting += 1
        is_whole = False
        try:
            # Even an empty one, since the server tallies no round while an earlier one is open.
            is_whole = self._run.report_round(one, output, is_last=is_new)
        except CanaryError as error:
            failure = failure or error
            if isinstance(error, ApiError) and error.status not in _REFUSED_OUTPUT:
                self.refusal = error
        finally:
            with self._guard:
                self._reporting -= 1
                if not is_whole:
                    self.problem = _problem_with(one, failure)
                elif is_new:
                    self._latest_whole = max(self._latest_whole, one.number)
                    self._longest_seconds = max(self._longest_seconds, seconds)
                    self._unanswered_since = None
        if failure:
            raise failure
        return is_whole


def _problem_with(one: Round, failure: BaseException | None) -> str:
    if failure is None:
        cause = f"the function's output holds no whole report.\n{HOW_TO_REPORT}"
    elif isinstance(failure, CanaryError):
        cause = str(failure)
    else:  # its type alone, since its text may hold the command
        cause = (
            f"the function raised {type(failure).__name__}.\n"
            "Keep the sandbox running until the watch has ended."
        )
    return f"In round {one.number}, {cause}"
