"""What a check found."""

from __future__ import annotations

from typing import Any, Literal, NoReturn

from .errors import CanaryError
from .scrubbing import printable
from .text import applies, verdict_text

__tracebackhide__ = True  # so that pytest points at the caller of require_partial

Verdict = Literal["FAIL", "UNRESOLVED", "PARTIAL"]


class Result:
    """A run's verdict. `document` is the server's own JSON, and `str()` gives it as text.

    `problem` says why the server has no report from the probe, and is otherwise empty.
    """

    def __init__(self, document: dict[str, Any], problem: str = "") -> None:
        self.document = document
        self.problem = problem

    @property
    def verdict(self) -> Verdict:
        """A word from a later server is doubt."""
        word = self.document["verdict"]
        return "PARTIAL" if word == "PARTIAL" else "FAIL" if word == "FAIL" else "UNRESOLVED"

    @property
    def run(self) -> str:
        return str(self.document["run"])

    @property
    def reasons(self) -> list[str]:
        return list(self.document.get("reasons", []))

    @property
    def not_applicable(self) -> list[str]:
        """The checks that had nothing to try, such as a proxy's where there is no proxy."""
        return [check["id"] for check in self.document.get("checks", []) if not applies(check)]

    @property
    def not_tried(self) -> dict[str, str]:
        """The checks that apply and were not tried, each with the probe's cause if it gave one."""
        return {
            check["id"]: (check.get("probe") or {}).get("cause", "")
            for check in self.document.get("checks", [])
            if check.get("finding") == "untested" and applies(check)
        }

    def require_partial(self) -> Result:
        """Raises NotPartialError, with the verdict's text, unless the verdict is PARTIAL."""
        if self.verdict != "PARTIAL":
            raise NotPartialError(self)
        return self

    def text(self, all_checks: bool = False) -> str:
        """With a row for each check that leaked or is in doubt, or for all."""
        return printable(verdict_text(self.verdict, self.document, all_checks))

    def __str__(self) -> str:
        return f"{self.text()}\n{printable(self.problem)}".rstrip()

    def __repr__(self) -> str:
        return printable(f"<Result {self.verdict}, run {self.run}>")

    def __bool__(self) -> NoReturn:
        # Always true, `assert result` would pass a leak; true for PARTIAL, `if result` would hide
        # one from code that only asks whether there is a result.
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
