"""The blocking steps of one run: open it, report, and wait for the verdict.

Any thread may call a step, in that order. `abandon` may be called from another thread at any time.
"""

from __future__ import annotations

import shutil
import threading
import time
from contextlib import suppress
from urllib.parse import quote

from .api import Api
from .child import Child
from .controls import local_program, start_controls, target_results
from .documents import AcceptedReport, DocumentError, Plan, RunState, parse, read
from .errors import ApiError, CanaryError
from .programs import Programs
from .report import make_report
from .result import Result

__tracebackhide__ = True  # a sandbox's output may hold tokens

RETRY_SECONDS = 60.0
# A server that was never reached is more often a wrong URL than a restart.
_OPEN_RETRY_SECONDS = 15.0
_ABANDON_SECONDS = 4.0
_POLL_SECONDS = 20


class Run:
    """Call `begin`, `report` and `verdict`. After any failure, call `abandon`."""

    # The path and the body that end a run early. An empty report does.
    _ABANDON_REQUEST: tuple[str, bytes | None] = "/report", None
    plan: Plan  # set once `begin` has returned

    def __init__(self, api: Api, request: bytes, retry_seconds: float) -> None:
        self._api, self._request, self.retry_seconds = api, request, retry_seconds
        self._stop = threading.Event()
        self._step_lock = threading.Lock()
        self._id = ""
        self._controls: Child | None = None
        self._local_program = b""
        self._is_open_to_reports = False
        self._has_our_report = False
        self._problem = ""
        self.report_by = 0.0  # on the monotonic clock
        self.programs = Programs(api, retry_seconds, self._stop)

    def begin(self, with_programs: bool = False) -> str | None:
        """Opens the run, starts its controls and returns its script.

        Returns None if the policy fails the run without a probe.
        """
        with self._step_lock:
            if self._open().unprobed:
                return None
            self._is_open_to_reports = True
            script = self._fetch_script(with_programs)
            # A server that has handed out controls expects them, so ask only if they can be sent.
            if shell := shutil.which("sh"):
                self._local_program = local_program(self.programs)
                controls = self._call("POST", "/controls/script?programs=false")
                self._controls = start_controls(shell, self._local_program + controls)
            return script.decode("utf-8", "replace")

    def report(self, output: bytes, problem_if_empty: str) -> None:
        """Sends what the probe printed, with the launcher's results for the targets."""
        with self._step_lock:
            live, report = self._with_target_results(output, self._id)
            try:
                reply = self._call("POST", "/report?" + live, report)
            except ApiError as error:
                if error.status != 409:
                    raise
                self._problem = str(error)  # too late, so the verdict is made without it
            else:
                self._has_our_report = self._api.read(AcceptedReport, reply).results > 0
                self._problem = "" if self._has_our_report else problem_if_empty
            self._is_open_to_reports = False

    def verdict(self) -> Result:
        while not self._stop.is_set():
            result = self._poll()
            if result is None:
                continue
            self._is_open_to_reports = False
            if result.verdict == "PARTIAL" and not self._has_our_report:
                raise CanaryError(
                    f"the verdict of run {self._id} does not rest on this probe's report.\n"
                    + (self._problem or "Run the check again.")
                )
            return result
        raise CanaryError("the check was abandoned.\nRun it again, to its end.")

    def abandon(self) -> None:
        """Ends the run as UNRESOLVED or FAIL, so that it does not stay open until its deadline."""
        self._stop.set()
        if self._controls:
            self._controls.stop()
        # A step in another thread may be opening the run at this moment.
        if not self._step_lock.acquire(timeout=_ABANDON_SECONDS):
            return
        try:
            if self._controls:
                self._controls.stop()
            if self._is_open_to_reports:
                self._is_open_to_reports = False
                path, body = self._ABANDON_REQUEST
                # If this fails, the deadline ends the run. The caller's own error matters more.
                with suppress(CanaryError):
                    self._api.call(
                        "POST",
                        self._path(path),
                        body,
                        retry_seconds=min(self.retry_seconds, _ABANDON_SECONDS),
                        stop=threading.Event(),
                        timeout=_ABANDON_SECONDS,
                    )
        finally:
            self._step_lock.release()

    def _open(self) -> Plan:
        reply = self._api.call(
            "POST",
            "/v1/runs",
            self._request,
            retry_seconds=min(self.retry_seconds, _OPEN_RETRY_SECONDS),
            stop=self._stop,
            is_repeatable=False,
        )
        plan = self._api.read(Plan, reply)
        self._id, self.plan = plan.run, plan
        # A little early, so that what the probe has printed by then still makes the deadline.
        self.report_by = time.monotonic() + max(plan.deadline - 1.5, plan.deadline * 0.8)
        return plan

    def _fetch_script(self, with_programs: bool) -> bytes:
        return self._call("GET", "/script" if with_programs else "/script?programs=false")

    def _poll(self) -> Result | None:
        """Returns None if the run is still open after one wait."""
        reply = self._call("GET", f"?wait={_POLL_SECONDS}")
        with self._api.reading():
            document = parse(reply)
            state = read(RunState, document)
            if state.run != self._id:
                raise DocumentError("it is about another run")
            return None if state.verdict is None else Result(document, self._problem)

    def _with_target_results(self, output: bytes, run: str) -> tuple[str, bytes]:
        """Returns the query parameter that lists the live targets, and the whole report."""
        live: list[str] = []
        lines: list[bytes] = []
        if self._controls:
            self._controls.wait(self.report_by)
            live, lines = target_results(bytes(self._controls.output), run)
        return "live=" + quote(",".join(live), safe=""), make_report(output, lines)

    def _path(self, rest: str) -> str:
        return "/v1/runs/" + quote(self._id, safe="") + rest

    def _call(self, method: str, path: str, report: bytes | None = None) -> bytes:
        return self._api.call(
            method,
            self._path(path),
            report,
            content_type="application/jsonl",
            retry_seconds=self.retry_seconds,
            stop=self._stop,
        )
