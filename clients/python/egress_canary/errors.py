"""The package's exceptions, and the filter for all text that people read. Any thread may call it.

A message gives its cause on the first line and its remedy on the next. It never holds a live token,
because a link preview of a pasted message would raise a false alarm.
"""

import re

TOKEN_LENGTH = 50
# The last letter of one token can be the first of the next.
_TOKENS = re.compile("c(?:1[a-z2-7]{47}c(?=1[a-z2-7]{48}))*1[a-z2-7]{48}", re.IGNORECASE | re.ASCII)
_CONTROL_CHARACTERS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def without_tokens(text: str) -> str:
    return _TOKENS.sub("<token>", text)


def printable(text: str) -> str:
    """Removes tokens, and characters that a terminal would take as commands."""
    return _CONTROL_CHARACTERS.sub("?", without_tokens(text))


class CanaryError(Exception):
    """The base of all that this package raises for a check that did not clear its sandbox."""

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


class ApiError(CanaryError):
    """The server refused, or could not be reached. `status` is zero if there was no reply."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class ProtocolError(CanaryError):
    """The server speaks another protocol than this package.

    It is not an ApiError, so that its status 409 is never taken for "the run has ended".
    """
