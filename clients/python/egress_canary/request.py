"""The options of a check, as the request that opens its run."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping


def run_request(
    environment: str,
    *,
    labels: Mapping[str, object] | None = None,
    timeout: float | None = None,
    settle: float | None = None,
    deadline: float | None = None,
    checks: str | Iterable[str] | None = None,
    ports: str | int | Iterable[str | int] | None = None,
    zone: str | None = None,
    runtime: str | None = None,
    network_mode: str | None = None,
    every: float | None = None,
    has_lock: bool = False,
) -> bytes:
    """The server holds the defaults, and judges the values."""
    if checks is not None:
        checks = checks.split(",") if isinstance(checks, str) else list(checks)
    request = {
        "environment": environment,
        "labels": {name: str(value) for name, value in (labels or {}).items()},
        "timeout": timeout,
        "settle": settle,
        "deadline": deadline,
        "checks": checks,
        "ports": ports if ports is None or isinstance(ports, (str, int)) else list(ports),
        "zone": zone,
        "runtime": runtime,
        "network_mode": network_mode,
        "every": every,
        "lock": has_lock or None,  # an older server refuses the key
    }
    return json.dumps({key: value for key, value in request.items() if value is not None}).encode()
