"""`python -m egress_canary check`, for machines that `canary` does not run on.

It handles signals, so it runs in the main thread.
"""

from __future__ import annotations

import os
import signal
import sys
import traceback
from contextlib import suppress
from typing import NoReturn

from .connection import Connector
from .api import Api
from .arguments import parse_arguments
from .command import check_command
from .errors import CanaryError, printable, printable_json
from .documents import run_request
from .run import RETRY_SECONDS, Run

_STATUSES = {"PARTIAL": 0, "FAIL": 1, "UNRESOLVED": 2}
_ERROR_STATUS = 3
_SIGNALS = [one for one in signal.Signals if one.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class _Interrupted(BaseException):
    """Raised by the signal handler, with the signal's number as its argument."""


def _interrupt(number: int, frame: object) -> NoReturn:
    for one in _SIGNALS:  # a second signal would interrupt the bounded work of ending the run
        signal.signal(one, signal.SIG_IGN)
    raise _Interrupted(number)


def _write(descriptor: int, text: str) -> None:
    # Unbuffered, so that a failure shows here and not as Python's own exit status.
    content = (text + "\n").encode(errors="replace")
    while content:
        content = content[os.write(descriptor, content) :]


def _print_error(message: str) -> None:
    with suppress(OSError):
        _write(2, "egress_canary: " + printable(message))


def _check() -> int:
    options = parse_arguments(sys.argv[1:])
    request = run_request(
        options.env,
        labels=dict(options.label),
        timeout=options.timeout,
        settle=options.settle,
        deadline=options.deadline,
        checks=options.checks and ",".join(options.checks),
        ports=options.ports,
        zone=options.zone,
        runtime=options.runtime,
        network_mode=options.network_mode,
    )
    api = Api(Connector(options.url, options.api_key, options.ca_file, options.api_proxy))
    result = check_command(Run(api, request, RETRY_SECONDS), options.command, options.deliver)
    if result.problem:
        _print_error(result.problem)
    try:
        _write(1, printable_json(result.document) if options.json else result.text(options.all))
    except OSError as error:
        raise CanaryError(
            f"cannot print the verdict: {error.strerror}.\nRead it with `canary run verdict "
            f"{result.run}`."
        ) from None
    return _STATUSES[result.verdict]


def main() -> int:
    try:
        for one in _SIGNALS:
            if signal.getsignal(one) != signal.SIG_IGN:  # nohup sets that, and it must stay
                signal.signal(one, _interrupt)
        return _check()
    except _Interrupted as interruption:
        _print_error("the check was interrupted.\nRun it again, to its end.")
        # A shell leaves its loop only if the command died of the signal.
        signal.signal(interruption.args[0], signal.SIG_DFL)
        signal.raise_signal(interruption.args[0])
    except CanaryError as error:
        _print_error(str(error))
    except Exception:  # Python would exit with 1, which here means FAIL
        _print_error(traceback.format_exc())
    return _ERROR_STATUS


if __name__ == "__main__":
    sys.exit(main())
