"""The API calls that a watch makes in addition to those of a check.

Once `begin` has returned, the threads of the rounds share one `WatchRun`.
"""

from __future__ import annotations

import json
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from .api import is_temporary
from .controls import start_controls
from .documents import AcceptedReport, Round, end_request, round_request
from .errors import ApiError, CanaryError
from .run import Run
from .threads import in_thread

__tracebackhide__ = True  # a script holds tokens

# A server that hangs must not hold up the rounds for long.
_ROUND_REQUEST_TIMEOUT_SECONDS = 10.0
_RETRY_PAUSE_SECONDS = 0.25


class WatchRun(Run):
    _ABANDON_REQUEST = "/end", end_request(is_probe_lost=True)
    first: Round  # set once `begin` has returned a script
    has_ended = False

    @property
    def max_pause(self) -> float:
        return self.first.plan.policy.max_pause

    def next_round(self) -> Round | None:
        """Asks once for a new round. Returns None if the watch has ended."""
        try:
            return self._request_round(retry_seconds=0)
        except ApiError as error:
            if error.status != 409:
                raise
        self.has_ended = True
        return None

    @contextmanager
    def sending_controls(self, one: Round) -> Iterator[None]:
        """Sends the round's controls during the block, and then gives them one timeout to end."""
        shell = shutil.which("sh")
        script = self._local_program + one.controls_script.encode()
        sender = start_controls(shell, script) if shell else None
        try:
            yield
        finally:
            if sender:
                in_thread(partial(sender.wait, time.monotonic() + self.first.plan.timeout))

    def report_round(self, one: Round, output: bytes, is_last: bool = True) -> bool:
        """Returns whether the output has a result for each check.

        It sends no `lag`, because the function does not say when the probe began.
        """
        live, report = self._with_target_results(output, one.plan.run)
        reply = self._api.call(
            "POST",
            self._path(f"/rounds/report?round={one.round}&more={json.dumps(not is_last)}&{live}"),
            report,
            content_type="application/jsonl",
            retry_seconds=max(self.retry_seconds, self.max_pause),
            stop=self._stop,
        )
        return self._api.read(AcceptedReport, reply).results >= len(one.plan.checks)

    def end(self, ended_at: float, is_probe_lost: bool, problem: str) -> None:
        """`ended_at` is on the monotonic clock."""
        self._problem, self._has_our_report = problem, not is_probe_lost
        until = time.monotonic() + self.retry_seconds
        while True:
            # Each try has a new body, because the server counts `ago` back from its arrival.
            body = end_request(is_probe_lost, time.monotonic() - ended_at)
            try:
                self._api.call("POST", self._path("/end"), body, retry_seconds=0, stop=self._stop)
                break
            except ApiError as error:
                if not is_temporary(error) or time.monotonic() > until or not self.wait_to_retry():
                    raise
        self._is_open_to_reports = False

    def wait_to_retry(self) -> bool:
        """Returns False if the run was abandoned."""
        return not self._stop.wait(_RETRY_PAUSE_SECONDS)

    def _fetch_script(self, with_programs: bool) -> bytes:
        self.first = self._request_round(self.retry_seconds)
        # Only the first round has the lock and every check, so a later one cannot replace it.
        if self.first.round != 1:
            raise CanaryError("the server's first reply was lost.\nStart the watch again.")
        return self.first.script.encode()

    def _request_round(self, retry_seconds: float) -> Round:
        reply = self._api.call(
            "POST",
            self._path("/rounds"),
            round_request(),
            retry_seconds=retry_seconds,
            stop=self._stop,
            timeout=_ROUND_REQUEST_TIMEOUT_SECONDS,
        )
        return self._api.read(Round, reply)
