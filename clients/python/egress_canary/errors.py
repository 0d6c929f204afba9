"""The package's exceptions, and the filter for all text that people read. Any thread may call it.

A message gives its cause on the first line and its remedy on the next. It never holds a live token,
because a link preview of a pasted message would raise a false alarm.
"""

import json
import re

TOKEN_LENGTH = 50
# The last letter of one token can be the first of the next.
_TOKENS = re.compile("c(?:1[a-z2-7]{47}c(?=1[a-z2-7]{48}))*1[a-z2-7]{48}", re.IGNORECASE | re.ASCII)
# The same as `canary` escapes, apart from the line feed. A surrogate stands for a bad byte.
_CONTROL_CHARACTERS = re.compile(
    r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u206f"
    r"\ud800-\udfff\ufffe\uffff]"
)


def without_tokens(text: str) -> str:
    return _TOKENS.sub("<token>", text)


def _as_bytes(character: re.Match[str]) -> str:
    errors = "surrogateescape" if "\udc80" <= character[0] <= "\udcff" else "surrogatepass"
    return "".join(f"\\x{byte:02x}" for byte in character[0].encode(errors=errors))


def printable(text: str) -> str:
    """Removes tokens, and escapes the characters that a terminal would take as commands."""
    return _CONTROL_CHARACTERS.sub(_as_bytes, without_tokens(text))


def printable_json(document: object) -> str:
    """JSON with text in any script as it was typed, and only control characters escaped."""
    text = json.dumps(document, ensure_ascii=False)
    return _CONTROL_CHARACTERS.sub(lambda character: f"\\u{ord(character[0]):04x}", text)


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
