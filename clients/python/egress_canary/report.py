"""Turns what a sandbox printed into the report for the server. Any thread may call it."""

from __future__ import annotations

import codecs
from collections.abc import Iterable

from .errors import CanaryError

_MAX_REPORT_BYTES = 1 << 20
HOW_TO_REPORT = (
    "Have it run the command in the sandbox, wait for its end, and return its standard output."
)


def as_utf8(output: object) -> bytes:
    if isinstance(output, (bytes, bytearray)):
        if not output.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return bytes(output)
        output = output.decode("utf-16", "replace")  # the launcher's own lines are added in UTF-8
    if isinstance(output, str):
        return output.encode("utf-8", "replace")
    # The message names only the type, because the value's repr may hold the command.
    kind = "None" if output is None else f"a value of type {type(output).__name__}"
    raise CanaryError(
        f"the function returned {kind}.\n"
        "Return what the command printed, as str or bytes: often the result's .stdout."
    )


def make_report(printed: bytes, outside_lines: Iterable[bytes]) -> bytes:
    outside = b"".join(b"\n" + line + b"\n" for line in outside_lines)
    if len(printed) + len(outside) > _MAX_REPORT_BYTES:
        # Damaged results and those of another run stay, for the server to judge.
        printed = b"\n".join(line for line in printed.splitlines() if b'"check"' in line.lower())
    if len(printed) + len(outside) > _MAX_REPORT_BYTES:
        raise CanaryError("the report is over 1 MiB.\nGive only the lines that the probe printed.")
    return printed + outside
