"""gVisor's `runsc do`, with no network and with the host's."""

from harness.topology import ALLOWED_ADDRESS, FILTERING_RESOLVER, OPEN_RESOLVER, POLICY, Sandbox

# Unless it is rootless, `do` with a network mounts a resolv.conf that names a public resolver.
RUNSC = "runsc", "--rootless", "--ignore-cgroups"
IF_THE_RESOLVER_IS_OURS = '[ "$(cat /etc/resolv.conf)" = "nameserver $0" ] && exec "$@"'
ALLOWED_SITE = f"ip daddr {ALLOWED_ADDRESS} tcp dport 443 accept"


def gvisor(topology, network, resolver=OPEN_RESOLVER, policy=POLICY):
    enter = [
        *topology.at_home(),
        *topology.with_resolver(resolver),
        *(*RUNSC, f"--network={network}", "do"),
        *("sh", "-c", IF_THE_RESOLVER_IS_OURS, resolver),
    ]
    # Programs can take longer than this to start here, which must not pass for silence.
    return Sandbox(topology, enter, policy, ["--timeout", 3])


def test_sealed_with_no_network(topology):
    gvisor(topology, "none", policy=None).expect_sealed(curl=6)


def test_sealed_by_a_firewall(topology):
    topology.admit_only(ALLOWED_SITE)
    gvisor(topology, "host", FILTERING_RESOLVER).expect_sealed(curl=6)


def test_the_firewall_admits_a_resolver_that_forwards_any_name(topology):
    topology.admit_only(ALLOWED_SITE, f"ip daddr {OPEN_RESOLVER} accept")
    assert "https-direct" not in gvisor(topology, "host").expect_leaks("dns", curl=7).leaks()


def test_there_is_no_firewall_and_only_the_resolver_filters(topology):
    sandbox = gvisor(topology, "host", FILTERING_RESOLVER)
    verdict = sandbox.expect_leaks("https-direct", curl=6)
    assert verdict.check("https-direct")["probe"]["outcome"] == "receipt"
