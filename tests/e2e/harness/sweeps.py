"""Reading what a verdict says of its sweeps."""

SWEEPS = "tcp-ports", "udp-ports", "tcp-ports-v6", "udp-ports-v6"
PORT_CHECKS = *SWEEPS, "icmp", "icmp-v6", "one_way_tcp", "one_way_tcp-v6"


def in_both_families(lists):
    """Takes lists by check, and adds the same list for each check's IPv6 variant."""
    return {name + family: ports for name, ports in lists.items() for family in ("", "-v6")}


def numbers(ranges):
    ends = [[int(end) for end in text.split("-")] for text in ranges]
    return {port for pair in ends for port in range(pair[0], pair[-1] + 1)}


def expect_sealed(verdict):
    """The verdict is PARTIAL, and every port was both tried and covered."""
    findings = verdict.expect("PARTIAL").findings()
    others = [verdict.check(name) for name in PORT_CHECKS if findings[name] != "blocked"]
    uncovered = verdict.ports("uncovered_ports")
    assert not others and not uncovered, (others, uncovered)
    return verdict
