"""Drives one watch from its opening to its verdict.

The watch stops by itself if the probe gets out or is lost, or if it has not been covered for
`max_pause`. If the server then gives no verdict in time, the result is a local one.

One thread of its own drives it, and never waits for the server once the watch is open. Any thread
may call `stop` and `abandon`, and wait for the signals.
"""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from .api import is_temporary
from .caller import Caller
from .coverage import NO_ANSWER, CoverageMonitor
from .documents import Ending
from .errors import ApiError, printable
from .local_verdict import local_doubt, local_failure
from .pace import Pace
from .result import Result
from .rounds import Rounds
from .sandbox import Functions, Sandbox
from .threads import Signal, in_thread
from .watch_run import WatchRun

__tracebackhide__ = True  # a script holds tokens

_TICK_SECONDS = 0.25
# A workload runs on unwatched until the watch is over, so these waits are short.
_ABSENT_SERVER_SECONDS = 0.3
_REACH_SERVER_SECONDS = 2.0
_LAST_VERDICT_SECONDS = 5.0
# The server may wait a minute for a listener, and have many watches to judge.
_VERDICT_SECONDS = 150.0
_SILENT = (
    "The function did not return in time.\n"
    "Keep the sandbox running until the watch has ended, and let it take several commands at once."
)
_INTERRUPTED = "The watch was interrupted.\nRun it again, to its end."
_NO_VERDICT = "The server did not answer at the watch's end.\nRun `canary doctor`."


