"""Runs the script that sends a run's controls, and tries its targets, from this machine.

Any thread may call it.
"""

from __future__ import annotations

import json
import os
import platform
import sys
from contextlib import suppress

from .child import Child, environment_without_secrets
from .documents import DocumentError, TargetResult, parse, read
from .errors import CanaryError
from .programs import Programs
from .shell import ALL_INPUT, encoded, quoted


def local_program(programs: Programs) -> bytes:
    """The line that gives a script the probe for this machine. Without it, it uses local tools."""
    processor = platform.machine()
    program = programs.compressed(processor) if platform.system() == "Linux" else b""
    return f"set -- {processor} {quoted(encoded(program))}\n".encode() if program else b""


def start_controls(shell: str, script: bytes) -> Child:
    # The proxy variables are those of the sandbox under test.
    environment = {
        name: value
        for name, value in environment_without_secrets().items()
        if not name.lower().endswith("_proxy")
    }
    # Where the probe cannot run, the script can use a python3, and this one is known to work.
    folders = os.path.dirname(sys.executable or ""), environment.get("PATH", os.defpath)
    environment["PATH"] = os.pathsep.join(filter(None, folders))
    try:
        # Bash would read a script from a pipe one byte at a time, and this one holds a program.
        return Child([shell, "-c", "eval " + ALL_INPUT], script, environment)
    except OSError as error:
        raise CanaryError(
            f"cannot start {shell} to send the outside controls: {error.strerror}.\n"
            "Fix it, or take it off PATH to check without them."
        ) from None


def target_results(output: bytes, run: str) -> tuple[list[str], list[bytes]]:
    """The ids of the targets that answered this machine, and a report line for each target."""
    live, lines = [], []
    for line in output.splitlines():
        with suppress(DocumentError):  # the script prints other lines too
            document = parse(line)
            result = read(TargetResult, document)
            lines.append(json.dumps({**document, "run": run}).encode())
            if result.resolves_outside is None:
                live.append(result.check)
    return live, lines
