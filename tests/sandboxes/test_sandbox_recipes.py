"""Each sandbox's command in docs/recipes.md, with the real programs. Docker is a script."""

import shlex

from harness.host import Host
from harness.manual import example, run_example
from harness.third_party import BUMP, CODEX, CODEX_OFFLINE, SLIRP_SEALING, SRT, dev_container
from harness.third_party import slirp4netns, squid, srt_settings
from harness.topology import GATEWAY

DOCKER = '#!/bin/sh\nuntil [ "$1" = "$SANDBOX" ]; do shift; done\nshift\nexec %s "$@"\n'


def join(*words):
    return shlex.join(map(str, words))


def follow(topology, heading, files=None, **variables):
    """Runs the example on the machine, in a home with those files, and expects PARTIAL."""
    script = topology.file(example("docs/recipes.md", heading), ".sh")
    command = join(*topology.machine.enter, *topology.at_home(files), "sh", script)
    result = run_example(topology.network.server, command, topology.world.path, **variables)
    assert result.stdout.startswith("PARTIAL"), result.stdout + result.stderr


def follow_with_docker(sandbox, heading, **variables):
    sandbox.topology.world.write("docker", DOCKER % join(*sandbox.enter), 0o755)
    follow(sandbox.topology, heading, SANDBOX="box-7", **variables)


def test_sandbox_runtime(topology):
    (topology.world.path / "srt").symlink_to(SRT)
    follow(topology, "sandbox-runtime", {"project/srt-settings.json": srt_settings()})


def test_codex(topology):
    (topology.world.path / "codex").symlink_to(CODEX)
    follow(topology, "Codex", {".codex/config.toml": CODEX_OFFLINE})


def test_bubblewrap(topology):
    follow(topology, "bubblewrap")


def test_gvisor(topology):
    follow(topology, "gVisor")


def test_slirp4netns(topology):
    container = Host(topology.world)
    slirp4netns(topology, *SLIRP_SEALING, container=container)
    follow(topology, "slirp4netns", PID=str(container.pid))


def test_a_proxy(topology):
    proxy = f"http://{GATEWAY}:3128"
    follow_with_docker(squid(topology, BUMP), "Behind mitmproxy or Squid", PROXY=proxy)


def test_a_dev_container(topology):
    heading = "A dev container, or behind a sidecar"
    follow_with_docker(dev_container(topology), heading, WORKLOAD_USER="root")
