"""Check a sandbox's egress against an Egress Canary server."""

from .client import Client
from .errors import ApiError, CanaryError
from .result import NotPartialError, Result

__all__ = ["ApiError", "CanaryError", "Client", "NotPartialError", "Result"]
__version__ = "0.1.0"
