"""Each message names its cause, and on the next line its remedy."""

from .scrubbing import printable


class CanaryError(Exception):
    """The base of all that this package raises for a check that did not clear its sandbox."""

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


class ApiError(CanaryError):
    """The server refused, or could not be reached. `status` is zero if there was no reply."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status
