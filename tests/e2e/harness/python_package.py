"""The Python package of this checkout, and sandboxes in the shape that it takes."""

import subprocess
import sys

from .system import ROOT, run

FOLDER = ROOT / "clients/python"
sys.path.insert(0, str(FOLDER))

import egress_canary  # noqa: E402

MODULE = [sys.executable, "-m", "egress_canary"]
QUICK = {"timeout": 3, "settle": 0.3}
UNSHARE = ["unshare", "--net"]
BUBBLEWRAP = "bwrap --ro-bind / / --dev /dev --proc /proc --cap-drop ALL --unshare-all".split()


def client_of(server, **changes):
    settings = {"url": server.url, "api_key": server.key, "ca_file": server.ca_file}
    return egress_canary.Client(**settings | changes)


def through(*words):
    """The function that runs a command behind those words."""
    return lambda command: run(*words, "/bin/sh", "-c", command).stdout


def start_module(server, *arguments, env=None, **options):
    return server.world.spawn(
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


def runs_of(server, environment):
    return server.api("GET", f"/v1/runs?environment={environment}")["runs"]


def only_verdict(server, environment):
    """Of its one run. That is None for a run which was left open, with its deadline far off."""
    [one] = runs_of(server, environment)
    return server.api("GET", f"/v1/runs/{one['run']}?wait=40")["verdict"]
