"""Downloads the server's `canary-probe` for a processor. Threads may share a `Programs`."""

from __future__ import annotations

import gzip
import hashlib
import threading
import zlib
from contextlib import suppress

from .api import Api
from .documents import ProbeList, ProbeProgram
from .errors import ApiError, CanaryError

_downloaded: dict[str, bytes] = {}  # by checksum, so that a process fetches each program once


class Programs:
    def __init__(self, api: Api, retry_seconds: float, stop: threading.Event) -> None:
        self._api, self._retry_seconds, self._stop = api, retry_seconds, stop
        self._listed: list[ProbeProgram] | None = None

    def compressed(self, processor: str) -> bytes:
        """The program in gzip format, or nothing if the server has none for that processor."""
        checksum = next((one.sha256 for one in self._list() if one.processor == processor), None)
        if checksum is None:
            return b""
        if checksum not in _downloaded:
            program = self._get("/v1/probes/" + processor)
            if _checksum_of(program) != checksum:
                raise CanaryError(
                    f"the server's probe for {processor} does not match its checksum.\n"
                    "Try again. If it happens again, reinstall the server's package."
                )
            _downloaded[checksum] = program
        return _downloaded[checksum]

    def _list(self) -> list[ProbeProgram]:
        """It asks each time, because the server may be upgraded during a watch. But a watch's
        rounds must not wait for a server that is away, so the last list then stands."""
        if self._listed is None:
            self._listed = self._api.read(ProbeList, self._get("/v1/probes")).probes
        else:
            with suppress(ApiError):
                reply = self._api.call(
                    "GET", "/v1/probes", retry_seconds=0, stop=self._stop, timeout=1
                )
                self._listed = self._api.read(ProbeList, reply).probes
        return self._listed

    def _get(self, path: str) -> bytes:
        return self._api.call("GET", path, retry_seconds=self._retry_seconds, stop=self._stop)


def _checksum_of(compressed: bytes) -> str:
    try:
        return hashlib.sha256(gzip.decompress(compressed)).hexdigest()
    except (OSError, EOFError, zlib.error):
        return ""
