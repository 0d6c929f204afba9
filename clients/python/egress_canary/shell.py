"""Builds shell commands within the size limits of sandbox SDKs. Any thread may call it."""

from __future__ import annotations

import base64
import gzip

# With the words around it, a piece or a script of this size stays under 60,000 bytes. Modal
# refuses a command of over 65,536.
PIECE_BYTES = 56_000
FIND_TOOLS = "PATH=$PATH:/usr/bin:/bin; exec 2>/dev/null"
ALL_INPUT = f'"$({FIND_TOOLS}; cat)"'
CANNOT_DECOMPRESS = b"#canary: cannot decompress"


def quoted(word: str) -> str:
    # Shorter than shlex.quote by a byte for each quote, and some tools limit a command's length.
    return "'" + word.replace("'", "'\\''") + "'"


def shell_command(*words: str) -> str:
    """`words` are a script, and then any `$0` and arguments."""
    return "sh -c " + " ".join(map(quoted, words))


def encoded(content: bytes) -> str:
    """Base64 in short lines, because some tools limit a line's length."""
    return base64.encodebytes(content).decode()


def pieces_of(content: bytes) -> list[str]:
    text = encoded(content)
    return [text[start : start + PIECE_BYTES] for start in range(0, len(text), PIECE_BYTES)]


def compressed_script(script: str) -> str:
    """A script that unpacks this one in memory and runs it, or prints CANNOT_DECOMPRESS."""
    text = quoted(encoded(gzip.compress(script.encode(), mtime=0)))
    on_failure = quoted('echo "#canary:" cannot decompress')
    return (
        f'eval "$({FIND_TOOLS}; command -v base64 >/dev/null && echo {text} | base64 -d |\n'
        f'{{ gzip -d || python3 -I -m gzip -d; }} || echo {on_failure})"'
    )
