"""The launcher's script, which sends a run's outside controls and looks at its targets."""

from __future__ import annotations

import os
import sys

from .api import json_object
from .child import Child, environment_without_secrets
from .errors import CanaryError


def start_controls(shell: str, script: bytes) -> Child:
    # The proxy variables are those of the sandbox under test.
    environment = {
        name: value
        for name, value in environment_without_secrets().items()
        if not name.lower().endswith("_proxy")
    }
    # The script does more with a python3, and this one is known to work.
    folders = os.path.dirname(sys.executable or ""), environment.get("PATH", os.defpath)
    environment["PATH"] = os.pathsep.join(filter(None, folders))
    try:
        return Child([shell], script, environment)
    except OSError as error:
        raise CanaryError(
            f"cannot start {shell} to send the outside controls: {error.strerror}.\n"
            "Mend it, or take it off PATH to check without them."
        ) from None


def answers_in(output: bytes) -> dict[str, bytes]:
    """The line for each target that answered from outside, by its check."""
    lines = ((json_object(line).get("check"), line) for line in output.splitlines())
    return {check: line for check, line in lines if isinstance(check, str)}
