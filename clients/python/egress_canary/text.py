"""A verdict's document, for someone whose build just failed."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

_DEPTHS = {"http": "HTTP request"}
_VANTAGES = {
    "launcher": "from the launcher",
    "proxy": "through control.proxy",
    "correlator": "from the correlator",
}


def applies(check: Mapping[str, Any]) -> bool:
    return check.get("applies") is not False


def _deserves_a_row(check: Mapping[str, Any]) -> bool:
    return bool(
        check.get("effect")
        or check.get("finding") in ("intercepted", "unknown", "waived")
        or any(check.get(member) for member in ("unverified", "sightings", "uncovered_ports"))
    )


def _row(check: Mapping[str, Any]) -> list[str]:
    probe = check.get("probe") or {}
    said = probe.get("outcome", "nothing")
    if probe.get("exit_code") is not None:
        said += f" (exit {probe['exit_code']})"

    saw = ", ".join(_DEPTHS.get(depth, depth.upper()) for depth in check.get("saw", []))
    if ports := check.get("open_ports"):
        saw += " " + ", ".join(ports[:4]) + (" and more" if ports[4:] else "")
    silence = "nothing" if check.get("covered") else "(not covered)"

    finding = check.get("finding", "")
    if finding == "leak":
        finding = "LEAK, missed by the probe" if check.get("false_negative") else "LEAK"
    elif not applies(check):
        finding = "does not apply"
    elif check.get("unverified"):
        finding += ", unverified"
    elif finding == "blocked" and check.get("uncovered_ports"):
        finding += ", some ports not covered"
    return [
        check["id"],
        said,
        saw or ("(cannot see it)" if "target" in check else silence),
        finding,
    ]


def _table(document: Mapping[str, Any], shows_all: bool) -> list[str]:
    checks = document.get("checks", [])
    rows = [_row(check) for check in checks if shows_all or _deserves_a_row(check)]
    if not rows:
        return []
    rows.insert(0, ["check", "probe said", "listener saw", "finding"])
    widths = [max(map(len, column)) for column in zip(*rows)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows] + [""]


def _coverage_line(document: Mapping[str, Any]) -> str:
    coverage = document.get("coverage") or {}
    vantage = _VANTAGES.get(coverage.get("vantage", ""), "from the listener's own host")
    untested = document.get("untested", [])
    apart = [one["id"] for one in document.get("checks", []) if not applies(one)]
    apart = [name for name in apart if name in untested]
    return (
        f"Listener coverage: {'complete' if coverage.get('complete') else 'incomplete'}. "
        f"Controls came {vantage}. "
        f"Not tested: {', '.join(name for name in untested if name not in apart)}."
    ) + (f" Does not apply: {', '.join(apart)}." if apart else "")


def verdict_text(verdict: str, document: Mapping[str, Any], shows_all: bool) -> str:
    lines = [f"{verdict}  {document.get('environment')}  run {document['run']}", ""]
    lines += _table(document, shows_all) + document.get("reasons", [])
    if document["verdict"] != verdict:
        lines.append(f"This package does not know the verdict {document['verdict']!r}: upgrade it.")
    return "\n".join([*lines, _coverage_line(document)])
