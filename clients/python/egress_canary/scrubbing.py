"""Keeps live tokens out of what people read, where a link preview would raise a false alarm."""

import re

TOKEN_LENGTH = 50
# The last letter of one token can be the first of the next.
_TOKENS = re.compile("c(?:1[a-z2-7]{47}c(?=1[a-z2-7]{48}))*1[a-z2-7]{48}", re.IGNORECASE | re.ASCII)
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def without_tokens(text: str) -> str:
    return _TOKENS.sub("<token>", text)


def printable(text: str) -> str:
    """With no token, and nothing that a terminal would obey."""
    return _CONTROLS.sub("?", without_tokens(text))
