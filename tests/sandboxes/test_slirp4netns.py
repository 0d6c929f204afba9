"""A rootless container's network."""

from harness.host import Host
from harness.network import REJECT, UNPRIVILEGED
from harness.system import wait_for
from harness.workplace import DNSMASQ, OPEN_RESOLVER, Sandbox

SLIRP_GROUP = 4244
SEALING = "--disable-dns", "--disable-host-loopback"


def slirp4netns(workplace, *options, container=None):
    """The machine has a stub resolver, and its firewall keeps slirp4netns to loopback."""
    machine, container = workplace.machine, container or Host(workplace.world)
    stub = "--listen-address=127.0.0.1", f"--server={OPEN_RESOLVER}"
    workplace.launch(machine, ("127.0.0.1", 53), *DNSMASQ, *stub)
    workplace.filter_machine("oif lo accept", f"meta skgid != {SLIRP_GROUP} accept", *REJECT)
    workplace.spawn(
        machine,
        *workplace.with_resolver("127.0.0.1"),
        *("setpriv", f"--regid={SLIRP_GROUP}", "--clear-groups"),
        *("slirp4netns", "--configure", *options, container.pid, "tap0"),
    )
    wait_for(lambda: container.run("ip", "route", "show", "default").stdout, "a route")
    enter = [*container.enter, *workplace.with_resolver("10.0.2.3"), *UNPRIVILEGED]
    return Sandbox(workplace, enter, policy=None)


def test_sealed(workplace):
    slirp4netns(workplace, *SEALING).expect_sealed(curl=6)


def test_it_forwards_look_ups(workplace):
    slirp4netns(workplace, "--disable-host-loopback").expect_leaks("dns", curl=7)


def test_it_leads_to_the_hosts_loopback(workplace):
    slirp4netns(workplace, "--disable-dns").expect_leaks("dns-local", curl=6)
