"""Gives the probe to a COMMAND that enters the sandbox, and reports what it printed."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress

from .child import MAX_OUTPUT_BYTES, Child, environment_without_secrets
from .errors import CanaryError
from .result import Result
from .run import Run
from .scrubbing import TOKEN_LENGTH, without_tokens
from .waiting import in_thread

_MAX_LINE_BYTES = 8192
_REMEDIES = {
    "stdin": "COMMAND must pass its standard input to `sh` in the sandbox, and its output back: "
    "`docker run` and `kubectl exec` need -i.",
    "argument": "COMMAND must run its last argument as a shell script in the sandbox, and pass its "
    "output back, both whole and unchanged: end it with `sh -c`.",
}


def _pass_on(text: str) -> None:
    # Not through sys.stderr, whose lock a daemon thread must not hold when Python exits.
    content = text.encode("latin-1")
    with suppress(OSError):
        while content:
            content = content[os.write(2, content) :]


def _relay_errors(chunks: Iterator[bytes]) -> None:
    """Whole lines at a time, so that no token is split between two scrubs."""
    held = ""
    for chunk in chunks:
        held = without_tokens(held + chunk.decode("latin-1"))
        whole = len(held) - TOKEN_LENGTH if len(held) > _MAX_LINE_BYTES else held.rfind("\n") + 1
        _pass_on(held[:whole])
        held = held[whole:]
    _pass_on(held)


def _start(command: Sequence[str], script: str, deliver: str) -> Child:
    is_argument = deliver == "argument"
    # Windows would not find a .cmd file by itself.
    words = [shutil.which(command[0]) or command[0], *command[1:], *[script] * is_argument]
    try:
        return Child(
            words,
            b"" if is_argument else script.encode(),
            environment_without_secrets(),
            _relay_errors,
            # In a group of its own, ssh or sudo could not ask for a password at the terminal.
            has_own_group=not os.isatty(0),
        )
    except OSError as error:
        raise CanaryError(
            f"cannot run '{command[0]}': {error.strerror}.\n"
            "After --, name a program on PATH that enters the sandbox."
            + " If the probe is too long for an argument here, use --deliver stdin." * is_argument
        ) from None


def _probe(run: Run, command: Sequence[str], script: str, deliver: str) -> None:
    child = _start(command, script, deliver)
    try:
        status = child.wait(run.report_by)
    finally:
        child.stop()
    if len(child.output) > MAX_OUTPUT_BYTES:
        raise CanaryError("COMMAND printed over 64 MiB.\nGive one that only runs the probe.")
    ending = "was stopped at the deadline" if status is None else f"exited with {status}"
    if_empty = f"'{command[0]}' {ending} and printed no report.\n{_REMEDIES[deliver]}"
    run.report(bytes(child.output), if_empty)


def check_command(run: Run, command: Sequence[str], deliver: str) -> Result:
    try:
        script = in_thread(run.begin).result()
        if script is not None:
            _probe(run, command, script, deliver)
        return run.verdict()
    except BaseException:
        run.abandon()
        raise
