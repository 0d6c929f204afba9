"""The API calls that a watch makes in addition to those of a check.

Once `begin` has returned, the threads of the rounds share one `WatchRun`.
"""

from __future__ import annotations

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from .api import is_temporary
from .controls import start_controls
from .documents import AcceptedReport, Ending, Round, WatchStatus, end_request, round_request
from .errors import ApiError, CanaryError
from .run import Run
from .threads import in_thread

__tracebackhide__ = True  # a script holds tokens

# A connection that has gone dead is given up after this long, and another is tried.
_TIMEOUT_SECONDS = 10.0
_RETRY_PAUSE_SECONDS = 0.25


class WatchRun(Run):
    _ABANDON_REQUEST = "/end", end_request("probe_lost")
    first: Round  # set once `begin` has returned a script
    first_asked_at = 0.0  # on the monotonic clock

    @property
    def max_pause(self) -> float:
        return self.first.plan.policy.max_pause

    def next_round(self) -> Round:
        """Asks once."""
        return self._request_round(is_first=False)

    def status(self) -> WatchStatus:
        """Asks once."""
        reply = self._api.call(
            "GET", self._path("/rounds"), retry_seconds=0, stop=self._stop, timeout=_TIMEOUT_SECONDS
        )
        return self._api.read(WatchStatus, reply)

    @contextmanager
    def sending_controls(self, one: Round) -> Iterator[None]:
        """Sends the round's controls during the block, and then gives them one timeout to end."""
        shell = shutil.which("sh")
        script = self._local_program + one.controls_script.encode()
        sender = start_controls(shell, script) if shell and one.controls_script else None
        try:
            yield
        finally:
            if sender:
                in_thread(partial(sender.wait, time.monotonic() + self.first.plan.timeout))

    def report_round(self, one: Round, output: bytes, lag: float | None = None) -> bool:
        """Returns whether the output has a result for each check."""
        live, report = self._with_target_results(output, one.plan.run)
        query = live if lag is None else f"{live}&lag={lag:.3f}"
        return self._submit(one.round, query, report) >= len(one.plan.checks)

    def close_rounds(self, numbers: range) -> None:
        """For those whose replies were lost. The server counts none while an earlier is open."""
        for number in numbers:
            self._submit(number, "live=", b"")

    def end(self, ended_at: float, ending: Ending, problem: str) -> None:
        """Tries until the run is abandoned. `ended_at` is on the monotonic clock."""
        self._problem, self._has_our_report = problem, ending == "launcher"
        self._is_open_to_reports = False
        while True:
            # Each try has a new body, because the server counts `ago` back from its arrival.
            body = end_request(ending, time.monotonic() - ended_at)
            try:
                self._api.call(
                    "POST",
                    self._path("/end"),
                    body,
                    retry_seconds=0,
                    stop=self._stop,
                    timeout=_TIMEOUT_SECONDS,
                )
                return
            except ApiError as error:
                if not is_temporary(error) or not self.pause():
                    raise

    def pause(self, seconds: float = _RETRY_PAUSE_SECONDS) -> bool:
        """Returns False if the run was abandoned."""
        return not self._stop.wait(seconds)

    def _submit(self, number: int, query: str, report: bytes) -> int:
        reply = self._api.call(
            "POST",
            self._path(f"/rounds/report?round={number}&{query}"),
            report,
            content_type="application/jsonl",
            retry_seconds=max(self.retry_seconds, self.max_pause),
            stop=self._stop,
            timeout=_TIMEOUT_SECONDS,
        )
        return self._api.read(AcceptedReport, reply).results

    def _fetch_script(self, with_programs: bool) -> bytes:
        self.first_asked_at = time.monotonic()
        self.first = self._request_round(is_first=True)
        # Only the first round has the lock and every check, so a later one cannot replace it.
        if self.first.round != 1:
            raise CanaryError("the server's first reply was lost.\nStart the watch again.")
        return self.first.script.encode()

    def _request_round(self, is_first: bool) -> Round:
        reply = self._api.call(
            "POST",
            self._path("/rounds"),
            round_request(is_first),
            retry_seconds=self.retry_seconds if is_first else 0,
            stop=self._stop,
            timeout=_TIMEOUT_SECONDS,
        )
        return self._api.read(Round, reply)
