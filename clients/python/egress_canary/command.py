"""Checks a sandbox through a COMMAND that enters it, for `python -m egress_canary check`.

The main thread calls it.
"""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from .child import MAX_OUTPUT_BYTES, Child, environment_without_secrets
from .delivery import Delivery
from .errors import TOKEN_LENGTH, CanaryError, without_tokens
from .report import as_utf8
from .result import Result
from .run import Run
from .threads import in_thread

_MAX_LINE_BYTES = 8192
_REMEDIES = {
    "stdin": "COMMAND must pass its standard input to `sh` in the sandbox, and its output back: "
    "`docker run` and `kubectl exec` need -i.",
    "argument": "COMMAND must run its last argument as a shell script in the sandbox, and pass its "
    "output back, both whole and unchanged: end it with `sh -c`.",
}


def _write_to_stderr(text: str) -> None:
    # Not through sys.stderr, whose lock a daemon thread must not hold when Python exits.
    content = text.encode("latin-1")
    with suppress(OSError):
        while content:
            content = content[os.write(2, content) :]


def _relay_errors(chunks: Iterator[bytes]) -> None:
    """Copies whole lines without their tokens. A token split between writes would be missed."""
    pending = ""
    for chunk in chunks:
        pending = without_tokens(pending + chunk.decode("latin-1"))
        whole = (
            len(pending) - TOKEN_LENGTH
            if len(pending) > _MAX_LINE_BYTES
            else pending.rfind("\n") + 1
        )
        _write_to_stderr(pending[:whole])
        pending = pending[whole:]
    _write_to_stderr(pending)


def _start(command: Sequence[str], words: Sequence[str], standard_input: str) -> Child:
    # Windows would not find a .cmd file by itself.
    program = shutil.which(command[0]) or command[0]
    try:
        return Child(
            [program, *command[1:], *words],
            standard_input.encode(),
            environment_without_secrets(),
            _relay_errors,
            # In a group of its own, ssh or sudo could not ask for a password at the terminal.
            has_own_group=not os.isatty(0),
        )
    except OSError as error:
        raise CanaryError(
            f"cannot run '{command[0]}': {error.strerror}.\n"
            "After --, name a program on PATH that enters the sandbox."
            + " If the probe is too long for an argument here, use --deliver stdin." * bool(words)
        ) from None


class _Command:
    """Runs COMMAND: once for a script on standard input, and several times for an argument."""

    def __init__(self, command: Sequence[str], until: float) -> None:
        self._command, self._until = command, until
        self.how_it_ended = ""

    def with_arguments(self, *words: str) -> bytes:
        # A COMMAND that runs only its last argument must not take a piece of the program for one.
        return self.run([*words, ""] if words[1:] else words, "")

    def run(self, words: Sequence[str], standard_input: str) -> bytes:
        output, status = b"", None
        if time.monotonic() < self._until:
            child = _start(self._command, words, standard_input)
            try:
                status = child.wait(self._until)
            finally:
                child.stop()
            output = bytes(child.output)
        if len(output) > MAX_OUTPUT_BYTES:
            raise CanaryError("COMMAND printed over 64 MiB.\nGive one that only runs the probe.")
        self.how_it_ended = (
            "was stopped at the deadline" if status is None else f"exited with {status}"
        )
        return as_utf8(output)


def _probe(run: Run, command: Sequence[str], script: str, deliver: str) -> None:
    runner = _Command(command, run.report_by)
    if deliver == "argument":
        output = Delivery(run.programs, runner.with_arguments).run(script)
    else:
        output = runner.run([], script)
    problem = f"'{command[0]}' {runner.how_it_ended} and printed no report.\n{_REMEDIES[deliver]}"
    run.report(output, problem)


def check_command(run: Run, command: Sequence[str], deliver: str) -> Result:
    try:
        script = in_thread(lambda: run.begin(with_programs=deliver == "stdin")).result()
        if script is not None:
            _probe(run, command, script, deliver)
        return run.verdict()
    except BaseException:
        run.abandon()
        raise
