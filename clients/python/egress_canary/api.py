"""Calls to the HTTP API, which outlast a restart of the server."""

from __future__ import annotations

import http.client
import json
import re
import ssl
import threading
import time
from contextlib import closing
from typing import Any, NamedTuple

from .access import Access
from .errors import ApiError

__tracebackhide__ = True  # a body may hold tokens

_CALL_SECONDS = 35.0
_PAUSE_SECONDS = 0.25
_MAX_REPLY_BYTES = 64 << 20


class _Failure(NamedTuple):
    message: str
    status: int = 0
    may_pass: bool = False
    did_nothing: bool = False  # so even a call that is not safe to repeat can be sent again
    pause_seconds: float = _PAUSE_SECONDS


def json_object(text: str | bytes) -> dict[str, Any]:
    """Empty unless the text is one."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _unreachable(url: str, error: Exception, is_connected: bool) -> _Failure:
    cause = getattr(error, "verify_message", None) or getattr(error, "strerror", None) or error
    start = f"cannot reach the server at {url}: {str(cause).strip()[:200].rstrip('.')}.\n"
    if isinstance(error, ssl.SSLCertVerificationError):
        return _Failure(
            start + "Name its certificate's authority with CANARY_CA_FILE, and in CANARY_URL "
            "use a name that the certificate has. Unset CANARY_CA_FILE if it is now a public one."
        )
    if isinstance(error, ssl.SSLError) and error.reason == "WRONG_VERSION_NUMBER":
        return _Failure(start + "That port does not speak TLS: check CANARY_URL.")
    if re.match("Tunnel connection failed: 4", str(error)):
        return _Failure(start + "The proxy refused: check CANARY_PROXY.")
    return _Failure(
        start + "Start `canary serve`, or check CANARY_URL, its scheme and CANARY_PROXY.",
        may_pass=True,
        did_nothing=not is_connected,
    )


def _refused(url: str, reply: http.client.HTTPResponse, body: bytes) -> _Failure:
    detail = json_object(body).get("detail")
    if reply.status // 100 == 3:
        detail = f"{url} redirects, and the key is not sent on.\nSet CANARY_URL to the API itself."
    elif not isinstance(detail, str):
        detail = f"{url} answered HTTP {reply.status}.\nCheck that it is a correlator's API."
    retry_after = reply.getheader("Retry-After", "")
    if reply.status == 503 and re.fullmatch("[0-9]{1,6}", retry_after):
        # A server that had no room has begun nothing.
        return _Failure(detail, 503, True, True, max(int(retry_after), _PAUSE_SECONDS))
    return _Failure(detail, reply.status, may_pass=reply.status >= 500)


class Api:
    """Each call returns a reply's body or raises ApiError. Threads may share it."""

    def __init__(self, access: Access) -> None:
        self._access = access
        self.url = access.url

    def call(
        self,
        method: str,
        path: str,
        body: bytes | None = None,
        *,
        content_type: str = "application/json",
        patience: float,
        stop: threading.Event,
        is_repeatable: bool = True,
        seconds: float = _CALL_SECONDS,
    ) -> bytes:
        """Tries again for `patience` seconds from the first failure, or until `stop` is set."""
        until = None
        while True:
            outcome = self._call_once(method, path, body, content_type, seconds)
            if isinstance(outcome, bytes):
                return outcome
            if until is None:
                until = time.monotonic() + patience
            if (
                not (outcome.may_pass and (is_repeatable or outcome.did_nothing))
                or time.monotonic() + outcome.pause_seconds > until
                or stop.wait(outcome.pause_seconds)
            ):
                raise ApiError(self._access.without_key(outcome.message), outcome.status)

    def _call_once(
        self, method: str, path: str, body: bytes | None, content_type: str, seconds: float
    ) -> bytes | _Failure:
        target, headers = self._access.address(path)
        if body:
            headers["Content-Type"] = content_type
        is_connected = False
        try:
            with closing(self._access.connection(seconds)) as connection:
                connection.connect()
                is_connected = True
                connection.request(method, target, body, headers)
                with connection.getresponse() as reply:
                    content = reply.read(_MAX_REPLY_BYTES)
                    if reply.length or reply.read(1):
                        raise http.client.HTTPException("its reply was cut short")
        except (OSError, http.client.HTTPException) as error:
            return _unreachable(self.url, error, is_connected)
        return content if reply.status // 100 == 2 else _refused(self.url, reply, content)
