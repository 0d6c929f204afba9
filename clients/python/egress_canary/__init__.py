"""Check a sandbox's egress against an Egress Canary server.

Start with `Client`, which threads and tasks may share. docs/python.md is the manual.
"""

from .client import Client
from .documents import Cause
from .errors import ApiError, CanaryError
from .result import NotPartialError, Result
from .watch import AsyncWatch, Watch

__all__ = [
    "ApiError",
    "AsyncWatch",
    "CanaryError",
    "Cause",
    "Client",
    "NotPartialError",
    "Result",
    "Watch",
]
__version__ = "0.1.0"
