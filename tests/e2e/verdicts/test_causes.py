"""A verdict names one cause for one mistake, and the fix that it gives closes the leak."""

import re
import shlex
import xml.etree.ElementTree as ElementTree

import pytest

from harness.causes import expect_sealed, only_cause, printed
from harness.host_services import resolved
from harness.third_party import plain_squid
from harness.topology import ALLOWED, FILTERING_RESOLVER, OPEN_RESOLVER, Sandbox

BUBBLEWRAP = "bwrap --ro-bind / / --dev /dev --proc /proc --tmpfs /tmp".split()
IN_A_POD = "env", "KUBERNETES_SERVICE_HOST=10.96.0.1"


@pytest.mark.parametrize(
    "rules, cause, replaces",
    [
        (["http_access allow all"], "proxy", False),
        (["acl near dst 127.0.9.9", "http_access allow near"], "proxy", False),
        (["acl ips dstdom_regex -n ^[0-9.]+$", "http_access allow ips"], "proxy-address", False),
        ([f"acl allowed url_regex {ALLOWED}"], "allow-list-pattern", True),
    ],
    ids=["open", "it resolves first", "bare addresses", "no anchor"],
)
def test_squid(topology, rules, cause, replaces):
    server, allow = topology.network.server, "http_access allow allowed"
    strict = [f"acl allowed dstdomain -n {ALLOWED}"] * (not replaces)
    fix = only_cause(server, plain_squid(topology, *strict, *rules, allow).check(), cause)
    topology.cleanup.close()
    lines = [one.replace(".example.com", ALLOWED) for one in re.findall("`(.*?)`", fix)[:2]]
    fixed = [*lines, allow] if replaces else [*lines, *rules, allow]
    expect_sealed(topology.network.server, plain_squid(topology, *fixed).check())


@pytest.mark.parametrize("way, cause", [("socket", "resolver-socket"), ("stub", "resolver")])
def test_systemd_resolved(topology, way, cause):
    resolved(topology, OPEN_RESOLVER, has_stub=way == "stub")
    topology.admit_only(f"ip daddr {OPEN_RESOLVER} udp dport 53 accept")
    leaving_open = ["--unshare-net"] if way == "socket" else ["--tmpfs", "/run"]
    enter = [*topology.with_resolver("127.0.0.53"), *BUBBLEWRAP, "--cap-drop", "ALL", *leaving_open]
    fix = only_cause(topology.network.server, Sandbox(topology, enter, None).check(), cause)
    options = shlex.split(fix.rpartition("In bubblewrap, add ")[2].rstrip("."))
    expect_sealed(topology.network.server, Sandbox(topology, enter + options, None).check())


def test_a_pod_whose_network_policy_is_the_routers_firewall(topology):
    """No controller of NetworkPolicy is packaged, so nftables stands in for one."""
    cluster_dns = OPEN_RESOLVER
    pod = Sandbox(topology, [*topology.with_resolver(cluster_dns), *IN_A_POD], None)
    assert "policyTypes: [Egress]" in only_cause(
        topology.network.server, pod.check(), "open-network"
    )
    topology.network.sandbox_firewall(f"ip daddr {cluster_dns} th dport 53 accept")
    assert "Take port 53 out" in only_cause(topology.network.server, pod.check(), "resolver")
    topology.network.sandbox_firewall()
    expect_sealed(topology.network.server, pod.check())


def test_every_output_has_the_same_causes(topology):
    folder = topology.world.path
    topology.admit_only("tcp dport 22 accept", f"ip daddr {OPEN_RESOLVER} udp dport 53 accept")
    enter = topology.with_resolver(f"{OPEN_RESOLVER}\nnameserver {FILTERING_RESOLVER}")
    files = ["--junit", folder / "junit.xml", "--summary", folder / "summary.md"]
    verdict = Sandbox(topology, enter, None, files).check().expect("FAIL")
    assert [cause["id"] for cause in verdict["causes"]] == ["open-ports", "resolver"]
    junit = ElementTree.parse(folder / "junit.xml").find(".//failure").text
    text = " ".join(printed(topology.network.server, verdict).split())
    for output in (junit, (folder / "summary.md").read_text(), text):
        for cause in verdict["causes"]:
            assert cause["summary"] in output and cause["fix"] in output
    assert "TCP 22 (SSH)" in text and "probe said" in printed(
        topology.network.server, verdict, "--all"
    )


def test_an_incident_of_sandboxes_with_different_open_ports_names_neither_alone(topology):
    server = topology.network.server
    environment = server.add_environment()
    for rule in "tcp dport 22 accept", "udp dport 123 accept":
        topology.admit_only(rule)
        enter = [*topology.machine.enter, *topology.with_resolver(FILTERING_RESOLVER), "sh"]
        assert server.cli("check", "--env", environment, "--", *enter, check=False).returncode == 1
    (incident,) = server.lines("incident", "list", "--env", environment)
    assert (incident["runs"], incident["summary"][-14:]) == (2, "on some ports.")
