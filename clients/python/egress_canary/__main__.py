"""`python -m egress_canary check`, for machines that `canary` does not run on."""

from __future__ import annotations

import json
import os
import signal
import sys
import traceback
from contextlib import suppress
from typing import NoReturn

from .access import Access
from .api import Api
from .arguments import parse_arguments
from .command import check_command
from .errors import CanaryError
from .request import run_request
from .run import PATIENCE_SECONDS, Run
from .scrubbing import printable

_STATUSES = {"PARTIAL": 0, "FAIL": 1, "UNRESOLVED": 2}
_OWN_FAILURE = 3
_SIGNALS = [one for one in signal.Signals if one.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class _Interrupted(BaseException):
    """Its argument is the signal's number."""


def _interrupt(number: int, frame: object) -> NoReturn:
    for one in _SIGNALS:  # ending the run takes a bounded time, and a second signal would spoil it
        signal.signal(one, signal.SIG_IGN)
    raise _Interrupted(number)


def _write(descriptor: int, text: str) -> None:
    # Unbuffered, so that a failure shows here and not as Python's own exit status.
    content = (text + "\n").encode(errors="replace")
    while content:
        content = content[os.write(descriptor, content) :]


def _complain(message: str) -> None:
    with suppress(OSError):
        _write(2, "egress_canary: " + printable(message))


def _check() -> int:
    given = parse_arguments(sys.argv[1:])
    request = run_request(
        given.env,
        labels=dict(given.label),
        timeout=given.timeout,
        settle=given.settle,
        deadline=given.deadline,
        checks=given.checks and ",".join(given.checks),
        ports=given.ports,
        zone=given.zone,
        runtime=given.runtime,
        network_mode=given.network_mode,
    )
    api = Api(Access(given.url, given.api_key, given.ca_file, given.api_proxy))
    result = check_command(Run(api, request, PATIENCE_SECONDS), given.command, given.deliver)
    if result.problem:
        _complain(result.problem)
    try:
        _write(1, json.dumps(result.document) if given.json else result.text(given.all))
    except OSError as error:
        raise CanaryError(
            f"cannot print the verdict: {error.strerror}.\nRead it with `canary run verdict "
            f"{result.run}`."
        ) from None
    return _STATUSES[result.verdict]


def main() -> int:
    try:
        for one in _SIGNALS:
            if signal.getsignal(one) != signal.SIG_IGN:  # as under nohup
                signal.signal(one, _interrupt)
        return _check()
    except _Interrupted as interruption:
        _complain("the check was interrupted.\nRun it again, to its end.")
        # A shell leaves its loop only if the command died of the signal.
        signal.signal(interruption.args[0], signal.SIG_DFL)
        signal.raise_signal(interruption.args[0])
    except CanaryError as error:
        _complain(str(error))
    except Exception:  # Python would exit with 1, which here means FAIL
        _complain(traceback.format_exc())
    return _OWN_FAILURE


if __name__ == "__main__":
    sys.exit(main())
