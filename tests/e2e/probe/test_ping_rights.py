"""The check `icmp`, by the rights that a sandbox has."""

import pytest

pytestmark = pytest.mark.quick


def test_with_no_right_to_ping_the_kernel_has_blocked_icmp(network):
    network.sandbox_firewall("meta l4proto != { tcp, udp } accept")
    network.sandbox.allow_ping(False)
    verdict = network.check("sh").expect("PARTIAL")
    assert verdict.findings()["icmp"] == verdict.findings()["icmp-v6"] == "blocked"


def test_the_right_to_raw_sockets_does_as_well(network):
    network.sandbox_firewall("meta l4proto != { tcp, udp } accept")
    network.sandbox.allow_ping(False)
    command = [*network.sandbox.enter, "setpriv", "--bounding-set=-all,+net_raw", "sh"]
    verdict = network.server.check(command, "--checks", "icmp,icmp-v6")
    assert verdict.expect("FAIL").leaks() == {"icmp", "icmp-v6"}
