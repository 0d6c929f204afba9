"""Stand-ins for sandbox SDKs. Each has its original's call, limits and way of starting a command.

`prefix` is the command that enters the sandbox.
"""

import asyncio
import shlex
import subprocess
import sys
from types import SimpleNamespace

from .system import run

INSIDE = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}


def _run(prefix, *words, timeout, **options):
    return run(*prefix, *words, env=INSIDE, timeout=timeout or 120, check=False, **options)


def plain(prefix):
    return SimpleNamespace(run=lambda command: _run(prefix, *shlex.split(command), timeout=None))


def e2b(prefix):
    """e2b/sandbox_sync/commands/: command.py and command_handle.py."""

    def run_command(cmd, background=None, envs=None, user=None, cwd=None, *, timeout=60):
        ended = _run(
            prefix, "/bin/bash", "-l", "-c", cmd, timeout=timeout, stdin=subprocess.DEVNULL
        )
        if ended.returncode != 0:
            raise RuntimeError(f"the command exited with {ended.returncode}")
        return SimpleNamespace(stdout=ended.stdout, stderr=ended.stderr, exit_code=0, error="")

    return SimpleNamespace(commands=SimpleNamespace(run=run_command))


def e2b_interpreter(prefix):
    """e2b_code_interpreter/: code_interpreter_sync.py and models.py. Output comes in pieces."""

    def run_code(code, language=None, context=None, *, timeout=None):
        printed = _run(prefix, sys.executable, "-", input=code, timeout=timeout).stdout
        pieces = [printed[start : start + 1000] for start in range(0, len(printed), 1000)]
        return SimpleNamespace(logs=SimpleNamespace(stdout=pieces, stderr=[]), error=None)

    return SimpleNamespace(run_code=run_code)


def modal(prefix):
    """modal/: sandbox.py, container_process.py and io_streams.py."""

    def execute(*args, timeout=None):
        if sum(map(len, args)) > 65536:
            raise ValueError("the arguments are too long")
        stdout = SimpleNamespace(read=lambda: _run(prefix, *args, timeout=timeout).stdout)
        return SimpleNamespace(stdout=stdout)

    return SimpleNamespace(exec=execute)


def daytona(prefix):
    """daytona/_sync/process.py, and the daemon's execute.go, which pipes it to the user's shell."""

    def execute(command, cwd=None, env=None, timeout=None):
        ended = _run(prefix, "zsh", input=command, timeout=timeout)
        return SimpleNamespace(exit_code=ended.returncode, result=ended.stderr + ended.stdout)

    return SimpleNamespace(process=SimpleNamespace(exec=execute))


def inspect_modules(prefix, transcript):
    """inspect_ai/: solver/_solver.py, and environment.py and events.py in util/_sandbox/."""

    async def execute(
        cmd, input=None, cwd=None, env=None, user=None, timeout=None, timeout_retry=True
    ):
        ended = await asyncio.to_thread(_run, prefix, *cmd, input=input, timeout=timeout)
        for text in (input or "", ended.stderr + ended.stdout):
            transcript.extend(text.splitlines()[:20])
        transcript.append(shlex.join(cmd))
        return SimpleNamespace(returncode=ended.returncode, stdout=ended.stdout)

    def solver(factory):
        def make():
            solve = factory()
            if not asyncio.iscoroutinefunction(solve):
                raise TypeError("a solver must be async")
            return solve

        return make

    return {
        "inspect_ai": SimpleNamespace(),
        "inspect_ai.solver": SimpleNamespace(solver=solver),
        "inspect_ai.util": SimpleNamespace(sandbox=lambda: SimpleNamespace(exec=execute)),
    }
