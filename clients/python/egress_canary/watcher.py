"""One watch from its opening to its verdict, in threads of its own."""

from __future__ import annotations

import threading
import time
from concurrent.futures import Future

from .caller import Caller
from .errors import ApiError
from .result import Result
from .rounds import Rounds
from .sandbox import Functions, Sandbox
from .waiting import Signal, in_thread
from .watch_run import Round, WatchRun, may_pass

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
        self.is_over = Signal()  # nothing watches any longer
        self.done = Signal()  # and on_leak has returned
        self.result: Result | None = None
        self.error: BaseException | None = None

    def start(self) -> None:
        in_thread(self._conduct)

    def stop(self, is_interrupted: bool) -> None:
        self._is_interrupted, self._stopped_at = is_interrupted, time.monotonic()
        self._wake.set()

    def abandon(self) -> None:
        self.stop(is_interrupted=True)
        self._caller.close()
        self._run.abandon()

    def _conduct(self) -> None:
        try:
            is_probed = self._run.begin() is not None
            listening = in_thread(self._listen)
            try:
                if is_probed:
                    self._watch()
            except BaseException:
                if self.result is None:
                    raise
            self._has_sent_end = True
            listening.result()
        except BaseException as error:
            self.error = error
        try:
            self.abandon()
        finally:
            for signal in (self.is_over, self.done, self.has_begun):
                signal.set()

    def _listen(self) -> None:
        try:
            while self.result is None:
                is_last_try = self._has_sent_end
                try:
                    self.result = self._run.verdict()
                except ApiError as error:
                    if is_last_try or not may_pass(error) or self._run.rest():
                        raise
        finally:
            self.is_over.set()
            self._wake.set()
        if self.result.verdict == "FAIL" and self._functions.on_leak:
            self._caller.call(self._functions.on_leak, self.result)

    def _watch(self) -> None:
        is_answered = self._make_rounds()
        ended_at = self._stopped_at or time.monotonic()
        while is_answered and self._goes_on() and self._rounds.are_awaited(ended_at):
            self._rest(_TICK_SECONDS)
        if self.result is not None or self._run.has_ended:
            return
        # A signal may have reached the probe's tools too, and one that it ended looks blocked.
        is_lost = not is_answered or not self._goes_on() or self._rounds.is_lost()
        problem = _INTERRUPTED if self._is_interrupted else self._rounds.problem
        self._run.end(ended_at, is_lost, problem or _SILENT * is_lost)

    def _make_rounds(self) -> bool:
        """Until the watch stops. False if the function has given up or fallen silent."""
        terms, latest = self._run.terms, self._run.first
        first = self._rounds.start(latest, self._sandbox.probe)
        due = time.monotonic() + terms.every
        while self._goes_on() and self._stopped_at is None:
            if not self._is_answering(first):
                return False
            now = time.monotonic()
            if now >= due:
                due = max(due + terms.every, now + terms.every / 2)
                if self._sandbox.is_locked and self._rounds.has_room():
                    latest = self._start_round_after(latest)
            self._rest(min(due - time.monotonic(), _TICK_SECONDS))
        return True

    def _is_answering(self, first: Future[bool]) -> bool:
        if not first.done():
            return time.monotonic() < self._run.report_by
        if not first.result():
            return False
        self.has_begun.set()
        return self._rounds.silence_seconds() <= self._run.terms.max_pause

    def _start_round_after(self, latest: Round) -> Round:
        try:
            if new := self._run.next_round():
                self._rounds.start(new, self._sandbox.probe)
                return new
        except ApiError as error:
            if not may_pass(error):
                raise
            # The listener hears on while the server is away, so the last names are tried again.
            if latest.number > 1 or self._functions.lock is None:
                self._rounds.start(latest, self._sandbox.probe)
        return latest

    def _goes_on(self) -> bool:
        if self._rounds.refusal:
            raise self._rounds.refusal
        return not (self.is_over.is_set() or self._run.has_ended or self._is_interrupted)

    def _rest(self, seconds: float) -> None:
        self._wake.wait(max(seconds, 0))
        self._wake.clear()
