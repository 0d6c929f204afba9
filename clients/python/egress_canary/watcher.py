"""Drives one watch from its opening to its verdict.

A round is left out if too many are under way. While the server restarts, the last round is
repeated. If the server stays away for longer than both `patience` and the policy's `max_pause`,
the watch ends with ApiError.

One thread of its own starts the rounds, and another waits for the verdict. Any thread may call
`stop` and `abandon`, and wait for the signals.
"""

from __future__ import annotations

import threading
import time
from concurrent.futures import Future

from .api import is_temporary
from .caller import Caller
from .documents import Round
from .errors import ApiError
from .result import Result
from .rounds import Rounds
from .sandbox import Functions, Sandbox
from .threads import Signal, in_thread
from .watch_run import WatchRun

__tracebackhide__ = True  # a script holds tokens

_TICK_SECONDS = 0.25
_SILENT = (
    "The function did not return in time.\n"
    "Keep the sandbox running until the watch has ended, and let it take several commands at once."
)
_INTERRUPTED = "The watch was interrupted.\nRun it again, to its end."


class Watcher:
    """Call `start`, and later `stop` or `abandon`. Once `done` is set, it has a `result`, an
    `error`, or both."""

    def __init__(self, run: WatchRun, functions: Functions, caller: Caller) -> None:
        self._run, self._functions, self._caller = run, functions, caller
        self._wake = threading.Event()
        self._rounds = Rounds(run, self._wake.set)
        self._sandbox = Sandbox(run, functions, caller)
        self._stopped_at: float | None = None
        self._is_interrupted = self._has_sent_end = False
        self.has_begun = Signal()  # the first round has reported, or `done` is set
        self.is_over = Signal()  # no more rounds will start
        self.done = Signal()  # the watch is over, and on_leak has returned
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
            is_probed = self._run.begin() is not None
            verdict = in_thread(self._await_verdict)
            try:
                if is_probed:
                    self._watch()
            except BaseException:
                if self.result is None:
                    raise
            self._has_sent_end = True
            verdict.result()
        except BaseException as error:
            self.error = error
        try:
            self.abandon()
        finally:
            for signal in (self.is_over, self.done, self.has_begun):
                signal.set()

    def _await_verdict(self) -> None:
        try:
            while self.result is None:
                is_last_try = self._has_sent_end
                try:
                    self.result = self._run.verdict()
                except ApiError as error:
                    if is_last_try or not is_temporary(error) or not self._run.wait_to_retry():
                        raise
        finally:
            self.is_over.set()
            self._wake.set()
        if self.result.verdict == "FAIL" and self._functions.on_leak:
            self._caller.call(self._functions.on_leak, self.result)

    def _watch(self) -> None:
        is_answered = self._start_rounds()
        ended_at = self._stopped_at or time.monotonic()
        while is_answered and self._should_continue() and self._rounds.may_still_report(ended_at):
            self._sleep(_TICK_SECONDS)
        if self.result is not None or self._run.has_ended:
            return
        # An interrupt may have killed the probe's tools too, and a killed attempt looks blocked.
        is_lost = not is_answered or not self._should_continue() or self._rounds.is_probe_lost()
        problem = _INTERRUPTED if self._is_interrupted else self._rounds.problem
        self._run.end(ended_at, is_lost, problem or _SILENT * is_lost)

    def _start_rounds(self) -> bool:
        """Starts rounds until the watch stops. Returns False if the function stops reporting."""
        latest = self._run.first
        every = latest.plan.every
        first = self._rounds.start(latest, self._sandbox.probe)
        due = time.monotonic() + every
        while self._should_continue() and self._stopped_at is None:
            if not self._is_answering(first):
                return False
            now = time.monotonic()
            if now >= due:
                due = max(due + every, now + every / 2)
                if self._sandbox.is_locked and self._rounds.has_room():
                    latest = self._start_round_after(latest)
            self._sleep(min(due - time.monotonic(), _TICK_SECONDS))
        return True

    def _is_answering(self, first: Future[bool]) -> bool:
        if not first.done():
            return time.monotonic() < self._run.report_by
        if not first.result():
            return False
        self.has_begun.set()
        return self._rounds.silence_seconds() <= self._run.max_pause

    def _start_round_after(self, latest: Round) -> Round:
        try:
            if new := self._run.next_round():
                self._rounds.start(new, self._sandbox.probe)
                return new
        except ApiError as error:
            if not is_temporary(error):
                raise
            # Listeners keep recording while the API is down, so the last round is repeated.
            if latest.round > 1 or self._functions.lock is None:
                self._rounds.start(latest, self._sandbox.probe)
        return latest

    def _should_continue(self) -> bool:
        if self._rounds.refusal:
            raise self._rounds.refusal
        return not (self.is_over.is_set() or self._run.has_ended or self._is_interrupted)

    def _sleep(self, seconds: float) -> None:
        self._wake.wait(max(seconds, 0))
        self._wake.clear()
