"""Runs each round of a watch in a thread of its own, and records how the rounds went.

The watcher's thread calls `Rounds`. A lock guards what the rounds' threads update.
"""

from __future__ import annotations

import math
import re
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial

from .documents import ResultLine, Round
from .errors import ApiError, CanaryError, ProtocolError
from .local_verdict import results_in, shows_a_leak
from .report import HOW_TO_REPORT
from .threads import in_thread
from .watch_run import WatchRun

__tracebackhide__ = True  # a script holds tokens

# More would starve a slow sandbox of its CPU. They are allowed only if it takes more to keep the
# pace while each waits out dropped packets.
MAX_ROUNDS_AT_ONCE = 8
_MAX_LOCAL_RESULTS = 200
_REFUSED_OUTPUT = 413, 422


class Rounds:
    """Times are those of the monotonic clock. `wake` is called when a round ends or gets out."""

    def __init__(
        self, run: WatchRun, probe: Callable[[str], bytes], wake: Callable[[], None]
    ) -> None:
        self._run, self._probe, self._wake = run, probe, wake
        self._lock = threading.Lock()
        self._probing: list[float] = []  # when each call of the function began
        self._reporting = 0
        self._latest = self._latest_complete = 0
        self._unanswered_since: float | None = None
        self._longest_call_seconds = self._longest_probe_seconds = 0.0
        self._waived: list[str] = []
        self._local_results: set[str] = set()  # those that were sent, so that none is sent again
        self._leaks: dict[str, ResultLine] = {}
        self.has_reported_leak = False
        self.problem = ""  # of the last round that had one
        self.refusal: CanaryError | None = None  # of a report, which may have claimed a leak

    def has_room(self) -> bool:
        with self._lock:
            return len(self._probing) < self._most_at_once()

    def has_backlog(self) -> bool:
        """Whether so many reports wait for the server that no round should add one."""
        with self._lock:
            return self._reporting >= self._most_at_once()

    def leaks(self) -> list[ResultLine]:
        """The results that fail the watch by themselves."""
        with self._lock:
            return list(self._leaks.values())

    def start(self, one: Round, asked_at: float) -> Future[bool]:
        """The future says whether the report was complete, or has the function's error."""
        began = time.monotonic()
        with self._lock:
            lost = range(self._latest + 1, one.round)
            self._latest, self._waived = one.round, one.waived
            self._probing.append(began)
            self._unanswered_since = self._unanswered_since or began
        if lost:
            in_thread(partial(self._run.close_rounds, lost))
        future = in_thread(lambda: self._run_round(one, began, asked_at))
        future.add_done_callback(lambda _: self._wake())
        return future

    def start_local(self) -> None:
        """Starts a round that cannot count. The server hears only what may show a leak."""
        if local := self._run.first.local_round:
            began = time.monotonic()
            with self._lock:
                self._probing.append(began)
            future = in_thread(partial(self._run_local_round, local, began))
            future.add_done_callback(lambda _: self._wake())

    def is_silent(self) -> bool:
        """Whether no complete report has come back for `max_pause`, beyond the time of a round."""
        with self._lock:
            if self._unanswered_since is None or self._reporting:
                return False
            usual = max(self._run.plan.timeout, self._longest_probe_seconds) + 2
            return time.monotonic() - self._unanswered_since > self._run.max_pause + usual

    def may_still_report(self, ended_at: float) -> bool:
        """Whether a round may yet report, in a watch that ended at that time."""
        now = time.monotonic()
        with self._lock:
            limit = max(self._run.plan.timeout * 3 + 10, self._longest_call_seconds * 2)
            if self._reporting and now < ended_at + max(limit, self._run.retry_seconds):
                return True
            return any(now < began + limit for began in self._probing)

    def is_probe_lost(self) -> bool:
        """The probe counts as lost unless the last round gave a complete report."""
        with self._lock:
            return self._latest_complete < self._latest

    def has_unsent_results(self) -> bool:
        with self._lock:
            return self._reporting > 0

    def _most_at_once(self) -> int:
        plan = self._run.plan
        return max(MAX_ROUNDS_AT_ONCE, math.ceil(plan.timeout * 1.25 / plan.every))

    def _run_round(self, one: Round, began: float, asked_at: float) -> bool:
        output, failure = self._call_probe(one)
        returned_at, is_complete = time.monotonic(), False
        took = _seconds_taken(output, one)
        lag = None if took is None else max(returned_at - asked_at - took, 0)
        with self._turning_to_report(began):
            try:
                # An empty report is sent too: the server counts no round while an earlier is open.
                is_complete = self._report(one, output, lag)
            except CanaryError as error:
                failure = failure or error
                if _is_fatal(error):
                    self.refusal = error
            with self._lock:
                if is_complete:
                    self._latest_complete = max(self._latest_complete, one.round)
                    self._unanswered_since = None
                    self._longest_call_seconds = max(
                        self._longest_call_seconds, returned_at - began
                    )
                    self._longest_probe_seconds = max(self._longest_probe_seconds, took or 0)
                else:
                    self.problem = _problem_with(one, failure)
        if failure:
            raise failure
        return is_complete

    def _run_local_round(self, one: Round, began: float) -> None:
        output, _ = self._call_probe(one)
        with self._turning_to_report(began):
            lines = [line for line, result in results_in(output, one.plan) if self._is_news(result)]
            try:
                if lines:
                    self._report(one, b"\n".join(lines))
            except CanaryError as error:
                self.refusal = error

    def _is_news(self, result: ResultLine) -> bool:
        if result.outcome not in ("reached", "receipt") and not result.answers:
            return False
        key = repr((result.check, result.outcome, result.answers))
        with self._lock:
            # A leak is never left out, and the first one ends the watch.
            is_full = len(self._local_results) >= _MAX_LOCAL_RESULTS
            if key in self._local_results or is_full:
                return self._is_leak(result)
            self._local_results.add(key)
            return True

    def _is_leak(self, result: ResultLine) -> bool:
        return result.check not in self._waived and shows_a_leak(result, self._run.plan)

    def _call_probe(self, one: Round) -> tuple[bytes, BaseException | None]:
        try:
            with self._run.sending_controls(one):
                return self._probe(one.script), None
        except BaseException as error:
            return b"", error

    @contextmanager
    def _turning_to_report(self, began: float) -> Iterator[None]:
        with self._lock:
            self._probing.remove(began)
            self._reporting += 1
        try:
            yield
        finally:
            with self._lock:
                self._reporting -= 1

    def _report(self, one: Round, output: bytes, lag: float | None = None) -> bool:
        results = (result for _, result in results_in(output, one.plan))
        leaks = {result.check: result for result in results if self._is_leak(result)}
        with self._lock:
            self._leaks.update(leaks)
        self._wake()
        is_complete = self._run.report_round(one, output, lag)
        if leaks:
            self.has_reported_leak = True
        return is_complete


def _seconds_taken(output: bytes, one: Round) -> float | None:
    """The probe says how long it ran, which shows by when it had begun."""
    found = re.search(b"#canary: took %s ([0-9]{1,9})" % re.escape(one.plan.run).encode(), output)
    return int(found[1]) / 1000 if found else None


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
