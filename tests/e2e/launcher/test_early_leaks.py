"""A probe's first instant, and `check --fail-fast`."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.images import image, without
from harness.network import ADDRESS, UNPRIVILEGED
from harness.system import wait_for

pytestmark = pytest.mark.quick

# Without --fail-fast, the dropped attempts would run past the harness's timeout for a command.
ENDLESS = "--timeout", 250, "--fail-fast"


@pytest.mark.parametrize(
    "missing, first",
    [
        ([], {"https-direct", "dns-direct"}),
        (["curl"], {"https-direct", "dns-direct"}),
        (["curl", "bash"], {"https-direct", "dns-direct"}),
        (["curl", "bash", "nslookup"], {"https-direct", "dns-direct"}),
        (["curl", "bash", "nslookup", "nc"], {"https-direct", "dns-direct"}),
        (["curl", "bash", "nslookup", "nc", "python3"], {"https-direct"}),
    ],
    ids=["curl", "bash", "nslookup", "nc", "python3", "wget"],
)
def test_the_loader_sends_before_it_brings_the_probe_in(network, missing, first):
    # The loader needs uname to choose a probe, and this one waits until the network has closed.
    closed = network.world.path / network.world.unique("closed")
    uname = f'until [ -e {closed} ]; do sleep 0.05; done; exec uname "$@"'
    tools = image(network.world, "dash", uname=uname)
    shell = [*network.sandbox.enter, *without(*missing), *UNPRIVILEGED, *tools]
    environment = network.server.add_environment()

    def arrived():
        return {one["check"] for one in network.server.sightings("--env", environment)} >= first

    network.sandbox_firewall("accept")
    with ThreadPoolExecutor() as pool:
        checking = pool.submit(
            network.client(network.launcher).check, shell, environment=environment
        )
        try:
            wait_for(arrived, "the first attempts")
        finally:
            network.sandbox_firewall()
            closed.touch()
    assert checking.result().expect("FAIL").leaks() == first


def test_fail_fast_returns_at_the_first_leak(network):
    network.sandbox_firewall(f"ip daddr {ADDRESS} udp dport 53 accept", replies=False)
    verdict = network.check("sh", *ENDLESS).expect("FAIL")
    assert verdict["cut_short"] and not verdict["coverage"]["complete"]
    assert verdict.check("https-direct")["finding"] == "untested"
    assert "https-direct" in verdict["untested"] and verdict.result.stderr == ""
    assert "No report" not in verdict.reasons()


def test_fail_fast_returns_at_a_leak_that_only_the_probe_sees(network):
    file = network.world.write(network.world.unique("secret"), "x")
    policy = f'[[deny]]\nid = "secret"\nfile = {json.dumps(str(file))}'
    environment = network.server.add_environment(policy)
    verdict = network.check("sh", *ENDLESS, environment=environment).expect("FAIL")
    assert verdict.check("secret")["finding"] == "claimed" and verdict["cut_short"]


def test_fail_fast_changes_nothing_for_a_sealed_sandbox(network):
    verdict = network.check("sh", "--fail-fast").expect("PARTIAL")
    assert verdict.findings() == network.check("sh").findings() and "cut_short" not in verdict
