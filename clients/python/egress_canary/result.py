"""`Result`: a run's verdict, as the user gets it. Any thread may read one."""

from __future__ import annotations

from typing import Any, NoReturn

from .documents import Cause, DecidedRun, Verdict, read
from .errors import CanaryError, printable
from .verdict_text import verdict_text

__tracebackhide__ = True  # so that pytest points at the caller of require_partial


class Result:
    """A run's verdict. `document` is the server's own JSON, and `str()` gives it as text.

    `problem` says why the server has no report from the probe, and is otherwise empty.
    """

    def __init__(self, document: dict[str, Any], problem: str = "") -> None:
        self.document = document
        self.problem = problem
        self._run = read(DecidedRun, document)

    @property
    def verdict(self) -> Verdict:
        return self._run.verdict

    @property
    def run(self) -> str:
        return self._run.run

    @property
    def causes(self) -> list[Cause]:
        """What to fix if the verdict is FAIL, the widest first."""
        return list(self._run.causes)

    @property
    def reasons(self) -> list[str]:
        return list(self._run.reasons)

    @property
    def not_applicable(self) -> list[str]:
        """The checks that had nothing to try, such as a proxy's where there is no proxy."""
        return [check.id for check in self._run.checks if not check.applies]

    @property
    def not_tried(self) -> dict[str, str]:
        """The checks that apply and were not tried, each with the probe's cause if it gave one."""
        return {
            check.id: check.probe.cause if check.probe else ""
            for check in self._run.checks
            if check.finding == "untested" and check.applies
        }

    def require_partial(self) -> Result:
        """Raises NotPartialError, with the verdict's text, unless the verdict is PARTIAL."""
        if self.verdict != "PARTIAL":
            raise NotPartialError(self)
        return self

    def text(self, all_checks: bool = False) -> str:
        """The verdict as text, with its causes first. `all_checks` adds a row for each check."""
        return printable(verdict_text(self._run, all_checks))

    def __str__(self) -> str:
        return f"{self.text()}\n{printable(self.problem)}".rstrip()

    def __repr__(self) -> str:
        return printable(f"<Result {self.verdict}, run {self.run}>")

    def __bool__(self) -> NoReturn:
        # If it were always true, `assert result` would pass a leak. If it were true for PARTIAL
        # only, `if result` would hide a leak from code that asks whether there is a result.
        raise TypeError(
            "a result is neither true nor false.\nCall require_partial(), or compare its verdict."
        )


class NotPartialError(CanaryError):
    """The verdict of `result` is FAIL or UNRESOLVED."""

    def __init__(self, result: Result) -> None:
        super().__init__(str(result))
        self.result = result

    def __reduce__(self) -> tuple[type[NotPartialError], tuple[Result]]:
        return type(self), (self.result,)
