"""One run, in the blocking steps from which each way of checking is built."""

from __future__ import annotations

import shutil
import threading
import time
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import quote

from .api import Api, json_object
from .child import Child
from .controls import answers_in, local_program, start_controls
from .errors import ApiError, CanaryError
from .programs import Programs
from .report import make_report
from .result import Result

__tracebackhide__ = True  # a sandbox's output may hold tokens

PATIENCE_SECONDS = 60.0
# A server that was never reached is more often a wrong URL than a restart.
_OPENING_PATIENCE_SECONDS = 15.0
_ABANDONING_SECONDS = 4.0
_POLL_SECONDS = 20


class Run:
    """Call `begin`, `report` and `verdict`. After any failure call `abandon`, from any thread."""

    _ABANDONING: tuple[str, bytes | None] = "/report", None

    def __init__(self, api: Api, request: bytes, patience: float) -> None:
        self._api, self._request, self.patience = api, request, patience
        self._stop = threading.Event()
        self._step = threading.Lock()
        self._id = ""
        self._controls: Child | None = None
        self._local_program = b""
        self._has_programs = True  # an older server has none, and refuses to be asked about them
        self._is_open_to_reports = False
        self._is_on_our_report = False
        self._complaint = ""
        self.report_by = 0.0  # on the monotonic clock
        self.programs = Programs(partial(api.call, "GET", patience=patience, stop=self._stop))

    def begin(self, with_programs: bool = False) -> str | None:
        """Opens the run, starts its controls and returns its script. None if it failed unprobed."""
        with self._step:
            plan = self._open()
            if plan.get("unprobed"):
                return None
            self._is_open_to_reports = True
            self._has_programs = self.programs.checksums() is not None
            script = self._fetch_probe(with_programs)
            # A server that has handed out controls expects them, so ask only if they can be sent.
            if shell := shutil.which("sh"):
                self._local_program = local_program(self.programs) if self._has_programs else b""
                controls = self._fetch_script("POST", "/controls/script")
                self._controls = start_controls(shell, self._local_program + controls)
            return script.decode("utf-8", "replace")

    def report(self, output: bytes, if_empty: str) -> None:
        """`if_empty` is what to tell the user if the output holds no result."""
        with self._step:
            live, report = self._with_outside_view(output, self._id)
            try:
                reply = self._call("POST", "/report?" + live, report)
            except ApiError as error:
                if error.status != 409:
                    raise
                self._complaint = str(error)  # too late, so the verdict is made without it
            else:
                self._is_on_our_report = self._document(reply, results=int)["results"] > 0
                self._complaint = "" if self._is_on_our_report else if_empty
            self._is_open_to_reports = False

    def verdict(self) -> Result:
        while not self._stop.is_set():
            document = self._document(self._call("GET", f"?wait={_POLL_SECONDS}"), run=str)
            if document["run"] != self._id or "verdict" not in document:
                raise self._not_a_correlator()
            if document["verdict"] is None:
                continue
            self._is_open_to_reports = False
            result = Result(document, self._complaint)
            if result.verdict == "PARTIAL" and not self._is_on_our_report:
                raise CanaryError(
                    f"the verdict of run {self._id} does not rest on this probe's report.\n"
                    + (self._complaint or "Run the check again.")
                )
            return result
        raise CanaryError("the check was abandoned.\nRun it again, to its end.")

    def abandon(self) -> None:
        """Ends the run as UNRESOLVED or FAIL, so that it does not stay open until its deadline."""
        self._stop.set()
        if self._controls:
            self._controls.stop()
        # A step in another thread may be opening the run at this moment.
        if not self._step.acquire(timeout=_ABANDONING_SECONDS):
            return
        try:
            if self._controls:
                self._controls.stop()
            if self._is_open_to_reports:
                self._is_open_to_reports = False
                path, body = self._ABANDONING
                # Failing that the deadline ends it, and the error on its way out says more.
                with suppress(ApiError):
                    self._api.call(
                        "POST",
                        self._path(path),
                        body,
                        patience=min(self.patience, _ABANDONING_SECONDS),
                        stop=threading.Event(),
                        seconds=_ABANDONING_SECONDS,
                    )
        finally:
            self._step.release()

    def _open(self) -> dict[str, Any]:
        reply = self._api.call(
            "POST",
            "/v1/runs",
            self._request,
            patience=min(self.patience, _OPENING_PATIENCE_SECONDS),
            stop=self._stop,
            is_repeatable=False,
        )
        plan = self._document(reply, run=str, deadline=(int, float))
        self._id = plan["run"]
        # A little early, so that what the probe has printed by then still makes the deadline.
        self.report_by = time.monotonic() + max(plan["deadline"] - 1.5, plan["deadline"] * 0.8)
        return plan

    def _fetch_probe(self, with_programs: bool) -> bytes:
        return self._fetch_script("GET", "/script", with_programs)

    def _with_outside_view(self, output: bytes, run: str) -> tuple[str, bytes]:
        """The parameter that names the live targets, and the report."""
        answers = {}
        if self._controls:
            self._controls.wait(self.report_by)
            answers = answers_in(bytes(self._controls.output), run)
        return "live=" + quote(",".join(answers), safe=""), make_report(output, answers.values())

    def _fetch_script(self, method: str, path: str, with_programs: bool = False) -> bytes:
        query = "?programs=false" if self._has_programs and not with_programs else ""
        try:
            return self._call(method, path + query)
        except ApiError as error:
            if error.status != 404:
                raise
        raise ApiError(
            f"the server at {self._api.url} is too old to hand out scripts.\n"
            "Upgrade it, or use `canary check`.",
            404,
        )

    def _path(self, rest: str) -> str:
        return "/v1/runs/" + quote(self._id, safe="") + rest

    def _call(self, method: str, path: str, report: bytes | None = None) -> bytes:
        return self._api.call(
            method,
            self._path(path),
            report,
            content_type="application/jsonl",
            patience=self.patience,
            stop=self._stop,
        )

    def _document(self, reply: bytes, **members: type | tuple[type, ...]) -> dict[str, Any]:
        document = json_object(reply)
        if not all(isinstance(document.get(name), kind) for name, kind in members.items()):
            raise self._not_a_correlator()
        return document

    def _not_a_correlator(self) -> CanaryError:
        return CanaryError(
            f"{self._api.url} did not answer as a correlator does.\n"
            "Point CANARY_URL at the port of listen.api."
        )
