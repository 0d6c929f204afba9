"""The launcher's script, which sends a run's outside controls and looks at its targets."""

from __future__ import annotations

import json
import os
import platform
import sys

from .api import json_object
from .child import Child, environment_without_secrets
from .errors import CanaryError
from .programs import Programs
from .quoting import ALL_INPUT, encoded, quoted


def local_program(programs: Programs) -> bytes:
    """The line that gives a script this machine's probe. With none, the script uses its tools."""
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
            "Mend it, or take it off PATH to check without them."
        ) from None


def answers_in(output: bytes, run: str) -> dict[str, bytes]:
    """By its check, a line of that run or round for each target that answered from outside."""
    return {
        answer["check"]: json.dumps({**answer, "run": run}).encode()
        for answer in map(json_object, output.splitlines())
        if isinstance(answer.get("check"), str)
    }
