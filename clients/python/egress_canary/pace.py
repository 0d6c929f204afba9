"""Starts a watch's rounds on time, whatever the server does.

Each request for a round has a thread of its own. If the round is late, a local one is started,
whose tokens the listener records all the same. The watcher's thread calls `Pace`.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import Future

from .api import is_temporary
from .coverage import NO_ANSWER, cause_of
from .documents import Round
from .errors import ApiError
from .rounds import Rounds
from .threads import in_thread
from .watch_run import WatchRun

__tracebackhide__ = True  # a script holds tokens

_GRACE_SECONDS = 1.0  # how late a round may be before a local one is started
_RETRY_SECONDS = 0.5
# The first round after an outage may begin before the server's controls do.
_SECOND_ROUND_SECONDS = 2.0


class Pace:
    """Times are those of the monotonic clock. `wake` is called when a request ends."""

    def __init__(self, run: WatchRun, rounds: Rounds, wake: Callable[[], None]) -> None:
        self._run, self._rounds, self._wake = run, rounds, wake
        self._request: Future[Round] | None = None
        self._asked_at = self.issued_at = time.monotonic()
        self._ask_at = self._asked_at + run.plan.every
        self._local_at = self._ask_at + _GRACE_SECONDS
        self.is_late = False  # a round has been late since the server's last one
        self.is_recovering = False  # that one was the first after an outage, and may not count
        self.error = NO_ANSWER

    def hold(self) -> None:
        """Called in place of `step` while the lock is not yet on."""
        self.issued_at = time.monotonic()
        self._local_at = max(self._ask_at, self.issued_at) + _GRACE_SECONDS

    def step(self) -> float:
        """Starts what is due, and returns the time at which more will be."""
        if self._request and self._request.done():
            request, self._request = self._request, None
            self._take_reply(request)
        now = time.monotonic()
        if not self._rounds.has_room():
            # The server is not asked while there is no room, so its time starts when there is.
            if not self.is_late:
                self._local_at = max(self._ask_at, now) + _GRACE_SECONDS
            return now + _GRACE_SECONDS
        if now >= self._ask_at and not self._request and not self._rounds.has_backlog():
            self._asked_at, self._request = now, in_thread(self._run.next_round)
            self._request.add_done_callback(lambda _: self._wake())
        if now >= self._local_at:
            self._rounds.start_local()
            self.is_late, self._local_at = True, self._next_turn(self._local_at)
        return min(self._ask_at, self._local_at) if self._ask_at > now else self._local_at

    def _take_reply(self, request: Future[Round]) -> None:
        now = time.monotonic()
        try:
            self._rounds.start(request.result(), self._asked_at)
        except ApiError as error:
            # At 409 the watch has ended, and the probe goes on until the verdict comes.
            if not is_temporary(error) and error.status != 409:
                raise
            self.is_late, self.error, self._ask_at = True, cause_of(error), now + _RETRY_SECONDS
            return
        self.is_recovering = self.is_late and not self.is_recovering
        self.is_late, self.error, self.issued_at = False, NO_ANSWER, now
        self._ask_at = self._next_turn(self._ask_at)
        if self.is_recovering:
            self._ask_at = min(self._ask_at, now + _SECOND_ROUND_SECONDS)
        self._local_at = self._ask_at + _GRACE_SECONDS

    def _next_turn(self, due: float) -> float:
        """Keeps to the pace, and makes up for a delay by at most half an interval."""
        every = self._run.plan.every
        return max(due + every, time.monotonic() + every / 2)
