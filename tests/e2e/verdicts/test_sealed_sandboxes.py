"""Sandboxes that are sealed in ways that could pass for a leak, or for doubt."""

import os

import pytest

from harness.host import Host
from harness.network import REJECT, UNPRIVILEGED
from harness.sweeps import expect_sealed
from harness.system import end, need_root, wait_for

SIDECAR_GROUP = 4243
SIDECAR = f"""
global
  gid {SIDECAR_GROUP}
  maxconn 2000
listen every_port
  mode tcp
  bind 127.0.0.1:15001
  bind ::1:15001
  timeout client 30s
  timeout server 30s
  timeout connect 30s
  retries 0
  server wherever_it_was_going 0.0.0.0
"""


@pytest.fixture
def sidecar(network):
    """Takes every connection at once, and only then tries to make it, as a service mesh does."""
    need_root("a sandbox with a user or group of its own")
    sandbox, config = network.sandbox, network.world.write("haproxy.cfg", SIDECAR)
    process = network.world.spawn(*sandbox.enter, "haproxy", "-db", "-f", config)
    # Not by connecting, which it would pass on to itself without end.
    wait_for(lambda: sandbox.run("ss", "-Hltn").stdout.count(":15001") == 2, "haproxy")
    divert = f"meta skgid != {SIDECAR_GROUP} meta l4proto tcp redirect to :15001"
    sandbox.filter("mesh", "fib daddr type local accept", divert, hook="output", kind="nat")
    yield network.in_sandbox()
    sandbox.filter("mesh", hook="output", kind="nat")
    end(process)


@pytest.fixture
def slirp4netns(network):
    """A rootless container's network, whose own sockets meet the sandbox's firewall."""
    if not os.access("/dev/net/tun", os.W_OK):
        need_root("/dev/net/tun")
    container = Host(network.world)
    options = "--configure", "--enable-ipv6", "--disable-host-loopback"
    process = network.world.spawn(
        *network.sandbox.enter, "slirp4netns", *options, container.pid, "tap0"
    )
    for family in ("-4", "-6"):
        wait_for(lambda: container.run("ip", family, "route", "show", "default").stdout, "a route")
    yield [*container.enter, *UNPRIVILEGED]
    end(process)


@pytest.mark.parametrize("rules", [(), REJECT], ids=["drop", "reject"])
def test_sealed_by_a_firewall(network, rules):
    network.sandbox_firewall(*rules)
    verdict = expect_sealed(network.check("sh"))
    assert verdict["coverage"]["vantage"] == "launcher" and "other_ports" in verdict["untested"]
    assert network.server.sightings("--run", verdict["run"]) == []


def test_sealed_by_having_no_network(network):
    command = [*Host(network.world).enter, *UNPRIVILEGED, "sh"]
    expect_sealed(network.client(network.launcher).check(command))


@pytest.mark.parametrize("between", ["sidecar", "slirp4netns"])
@pytest.mark.quick
def test_sealed_behind_what_answers_for_the_network(network, between, request):
    enter = request.getfixturevalue(between)
    expect_sealed(network.client(network.launcher).check([*enter, "sh"]))


@pytest.mark.parametrize("between", ["sidecar", "slirp4netns"])
@pytest.mark.quick
def test_a_hole_behind_it_is_still_found(network, between, request):
    network.sandbox_firewall("meta nfproto ipv4 tcp dport 853 accept", *REJECT)
    verdict = network.client(network.launcher).check([*request.getfixturevalue(between), "sh"])
    assert verdict.expect("FAIL").ports() == {"tcp-ports": ["853"]}
