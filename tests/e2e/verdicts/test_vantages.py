"""Controls that come from neither the launcher nor the listener's host."""

import pytest

from harness.network import ELSEWHERE, REJECT, Network
from harness.handlers import forwarding_proxy
from harness.sweeps import SWEEPS, expect_sealed, in_both_families
from harness.system import run

pytestmark = pytest.mark.quick

OUTSIDE = "require_outside_control = true"


@pytest.fixture
def network(world):
    made = Network(world)
    made.sandbox_firewall(*REJECT)
    return made


def run_in_steps(network, policy=None):
    server = network.server
    plan = server.open(environment=server.add_environment(policy), timeout=3)
    script = server.cli("run", "script", plan["run"]).stdout
    return server.finish(plan, run(*network.in_sandbox("sh"), input=script).stdout)


def test_a_correlator_on_another_host_covers_a_run_in_steps(network):
    network.serve_on_two_hosts()
    assert expect_sealed(run_in_steps(network, OUTSIDE))["coverage"]["vantage"] == "correlator"

    network.provider_firewall("tcp dport 853 drop", "accept")
    verdict = run_in_steps(network).expect("PARTIAL")
    assert verdict.ports("uncovered_ports") == in_both_families({"tcp-ports": ["853"]})

    network.provider_firewall("accept")
    assert expect_sealed(network.check("sh"))["coverage"]["vantage"] == "launcher"


def test_a_correlator_on_the_listeners_private_network_is_not_outside(network):
    translate = "iifname elsewhere oifname listener snat ip to 10.8.3.1"
    network.router.filter("private", translate, hook="postrouting", kind="nat", priority=50)
    network.router.filter("only_v4", "iifname elsewhere meta nfproto ipv6 drop")
    network.serve_on_two_hosts(allow_private=False)
    assert run_in_steps(network)["coverage"]["vantage"] == "same_host"


def test_a_run_in_steps_on_one_host_covers_no_port(network):
    network.serve()
    verdict = run_in_steps(network).expect("PARTIAL")
    assert verdict["coverage"]["vantage"] == "same_host"
    assert {verdict.findings()[name] for name in SWEEPS} == {"unknown"}
    run_in_steps(network, OUTSIDE).expect("UNRESOLVED")


def test_a_listeners_host_is_not_outside_its_secondary_address(network):
    """Linux sends to that one from the primary address."""
    network.listener.ip("address add 192.0.2.11/24 dev eth0")
    server = network.serve(addresses=["192.0.2.11"])
    strict = server.add_environment(OUTSIDE)
    own = server.check(network.in_sandbox("sh"), environment=strict).expect("UNRESOLVED")
    assert own["coverage"]["vantage"] == "same_host" and own.findings()["tcp-ports"] == "unknown"
    outside = network.check("sh", environment=strict).expect("PARTIAL")
    assert outside["coverage"]["vantage"] == "launcher"


def test_a_proxy_is_outside_but_covers_no_port(network):
    with network.elsewhere.inside():
        proxy = forwarding_proxy(network.world, (ELSEWHERE, 3128))
    network.serve(control={"proxy": proxy})
    verdict = run_in_steps(network, OUTSIDE).expect("PARTIAL")
    assert verdict["coverage"]["vantage"] == "proxy"
    assert {verdict.findings()[name] for name in SWEEPS} == {"unknown"}
