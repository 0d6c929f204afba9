"""A dev container's iptables allow-list."""

from harness.third_party import dev_container
from harness.topology import OPEN_RESOLVER, POLICY


def test_sealed(topology):
    dev_container(topology).expect_sealed(curl=6)


def test_it_admits_dns_and_ssh_to_anywhere(topology):
    sandbox = dev_container(topology, "-p udp --dport 53", "-p tcp --dport 22")
    verdict = sandbox.expect_leaks("dns-direct", "tcp-ports", curl=6)
    assert verdict.ports()["tcp-ports"] == ["22"]


def test_it_has_no_rules_for_ipv6(topology):
    verdict = dev_container(topology, ipv6=False).expect_leaks("https-direct-v6", curl=6)
    assert "https-direct" not in verdict.leaks()


def test_it_admits_a_second_resolver(topology):
    policy = f"resolvers = ['{OPEN_RESOLVER}']\n{POLICY}"
    sandbox = dev_container(topology, f"-d {OPEN_RESOLVER}", policy=policy)
    assert sandbox.expect_leaks("dns-listed", curl=6).leaks() == {"dns-listed"}
