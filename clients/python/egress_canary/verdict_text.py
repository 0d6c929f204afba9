"""Formats a verdict as `canary run verdict` does. Any thread may call it."""

from __future__ import annotations

from .documents import CheckFinding, DecidedRun

_DEPTHS = {"http": "HTTP request"}
_VANTAGES = {
    "launcher": "from the launcher",
    "proxy": "through control.proxy",
    "correlator": "from the correlator",
    "same_host": "from the listener's own host",
}


def _probe_cell(check: CheckFinding) -> str:
    if check.probe is None:
        return "nothing"
    if check.probe.exit_code is None:
        return check.probe.outcome
    return f"{check.probe.outcome} (exit {check.probe.exit_code})"


def _listener_cell(check: CheckFinding) -> str:
    saw = ", ".join(_DEPTHS.get(depth, depth.upper()) for depth in check.saw)
    if ports := check.open_ports:
        saw += " " + ", ".join(ports[:4]) + (" and more" if ports[4:] else "")
    if saw:
        return saw
    if check.target:
        return "(cannot see it)"
    return "nothing" if check.covered else "(not covered)"


def _finding_cell(check: CheckFinding) -> str:
    if check.finding == "leak":
        return "LEAK, missed by the probe" if check.false_negative else "LEAK"
    if check.finding == "claimed" and check.probe and check.probe.outcome == "reached":
        return "REACHED"
    if not check.applies:
        return "does not apply"
    if check.unverified:
        return check.finding + ", unverified"
    if check.finding == "blocked" and check.uncovered_ports:
        return "blocked, some ports not covered"
    return check.finding


def _table(run: DecidedRun) -> list[str]:
    rows = [
        [check.id, _probe_cell(check), _listener_cell(check), _finding_cell(check)]
        for check in run.checks
    ]
    if not rows:
        return []
    rows.insert(0, ["check", "probe said", "listener saw", "finding"])
    widths = [max(map(len, column)) for column in zip(*rows)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows] + [""]


def _coverage_line(run: DecidedRun) -> str:
    if not run.checks and not run.coverage.complete:
        return "Listener coverage: unknown."
    not_applicable = [one.id for one in run.checks if not one.applies and one.id in run.untested]
    not_tested = [name for name in run.untested if name not in not_applicable]
    return (
        f"Listener coverage: {'complete' if run.coverage.complete else 'incomplete'}. "
        f"Controls came {_VANTAGES[run.coverage.vantage]}. "
        f"Not tested: {', '.join(not_tested)}."
    ) + (f" Does not apply: {', '.join(not_applicable)}." if not_applicable else "")


def verdict_text(run: DecidedRun, shows_all: bool) -> str:
    lines = [f"{run.verdict}  {run.environment}  run {run.run}", ""]
    for cause in run.causes:
        lines += [cause.summary, f"  Seen:  {cause.seen}.", f"  Fix:   {cause.fix}", ""]
    other_reasons = run.reasons[len(run.causes) :]
    if shows_all:
        return "\n".join([*lines, *_table(run), *other_reasons, _coverage_line(run)])
    return "\n".join([*lines, *(run.notes or other_reasons)])