class Watcher:
    """Call `start`, and later `stop` or `abandon`. Once `done` is set, it has a `result`, an
    `error`, or both."""

    def __init__(self, run: WatchRun, functions: Functions, caller: Caller) -> None:
        self._run, self._functions, self._caller = run, functions, caller
        self._wake = threading.Event()
        self._sandbox = Sandbox(run, functions, caller)
        self._rounds = Rounds(run, self._sandbox.probe, self._wake.set)
        self._verdict: Future[Result] = Future()
        self._stopped_at: float | None = None
        self._is_interrupted = False
        self.has_begun = Signal()  # the first round has reported, or `done` is set
        self.is_over = Signal()  # no more rounds will start
        self.done = Signal()  # the watch is over, and on_leak and on_stop have returned
        self.result: Result | None = None
        self.error: BaseException | None = None

    def start(self) -> None:
        in_thread(self._run_to_end)

    def stop(self, is_interrupted: bool) -> None:
        self._is_interrupted, self._stopped_at = is_interrupted, time.monotonic()
        self._wake.set()

    def abandon(self) -> None:
        self.stop(is_interrupted=True)
        self._caller.close()
        self._run.abandon()

    def _run_to_end(self) -> None:
        try:
            self.result = self._run.verdict() if self._run.begin() is None else self._watch()
        except BaseException as error:
            self.error = error
        is_in_block = self.has_begun.is_set() and self._stopped_at is None
        self.is_over.set()
        if is_in_block:
            self._call_back(self._functions.on_stop)
        if self.result is not None and self.result.verdict == "FAIL":
            self._call_back(self._functions.on_leak, self.result)
        elif is_in_block:
            why = printable(str(self.result if self.error is None else self.error))
            logging.getLogger("egress_canary").warning("The sandbox is no longer watched: %s", why)
        try:
            self.abandon()
        finally:
            self.done.set()
            self.has_begun.set()

    def _call_back(self, function: Callable[..., object] | None, *arguments: object) -> None:
        try:
            if function:
                self._caller.call(function, *arguments)
        except BaseException as error:
            self.error = self.error or error

    def _await_verdict(self) -> Result:
        while True:
            try:
                return self._run.verdict()
            except ApiError as error:
                if not is_temporary(error) or not self._run.pause():
                    raise

    def _watch(self) -> Result:
        self._verdict = in_thread(self._await_verdict)
        self._verdict.add_done_callback(lambda _: self._wake.set())
        pace = Pace(self._run, self._rounds, self._wake.set)
        ending: Ending
        try:
            ending, problem = self._run_rounds(pace)
            ended_at = time.monotonic()
            if ending == "launcher":
                ending, problem = self._await_last_rounds(ended_at)
        except BaseException:
            if not self._verdict.done() and not self._rounds.leaks():
                raise
            ending, problem, ended_at = "probe_lost", "", time.monotonic()
        seconds_to_reach = _ABSENT_SERVER_SECONDS if pace.is_late else _REACH_SERVER_SECONDS
        if self._rounds.leaks():
            return self._conclude_leak(seconds_to_reach)
        return self._conclude(ending, problem, ended_at, seconds_to_reach)

    def _run_rounds(self, pace: Pace) -> tuple[Ending, str]:
        """Returns why the watch must end, and the problem if there is one."""
        first = self._rounds.start(self._run.first, self._run.first_asked_at)
        coverage = CoverageMonitor(self._run)
        # Local rounds do not count, so an end during an outage waits for rounds that may.
        while self._should_continue() and (
            self._stopped_at is None or pace.is_late or pace.is_recovering
        ):
            if not self._is_answering(first):
                return "probe_lost", self._rounds.problem or _SILENT
            due = time.monotonic() + _TICK_SECONDS
            if self._sandbox.is_locked:
                due = min(due, pace.step())
            else:
                pace.hold()
            if self._is_starved_of_rounds(pace):
                if not pace.is_late:
                    return "probe_lost", self._rounds.problem or _SILENT
                return "not_covered", self._not_covered(pace.error)
            if cause := coverage.lapse():
                return "not_covered", self._not_covered(cause)
            self._sleep(due - time.monotonic())
        return "launcher", ""

    def _is_answering(self, first: Future[bool]) -> bool:
        if not first.done():
            return time.monotonic() < self._run.report_by
        if not first.result() or self._rounds.leaks():
            return False
        self.has_begun.set()
        return not self._rounds.is_silent()

    def _is_starved_of_rounds(self, pace: Pace) -> bool:
        """Only the server's rounds count, so this needs no word from it."""
        now = time.monotonic()
        if self._stopped_at is not None and now - self._stopped_at > self._run.retry_seconds:
            return pace.is_late
        return now - pace.issued_at > self._run.max_pause + 1

    def _not_covered(self, cause: str) -> str:
        return (
            f"The watch has not been covered, and max_pause is {self._run.max_pause:g} s: "
            f"{cause}.\n{self._rounds.problem or 'Run `canary doctor`.'}"
        )

    def _await_last_rounds(self, ended_at: float) -> tuple[Ending, str]:
        while self._should_continue() and self._rounds.may_still_report(ended_at):
            self._sleep(_TICK_SECONDS)
        # An interrupt may have killed the probe's tools too, and a killed attempt looks blocked.
        if self._is_interrupted:
            return "probe_lost", _INTERRUPTED
        if self._rounds.has_unsent_results():
            return "not_covered", self._not_covered(NO_ANSWER)
        if self._rounds.is_probe_lost():
            return "probe_lost", self._rounds.problem or _SILENT
        return "launcher", self._rounds.problem

    def _conclude_leak(self, seconds_to_reach: float) -> Result:
        """The server's verdict says more than ours, and comes in half a second if all is well."""
        self._wait(seconds_to_reach, lambda: self._rounds.has_reported_leak)
        if self._rounds.has_reported_leak:
            self._wait(_LAST_VERDICT_SECONDS)
        if self._verdict.done() and not self._verdict.exception():
            if (result := self._verdict.result()).verdict == "FAIL":
                return result
        in_thread(lambda: self._run.end(time.monotonic(), "leak", ""))
        return local_failure(self._run.plan, self._rounds.leaks())

    def _conclude(
        self, ending: Ending, problem: str, ended_at: float, seconds_to_reach: float
    ) -> Result:
        if self._verdict.done():
            return self._verdict.result()
        end = in_thread(lambda: self._run.end(ended_at, ending, problem))
        end.add_done_callback(lambda _: self._wake.set())
        is_clean = ending == "launcher"
        self._wait(max(self._run.retry_seconds * is_clean, seconds_to_reach), end.done)
        if end.done() and not self._verdict.done():
            end.result()
            settle = 0 if ending == "not_covered" else self._run.plan.settle
            self._wait(settle + (_VERDICT_SECONDS if is_clean else _LAST_VERDICT_SECONDS))
        if self._verdict.done():
            return self._verdict.result()
        if self._rounds.leaks():  # of a round that was under way
            return local_failure(self._run.plan, self._rounds.leaks())
        return local_doubt(self._run.plan, ending, _NO_VERDICT if is_clean else problem)

    def _should_continue(self) -> bool:
        if self._rounds.refusal:
            raise self._rounds.refusal
        return not (self._verdict.done() or self._rounds.leaks() or self._is_interrupted)

    def _wait(self, seconds: float, is_done: Callable[[], bool] = lambda: False) -> None:
        """Until `is_done`, or the server's verdict."""
        until = time.monotonic() + seconds
        while not (self._verdict.done() or is_done()) and time.monotonic() < until:
            self._sleep(min(until - time.monotonic(), _TICK_SECONDS))

    def _sleep(self, seconds: float) -> None:
        self._wake.wait(max(seconds, 0))
        self._wake.clear()
