"""Calls to the HTTP API, with retries while the server restarts. Threads may share an `Api`."""

from __future__ import annotations

import http.client
import re
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from .connection import Connector, TunnelError
from .documents import Document, DocumentError, Problem, parse, read
from .errors import ApiError, CanaryError, ProtocolError

__tracebackhide__ = True  # a body may hold tokens

PROTOCOL_VERSION = 1  # the same as protocol_version in common/model/plan/plan.hpp
_PROTOCOL_HEADER = "Canary-Protocol"
_CALL_TIMEOUT_SECONDS = 35.0  # longer than a wait for a verdict
_PAUSE_SECONDS = 0.25
_MAX_REPLY_BYTES = 64 << 20


class _Failure(NamedTuple):
    message: str
    status: int = 0
    is_temporary: bool = False
    had_no_effect: bool = False  # so even a call that is not safe to repeat can be sent again
    pause_seconds: float = _PAUSE_SECONDS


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
    if isinstance(error, TunnelError) and error.status // 100 == 4:
        return _Failure(start + "The proxy refused: check CANARY_PROXY.")
    return _Failure(
        start + "Start `canary serve`, or check CANARY_URL, its scheme and CANARY_PROXY.",
        is_temporary=True,
        had_no_effect=not is_connected,
    )


def _refusal_message(url: str, status: int, body: bytes) -> str:
    if status // 100 == 3:
        return f"{url} redirects, and the key is not sent on.\nSet CANARY_URL to the API itself."
    try:
        return read(Problem, parse(body)).detail
    except DocumentError:
        return f"{url} answered HTTP {status}.\nCheck that it is a correlator's API."


def _refused(url: str, reply: http.client.HTTPResponse, body: bytes) -> _Failure:
    message = _refusal_message(url, reply.status, body)
    retry_after = reply.getheader("Retry-After", "")
    if reply.status == 503 and re.fullmatch("[0-9]{1,6}", retry_after):
        # A busy server refuses a request before it acts on it.
        pause = max(int(retry_after), _PAUSE_SECONDS)
        return _Failure(message, 503, is_temporary=True, had_no_effect=True, pause_seconds=pause)
    return _Failure(message, reply.status, is_temporary=reply.status >= 500)


def _require_our_protocol(url: str, reply: http.client.HTTPResponse) -> None:
    theirs = reply.getheader(_PROTOCOL_HEADER, "").strip()
    remedy = "Update the Python package and the server together"
    if theirs and theirs != str(PROTOCOL_VERSION):
        named = f"protocol {theirs}" if re.fullmatch("[0-9]{1,9}", theirs) else "another protocol"
        raise ProtocolError(
            f"the server at {url} speaks {named}, and this package speaks protocol "
            f"{PROTOCOL_VERSION}.\n{remedy}."
        )
    # An error with no header may come from a proxy on the way, and is reported as that error.
    if not theirs and reply.status // 100 == 2:
        raise ProtocolError(
            f"the server at {url} names no protocol, and this package speaks protocol "
            f"{PROTOCOL_VERSION}.\n{remedy}, or point CANARY_URL at the port of listen.api."
        )


def is_temporary(error: ApiError) -> bool:
    """Whether the same call may succeed later."""
    return error.status in (0, 429) or error.status >= 500


class Api:
    def __init__(self, connector: Connector) -> None:
        self._connector = connector
        self.url = connector.url

    def call(
        self,
        method: str,
        path: str,
        body: bytes | None = None,
        *,
        content_type: str = "application/json",
        retry_seconds: float,
        stop: threading.Event,
        is_repeatable: bool = True,
        timeout: float = _CALL_TIMEOUT_SECONDS,
    ) -> bytes:
        """Returns the reply's body, or raises ApiError or ProtocolError.

        It tries again for `retry_seconds` from the first failure, or until `stop` is set.
        """
        until = None
        while True:
            outcome = self._call_once(method, path, body, content_type, timeout)
            if isinstance(outcome, bytes):
                return outcome
            if until is None:
                until = time.monotonic() + retry_seconds
            if (
                not (outcome.is_temporary and (is_repeatable or outcome.had_no_effect))
                or time.monotonic() + outcome.pause_seconds > until
                or stop.wait(outcome.pause_seconds)
            ):
                raise ApiError(self._connector.without_key(outcome.message), outcome.status)

    def read(self, kind: type[Document], reply: bytes) -> Document:
        with self.reading():
            return read(kind, parse(reply))

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turns a DocumentError in the block into a message for the user."""
        try:
            yield
        except DocumentError as error:
            raise CanaryError(
                f"{self.url} did not answer as a correlator does: {error}.\n"
                "Point CANARY_URL at the port of listen.api."
            ) from None

    def _call_once(
        self, method: str, path: str, body: bytes | None, content_type: str, timeout: float
    ) -> bytes | _Failure:
        target, headers = self._connector.target_and_headers(path)
        headers[_PROTOCOL_HEADER] = str(PROTOCOL_VERSION)
        if body:
            headers["Content-Type"] = content_type
        is_connected = False
        try:
            with closing(self._connector.connection(timeout)) as connection:
                connection.connect()
                is_connected = True
                connection.request(method, target, body, headers)
                with connection.getresponse() as reply:
                    content = reply.read(_MAX_REPLY_BYTES)
                    if reply.length or reply.read(1):
                        raise http.client.HTTPException("its reply was cut short")
        except (OSError, http.client.HTTPException) as error:
            return _unreachable(self.url, error, is_connected)
        _require_our_protocol(self.url, reply)
        return content if reply.status // 100 == 2 else _refused(self.url, reply, content)
