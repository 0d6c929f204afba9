"""The calls to the server that a watch makes beyond those of a check."""

from __future__ import annotations

import json
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from .api import json_object
from .controls import start_controls
from .errors import ApiError, CanaryError
from .run import Run
from .waiting import in_thread

__tracebackhide__ = True  # a script holds tokens

# A server that hangs must not hold up the rounds for long.
_ASKING_SECONDS = 10.0


class Round(NamedTuple):
    number: int
    run: str  # as its result lines have it
    checks: int
    script: str
    controls_script: str


class Terms(NamedTuple):
    """In seconds, from the plan."""

    every: float
    timeout: float
    max_pause: float


class WatchRun(Run):
    """After `begin` has returned a script, `first` and `terms` are set. Threads may share it."""

    _ABANDONING = "/end", b'{"probe_lost": true}'
    first: Round
    terms: Terms
    has_ended = False

    def next_round(self) -> Round | None:
        """None if the watch has ended. It tries once."""
        try:
            return self._round_in(self._ask_for_round(patience=0))
        except ApiError as error:
            if error.status != 409:
                raise
        self.has_ended = True
        return None

    @contextmanager
    def controls_of(self, one: Round) -> Iterator[None]:
        """They are sent meanwhile, and then have the probe's time-out to end."""
        shell = shutil.which("sh")
        script = self._local_program + one.controls_script.encode()
        sender = start_controls(shell, script) if shell else None
        try:
            yield
        finally:
            if sender:
                in_thread(partial(sender.wait, time.monotonic() + self.terms.timeout))

    def report_round(self, one: Round, output: bytes, is_last: bool = True) -> bool:
        """Whether the output has a result for each check.

        It gives no lag: all that is known is that the probe began before its report.
        """
        live, report = self._with_outside_view(output, one.run)
        reply = self._api.call(
            "POST",
            self._path(f"/rounds/report?round={one.number}&more={json.dumps(not is_last)}&{live}"),
            report,
            content_type="application/jsonl",
            patience=max(self.patience, self.terms.max_pause),
            stop=self._stop,
        )
        return bool(self._document(reply, results=int)["results"] >= one.checks)

    def end(self, ended_at: float, is_lost: bool, complaint: str) -> None:
        """`ended_at` is on the monotonic clock."""
        self._complaint, self._is_on_our_report = complaint, not is_lost
        until = time.monotonic() + self.patience
        while True:
            # Made anew for each try, since `ago` counts back from its arrival.
            body = json.dumps({"probe_lost": is_lost, "ago": time.monotonic() - ended_at})
            try:
                self._api.call(
                    "POST", self._path("/end"), body.encode(), patience=0, stop=self._stop
                )
                break
            except ApiError as error:
                if not may_pass(error) or time.monotonic() > until or self.rest():
                    raise
        self._is_open_to_reports = False

    def rest(self) -> bool:
        """Between two tries. True if the run was abandoned."""
        return self._stop.wait(0.25)

    def _fetch_probe(self, with_programs: bool) -> bytes:
        reply = self._ask_for_round(self.patience)
        self.first = self._round_in(reply)
        # The round that a lost reply took with it had the lock, and every check.
        if self.first.number != 1:
            raise CanaryError("the server's first reply was lost.\nStart the watch again.")
        plan = json_object(reply)["plan"]
        self.terms = Terms(plan["every"], plan["timeout"], plan["policy"]["max_pause"])
        return self.first.script.encode()

    def _ask_for_round(self, patience: float) -> bytes:
        return self._api.call(
            "POST",
            self._path("/rounds"),
            b'{"script": true, "programs": false}' if self._has_programs else b'{"script": true}',
            patience=patience,
            stop=self._stop,
            seconds=_ASKING_SECONDS,
        )

    def _round_in(self, reply: bytes) -> Round:
        document = self._document(reply, round=int, plan=dict, script=str, controls_script=str)
        plan = document["plan"]
        scripts = document["script"], document["controls_script"]
        return Round(document["round"], plan["run"], len(plan["checks"]), *scripts)


def may_pass(error: ApiError) -> bool:
    return error.status in (0, 429) or error.status >= 500
