"""The JSON documents that go to the API and come from it. Any thread may call this module.

Each reply is a dataclass with the members that this package uses, and `read` is the one place that
checks them. docs/openapi.yaml has the whole documents.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, is_dataclass
from functools import lru_cache
from typing import (
    Any,
    Literal,
    Optional,
    TypeVar,
    Union,
    cast,
    get_args,
    get_origin,
    get_type_hints,
)

Verdict = Literal["FAIL", "UNRESOLVED", "PARTIAL"]
Ending = Literal["launcher", "leak", "probe_lost", "not_covered"]
Document = TypeVar("Document")

# The dataclasses use Optional because `read` evaluates their annotations, and Python 3.9 cannot
# evaluate `X | None`.


@dataclass(frozen=True)
class Problem:
    """The body of a refusal."""

    detail: str


@dataclass(frozen=True)
class PolicyRules:
    max_pause: float


@dataclass(frozen=True)
class PlannedCheck:
    id: str
    target: str = ""  # "allow" or "deny", if it is one of the policy's
    reaching_fails: bool = False


@dataclass(frozen=True)
class Plan:
    """The plan of a run, or of one round of a watch. Durations are in seconds."""

    run: str
    unprobed: bool
    timeout: float
    deadline: float
    policy: PolicyRules
    checks: list[PlannedCheck]
    every: float
    environment: str = ""
    settle: float = 0


@dataclass(frozen=True)
class Round:
    round: int  # counted from 1
    plan: Plan
    script: str
    controls_script: str = ""  # a local round has none
    waived: list[str] = field(default_factory=list)  # the checks whose receipts stop no watch
    local_round: Optional[Round] = None  # to repeat while the server is away


@dataclass(frozen=True)
class WatchStatus:
    lapsed: bool
    ask_in: float
    cause: str


@dataclass(frozen=True)
class TargetResponse:
    """How one route to a target ended. The last two are replies, which start with their status."""

    outcome: str
    target: Optional[str] = None
    listener: Optional[str] = None


@dataclass(frozen=True)
class ResultLine:
    """A line that the probe printed."""

    run: str
    check: str
    outcome: str
    detail: str = ""
    answers: list[TargetResponse] = field(default_factory=list)


@dataclass(frozen=True)
class ProbeProgram:
    processor: str
    sha256: str


@dataclass(frozen=True)
class ProbeList:
    probes: list[ProbeProgram]


@dataclass(frozen=True)
class TargetResult:
    """A line from the controls' script. Its other members go to the server unread."""

    check: str
    resolves_outside: Optional[bool] = None  # set only if the target did not answer


@dataclass(frozen=True)
class AcceptedReport:
    results: int


@dataclass(frozen=True)
class RunState:
    run: str
    verdict: Optional[Verdict]  # None while the run is open


@dataclass(frozen=True)
class ProbeResult:
    outcome: str
    exit_code: Optional[int]
    cause: str = ""


@dataclass(frozen=True)
class CheckFinding:
    id: str
    finding: str
    false_negative: bool
    sightings: int
    probe: Optional[ProbeResult]
    saw: list[str]
    covered: bool
    effect: Optional[Verdict]
    applies: bool = True
    target: str = ""
    unverified: bool = False
    open_ports: list[str] = field(default_factory=list)
    uncovered_ports: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Coverage:
    complete: bool
    vantage: Literal["launcher", "proxy", "correlator", "same_host"] = "same_host"


@dataclass(frozen=True)
class Cause:
    """One thing to fix, which explains one or more failed checks."""

    id: str
    summary: str
    seen: str
    fix: str
    checks: list[str]


@dataclass(frozen=True)
class DecidedRun:
    run: str
    environment: str
    verdict: Verdict
    reasons: list[str]
    checks: list[CheckFinding]
    coverage: Coverage
    untested: list[str]
    causes: list[Cause] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class DocumentError(ValueError):
    """A document is not JSON, or does not have the members that its dataclass lists."""


def parse(text: bytes) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise DocumentError("it is not JSON") from None


def read(kind: type[Document], value: object) -> Document:
    """Converts parsed JSON to a dataclass. Members that the dataclass does not list are ignored."""
    return cast(Document, _convert(kind, value, kind.__name__))


@lru_cache(maxsize=None)
def _member_types(kind: Any) -> dict[str, Any]:
    return get_type_hints(kind)


def _convert(kind: Any, value: object, name: str) -> object:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Union:
        return None if value is None else _convert(arguments[0], value, name)
    if origin is Literal and value in arguments:
        return value
    if origin is list and isinstance(value, list):
        return [_convert(arguments[0], item, name) for item in value]
    if type(value) is kind or (kind is float and type(value) is int):
        return value
    if is_dataclass(kind) and isinstance(value, dict):
        types = _member_types(kind)
        members = {key: _convert(types[key], value[key], key) for key in types if key in value}
        try:
            return cast(Any, kind)(**members)
        except TypeError:
            raise DocumentError(f"{name} lacks a member") from None
    raise DocumentError(f"{name} has an unexpected value")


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
    """The request that opens a run. The server has the defaults, and validates the values."""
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
        "lock": has_lock,
    }
    return json.dumps({key: value for key, value in request.items() if value is not None}).encode()


def round_request(is_first: bool) -> bytes:
    """Asks for a round's scripts without the probe's program, which is delivered separately."""
    return json.dumps({"script": True, "programs": False, "local_round": is_first}).encode()


def end_request(ending: Ending, seconds_ago: float = 0) -> bytes:
    """The request that ends a watch."""
    # If the server does not take a leak for one, the watch still must not be PARTIAL.
    flags = {"probe_lost": ending in ("probe_lost", "leak"), "not_covered": ending == "not_covered"}
    return json.dumps({**flags, "ago": seconds_ago}).encode()
