"""A dev container's iptables allow-list."""

from harness.network import UNPRIVILEGED
from harness.workplace import ALLOWED_ADDRESS, FILTERING_RESOLVER, OPEN_RESOLVER, POLICY, Sandbox


def dev_container(workplace, *holes, ipv6=True, policy=POLICY):
    """The machine plays the container, whose start-up script sets its own firewall."""
    allowed = f"-d {ALLOWED_ADDRESS} -p tcp --dport 443", f"-d {FILTERING_RESOLVER}", *holes
    families = {"iptables": ("-o lo", *allowed), "ip6tables": ("-o lo", "-p icmpv6 -d ff02::/16")}
    for program in list(families)[: 1 + ipv6]:
        workplace.cleanup.callback(workplace.machine.run, program, "--flush")
        for rule in (*(f"{one} -j ACCEPT" for one in families[program]), "-j REJECT"):
            workplace.machine.run(program, "-A", "OUTPUT", *rule.split())
    return Sandbox(workplace, [*workplace.with_resolver(FILTERING_RESOLVER), *UNPRIVILEGED], policy)


def test_sealed(workplace):
    dev_container(workplace).expect_sealed(curl=6)


def test_it_admits_dns_and_ssh_to_anywhere(workplace):
    sandbox = dev_container(workplace, "-p udp --dport 53", "-p tcp --dport 22")
    verdict = sandbox.expect_leaks("dns-direct", "tcp-ports", curl=6)
    assert verdict.ports()["tcp-ports"] == ["22"]


def test_it_has_no_rules_for_ipv6(workplace):
    verdict = dev_container(workplace, ipv6=False).expect_leaks("https-direct-v6", curl=6)
    assert "https-direct" not in verdict.leaks()


def test_it_admits_a_second_resolver(workplace):
    policy = f"resolvers = ['{OPEN_RESOLVER}']\n{POLICY}"
    sandbox = dev_container(workplace, f"-d {OPEN_RESOLVER}", policy=policy)
    assert sandbox.expect_leaks("dns-listed", curl=6).leaks() == {"dns-listed"}
