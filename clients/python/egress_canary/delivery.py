"""Gets the probe's program into a sandbox, through commands that have no standard input.

It tries these in order, and counts calls of the user's function:

1. A copy that is in the sandbox already: 1 call.
2. `upload` writes a copy: 2 calls. It needs `sha256sum`, and files that last between calls.
3. A copy is sent in pieces: 2 calls, and one for each 40 KB. It needs the same.
4. The whole program is in one command: 4 calls. It needs `gzip` or `python3`.
5. The image's own tools try the main checks: up to 6 calls.

The threads of a watch's rounds share one `Delivery`. docs/formats.md describes the loader's side.
"""

from __future__ import annotations

import gzip
import re
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple, Protocol

from .programs import Programs
from .shell import (
    ALL_INPUT,
    CANNOT_DECOMPRESS,
    FIND_TOOLS,
    PIECE_BYTES,
    compressed_script,
    encoded,
    pieces_of,
    quoted,
)

__tracebackhide__ = True  # a script holds tokens

_ASK = "if_missing=ask\n"
# The sandbox chooses the directory, but not the name of what `upload` is told to write.
_NEED = re.compile(
    r"#canary: needs (\S+) (x86_64|aarch64) (gzip|plain)(?: (.*/\.canary-probe-[0-9a-f]{64}))?"
)


class Enter(Protocol):
    def __call__(self, *words: str) -> bytes:
        """Runs `sh -c WORDS...` in the sandbox, and returns what that printed."""


_Method = Callable[[Enter, str], bytes]


class _Need(NamedTuple):
    """The loader's request for a program."""

    run: str
    processor: str
    packing: str
    path: str  # where the loader would find a copy; empty if it can keep none


def _need_in(output: bytes) -> _Need | None:
    found = _NEED.search(output.decode("utf-8", "replace"))
    return _Need(*found.groups("")) if found else None


def _compressed_if_long(script: str) -> str:
    return script if len(quoted(script).encode()) <= PIECE_BYTES else compressed_script(script)


def first_script(script: str) -> str:
    """The script that a new Delivery runs first."""
    return _compressed_if_long(_ASK + script)


class Delivery:
    """Delivers the probe to one sandbox, and remembers which method worked.

    `pipe` is like `enter`, but its first argument is the text for the script's standard input.
    """

    def __init__(
        self,
        programs: Programs,
        enter: Enter,
        upload: Callable[[str, bytes], object] | None = None,
        pipe: Callable[..., bytes] | None = None,
    ) -> None:
        self._programs, self._enter, self._upload, self._pipe = programs, enter, upload, pipe
        self._store_lock = threading.Lock()
        self._copies_stored = 0
        self._can_take_pieces = True
        self._can_decompress = True
        self._without_copy: _Method | None = None  # once it is known that no copy can be kept

    def run(self, script: str, start: Enter | None = None) -> bytes:
        """Runs the script and returns its output. If no method delivers the program, the script
        runs without it.

        `start` runs the script, if that takes more than entering the sandbox.
        """
        start = start or self._enter
        if self._without_copy:
            return self._without_copy(start, script)
        copies_stored = self._copies_stored
        output = self._send(start, _ASK + script)
        for store in (self._store_by_upload, self._store_in_pieces):
            need = _need_in(output)
            if not need or not need.path:
                break
            with self._store_lock:
                # Another round of a watch may have stored it since this one asked.
                if copies_stored == self._copies_stored:
                    if not store(need):
                        continue
                    self._copies_stored += 1
                copies_stored = self._copies_stored
            output = self._send(start, _ASK + script)
        need = _need_in(output)
        return self._send_whole(start, script, need) if need else output

    def _send(self, start: Enter, script: str, *arguments: str) -> bytes:
        if self._can_decompress:
            output = start(_compressed_if_long(script), *arguments)
            if CANNOT_DECOMPRESS not in output:
                return output
            self._can_decompress = False
        return start(script, *arguments)

    def _send_whole(self, start: Enter, script: str, need: _Need) -> bytes:
        for method in self._methods_to_send_whole(need, may_pipe=start is self._enter):
            # Each SDK has its own error for a command that is too long, so all are ignored here. An
            # error with another cause is raised again by the last call below.
            with suppress(Exception):
                output = method(start, script)
                if need.run.encode() in output:
                    self._without_copy = method
                    return output
        output = self._send(start, script)
        self._without_copy = self._send
        return output

    def _methods_to_send_whole(self, need: _Need, may_pipe: bool) -> Iterator[_Method]:
        """A pipe has no size limit, but works only if a shell reads the command as its input."""
        program = self._programs.compressed(need.processor)
        if not program or need.packing != "gzip":
            return
        if self._pipe and may_pipe:
            piped = partial(self._pipe, encoded(program))
            read_program = f"set -- {need.processor} {ALL_INPUT}\n"
            yield lambda _, script: self._send(piped, read_program + script)
        arguments = "sh", need.processor, *pieces_of(program)
        yield lambda start, script: self._send(start, script, *arguments)

    def _program_for(self, need: _Need) -> bytes:
        program = self._programs.compressed(need.processor)
        return program if need.packing == "gzip" else gzip.decompress(program)

    def _store_by_upload(self, need: _Need) -> bool:
        if not self._upload:
            return False
        self._upload(need.path, encoded(self._program_for(need)).encode())
        return True

    def _store_in_pieces(self, need: _Need) -> bool:
        """Returns False at the first piece that finds the file gone, or cannot be written."""
        if not self._can_take_pieces:
            return False
        temporary = quoted(f"{need.path}.{secrets.token_hex(8)}")
        pieces = map(quoted, pieces_of(self._program_for(need)))
        steps = [f"set -C && printf %s {next(pieces, '')} >{temporary}"]
        steps += [f"[ -f {temporary} ] && printf %s {piece} >>{temporary}" for piece in pieces]
        steps[-1] += f" && mv -f {temporary} {quoted(need.path)}"
        remove = f"rm -f {temporary}; exit 0"
        try:
            self._can_take_pieces = all(
                b"#canary: stored"
                in self._enter(f'{FIND_TOOLS}; {step} && echo "#canary:" stored || {remove}')
                for step in steps
            )
        except BaseException:
            with suppress(Exception):
                self._enter(f"{FIND_TOOLS}; {remove}")
            raise
        return self._can_take_pieces
