"""The server's `canary-probe` programs, one for each processor."""

from __future__ import annotations

import gzip
import hashlib
import zlib
from collections.abc import Callable

from .api import json_object
from .errors import ApiError, CanaryError

_downloaded: dict[str, bytes] = {}  # by checksum, so that a process fetches each program once


class Programs:
    """`get` takes a path of the API, and returns the reply's body."""

    def __init__(self, get: Callable[[str], bytes]) -> None:
        self._get = get

    def checksums(self) -> dict[str, str] | None:
        """By processor. None if the server is older, and its scripts need no program."""
        try:
            listed = json_object(self._get("/v1/probes")).get("probes", [])
        except ApiError as error:
            if error.status != 404:
                raise
            return None
        return {one["processor"]: one["sha256"] for one in listed}

    def compressed(self, processor: str) -> bytes:
        """In gzip format, or empty if there is none. It asks anew, since a watch may outlast an
        upgrade of the server."""
        checksum = (self.checksums() or {}).get(processor)
        if checksum is None:
            return b""
        if checksum not in _downloaded:
            program = self._get("/v1/probes/" + processor)
            if _checksum_of(program) != checksum:
                raise CanaryError(
                    f"the server's probe for {processor} does not match its checksum.\n"
                    "Try again, and if it stays so, install the server's package again."
                )
            _downloaded[checksum] = program
        return _downloaded[checksum]


def _checksum_of(compressed: bytes) -> str:
    try:
        return hashlib.sha256(gzip.decompress(compressed)).hexdigest()
    except (OSError, EOFError, zlib.error):
        return ""
