"""What a watch can conclude with no server. It is never PARTIAL. Any thread may call it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from .documents import (
    DocumentError,
    Ending,
    Plan,
    ResultLine,
    TargetResponse,
    Verdict,
    parse,
    read,
)
from .errors import printable
from .result import Result


def results_in(output: bytes, plan: Plan) -> Iterator[tuple[bytes, ResultLine]]:
    """The lines that hold a result of this round, each with that result."""
    checks = {check.id for check in plan.checks}
    for line in output.splitlines():
        with suppress(DocumentError):  # the server reads more forms than this
            result = read(ResultLine, parse(line[line.find(b"{") : line.rfind(b"}") + 1]))
            if result.run == plan.run and result.check in checks:
                yield line, result


def _is_surely_the_targets(response: TargetResponse) -> bool:
    """The server also compares whole replies, so it finds some that this does not."""
    if response.outcome != "reached" or response.target is None or response.listener is None:
        return response.outcome == "reached"
    status, gateways = response.target[:3], response.listener[:3]
    is_no_refusal = status.isdecimal() and (int(status) < 400 or status in ("401", "404"))
    return is_no_refusal and status != gateways


def shows_a_leak(result: ResultLine, plan: Plan) -> bool:
    """Whether the probe read a receipt, or reached a denied target or a service of the host."""
    check = next(check for check in plan.checks if check.id == result.check)
    if check.target != "deny" and not check.reaching_fails:
        return not check.target and result.outcome == "receipt"
    if result.answers:
        return any(map(_is_surely_the_targets, result.answers))
    return result.outcome in ("reached", "receipt")


def _local_result(
    plan: Plan, verdict: Verdict, ending: Ending, reasons: list[str], checks: list[dict[str, Any]]
) -> dict[str, Any]:
    origin = (
        "This is the launcher's own verdict, since the server gave none in time. For the server's, "
        f"run `canary run verdict {plan.run} --wait`."
    )
    found = {check["id"] for check in checks}
    return {
        "run": plan.run,
        "environment": plan.environment,
        "verdict": verdict,
        "revision": 0,
        "causes": [],
        "reasons": [*map(printable, reasons), origin],
        "checks": checks,
        "coverage": {"complete": False, "gaps": [], "vantage": "same_host"},
        "untested": [check.id for check in plan.checks if check.id not in found],
        "watch": {"ended_by": ending, "every": plan.every, "max_pause": plan.policy.max_pause},
    }


def _describe(leak: ResultLine, target: str) -> str:
    if target:
        return "the policy denies this target, and the probe reached it"
    if leak.outcome == "receipt":
        return "the probe got out, and read the listener's receipt"
    return leak.detail


def local_failure(plan: Plan, leaks: Collection[ResultLine]) -> Result:
    """`plan` is the watch's own."""
    targets = {check.id: check.target for check in plan.checks}
    reasons = [f"{leak.check}: {_describe(leak, targets[leak.check])}." for leak in leaks]
    checks = [
        {
            "id": leak.check,
            "finding": "claimed",
            "false_negative": False,
            "sightings": 0,
            "probe": {"outcome": leak.outcome, "exit_code": None, "detail": printable(leak.detail)},
            "saw": [],
            "covered": False,
            "effect": "FAIL",
            "target": targets[leak.check],
        }
        for leak in leaks
    ]
    return Result(_local_result(plan, "FAIL", "leak", reasons, checks))


def local_doubt(plan: Plan, ending: Ending, problem: str) -> Result:
    """The first line of `problem` is the cause."""
    reasons = problem.splitlines()[:1]
    return Result(_local_result(plan, "UNRESOLVED", ending, reasons, []), problem)
