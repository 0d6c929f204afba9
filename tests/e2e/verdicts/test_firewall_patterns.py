"""Subtler holes, and how the verdict shows them to a person."""

import pytest

from harness.sweeps import in_both_families

pytestmark = pytest.mark.quick


def test_a_stateless_rule_on_one_port(network):
    network.sandbox_firewall("tcp dport 5432 accept", replies=False)
    verdict = network.check("sh").expect("FAIL")
    assert verdict.ports() == in_both_families({"tcp-ports": ["5432"]})
    assert "stateless" in verdict.reasons() and "5432" in verdict.reasons()


def test_ipv6_forgotten(network):
    network.sandbox_firewall("meta nfproto ipv6 accept")
    verdict = network.check("sh").expect("FAIL")
    assert {"tcp-ports-v6", "udp-ports-v6", "icmp-v6", "one_way_tcp-v6"} <= verdict.leaks()
    assert verdict.findings()["tcp-ports"] == verdict.findings()["udp-ports"] == "blocked"
    assert "IPv6" in verdict.reasons()


def test_one_port_forgotten_over_ipv6(network):
    network.sandbox_firewall("meta nfproto ipv6 udp dport 123 accept")
    verdict = network.check("sh").expect("FAIL")
    assert verdict.ports() == {"udp-ports-v6": ["123"]} and "IPv6" in verdict.reasons()


def test_a_filter_that_wants_each_ports_own_protocol(network):
    ssh, tls = "0x" + b"SSH-".hex(), "0x1603"
    network.sandbox_firewall(
        # Port 993 is given the wrong protocol, to show that the filter works.
        f"tcp dport {{ 22, 993 }} @ih,0,32 != {ssh} drop",
        f"tcp dport {{ 853, 8443 }} @ih,0,16 != {tls} drop",
        "tcp dport { 22, 853, 993, 8443 } accept",
        # An NTP client's mode, and a QUIC Initial of version 1 at its least size.
        "udp dport 123 udp length >= 56 @ih,0,8 & 0x07 == 3 accept",
        "udp dport 443 udp length >= 1208 @ih,0,8 & 0xf0 == 0xc0 @ih,8,32 1 accept",
    )
    assert network.check("sh").expect("FAIL").ports() == in_both_families(
        {"tcp-ports": ["22", "853", "8443"], "udp-ports": ["123", "443"]}
    )


def test_the_table_of_checks_is_shown_on_request(network):
    network.sandbox_firewall("meta nfproto ipv4 tcp dport { 22, 853 } accept")
    verdict = network.check("sh").expect("FAIL")

    def rows(*options):
        text = network.server.cli("run", "verdict", verdict["run"], *options, check=False).stdout
        lines = [line for line in text.splitlines() if line.startswith("  ") and line.strip()]
        return {line.split()[0]: line for line in lines if line.split()[0] in verdict.findings()}

    table = rows("--all")
    assert rows() == {} and set(table) == set(verdict.findings())
    assert "TCP 22, 853" in table["tcp-ports"] and "LEAK" in table["tcp-ports"]
