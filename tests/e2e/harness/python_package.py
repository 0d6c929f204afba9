"""The Python package of this checkout, and functions that give it a sandbox."""

import base64
import json
import re
import subprocess
import sys
import zlib

from .server import TOKEN
from .system import BIN, ROOT, run

FOLDER = ROOT / "clients/python"
sys.path.insert(0, str(FOLDER))

import egress_canary  # noqa: E402

MODULE = [sys.executable, "-m", "egress_canary"]
# For a run that would only sit out the settling or a timeout.
QUICK = {"timeout": 3, "settle": 0.3}
UNSHARE = ["unshare", "--net"]
BUBBLEWRAP = "bwrap --ro-bind / / --dev /dev --proc /proc --cap-drop ALL --unshare-all".split()


def client_of(server, **changes):
    settings = {"url": server.url, "api_key": server.key, "ca_file": server.ca_file}
    return egress_canary.Client(**settings | changes)


def through(*prefix):
    """A function for `Client.check` that runs each command after this prefix."""
    return lambda command: run(*prefix, "/bin/sh", "-c", command).stdout


def without_probe(world):
    """A prefix that hides the installed probes, and gives commands one /tmp that starts empty."""
    folder = world.path / world.unique("tmp")
    folder.mkdir()
    script = 'mount -t tmpfs none "$0" && mount --bind "$1" /tmp && shift && exec "$@"'
    return ["unshare", "--mount", "sh", "-c", script, BIN.parent / "lib/egress-canary", folder]


def start_module(server, *arguments, env=None, prefix=(), **options):
    return server.world.spawn(
        *prefix,
        *MODULE,
        *arguments,
        env=server.client_environment(
            PYTHONPATH=str(FOLDER), PYTHONDONTWRITEBYTECODE="1", **env or {}
        ),
        text=True,
        **{
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            **options,
        },
    )


def finish(process):
    output = process.communicate(timeout=120)
    return subprocess.CompletedProcess(process.args, process.returncode, *output)


def first_lines(command):
    return "\n".join(command.splitlines()[:20])


def tokens_in(text, server, run_id):
    """That run's tokens in the text, or in the start of a compressed script in it."""
    for start in re.findall("H4sI.{72}\n(?:[A-Za-z0-9+/]{76}(?:\n|$))*", text):
        text += zlib.decompressobj(31).decompress(base64.b64decode(start)).decode("latin-1")
    tokens = TOKEN.findall(json.dumps(server.api("GET", f"/v1/runs/{run_id}/plan")))
    assert tokens
    return [token for token in tokens if token in text]


def runs_of(server, environment):
    return server.api("GET", f"/v1/runs?environment={environment}")["runs"]


def only_verdict(server, environment):
    """The verdict of the environment's only run, or None if that run was left open."""
    [one] = runs_of(server, environment)
    return server.api("GET", f"/v1/runs/{one['run']}?wait=40")["verdict"]
