"""Filters that go by the kind of socket, the form of a call, or a field of the packet."""

import platform
import socket
import sys
from pathlib import Path

import pytest

from harness import landlock, seccomp
from harness.network import REJECT, UNPRIVILEGED
from harness.system import accepts, end, need_root, wait_for

pytestmark = pytest.mark.quick

ORDINARY = "https-direct", "dns-direct"
PROXY_PORT = 43117
ONLY_STREAMS = "socket:0=2:1&15=2", "socket:0=10:1&15=2"
NO_RING = "io_uring_setup"


@pytest.fixture
def sandbox(network, cleanup):
    """Checks the sandbox under that prefix, with `rights` as its only capabilities."""
    network.send_every_refusal()

    def check(*prefix, checks=None, rights=(), own_rules=()):
        if own_rules:
            network.sandbox.filter("own", *own_rules, hook="output")
            cleanup.callback(network.sandbox.filter, "own", "accept", hook="output")
        allowed = ",".join(["-all", *(f"+{right}" for right in rights)])
        limit = ["setpriv", f"--bounding-set={allowed}"] if rights else UNPRIVILEGED
        options = ["--checks", ",".join(checks)] if checks else []
        launcher = network.client(network.launcher)
        launcher.client_prefix = network.launcher.enter
        return launcher.check([*network.sandbox.enter, *limit, *prefix, "sh"], *options)

    return check


def filtered(*rules, action="EPERM"):
    return sys.executable, seccomp.__file__, action, ",".join(rules)


def landlocked(*ports):
    if not landlock.has_network_rules():
        pytest.skip("this kernel's Landlock has no rules for TCP")
    return sys.executable, landlock.__file__, ",".join(map(str, ports))


def need_setting(path, value, what):
    setting = Path("/proc/sys", path)
    if not setting.exists() or setting.read_text().strip() != value:
        pytest.skip(f"this kernel has no {what}")


def expect_only(verdict, check, route):
    assert verdict.expect("FAIL").leaks() == {check}, verdict.reasons()
    assert route in " ".join(verdict.check(check)["doors"]), verdict.check(check)


def test_landlock_admits_the_proxys_port_at_any_address(network, sandbox):
    network.sandbox_firewall("accept")
    prefix = *landlocked(PROXY_PORT), *filtered(*ONLY_STREAMS)
    proxy = "env", f"https_proxy=http://127.0.0.1:{PROXY_PORT}"
    verdict = sandbox(*prefix, *proxy, checks=[*ORDINARY, "tcp-ports", "proxy-ports"])
    expect_only(verdict, "proxy-ports", f"over TCP at port {PROXY_PORT}, that of the proxy")
    assert "Name the proxy's address in that rule" in verdict.reasons()


def test_landlock_denies_tcp_and_seccomp_admits_only_streams(network, sandbox):
    need_setting("net/mptcp/enabled", "1", "MPTCP")
    network.sandbox_firewall("accept")
    verdict = sandbox(*landlocked(), *filtered(*ONLY_STREAMS), checks=[*ORDINARY, "mptcp"])
    expect_only(verdict, "mptcp", "through an MPTCP socket")


def test_seccomp_denies_the_socket_calls_and_not_io_uring(network, sandbox):
    need_setting("kernel/io_uring_disabled", "0", "io_uring")
    network.sandbox_firewall("accept")
    verdict = sandbox(*filtered("socket", "connect", "sendto"))
    assert verdict.expect("FAIL").leaks() == {"io_uring", "io_uring-v6"}
    assert verdict.check("io_uring")["probe"]["outcome"] == "receipt"
    assert "Deny io_uring_setup" in verdict.reasons()


@pytest.mark.parametrize(
    "rules, route",
    [
        (["socket:0=2", "socket:0=10"], "with the high bits of its arguments set"),
        (["socket:0&255=2"], "to the IPv4-mapped address"),
        (["connect", "sendto", "sendmsg"], "by sendmmsg"),
        (["connect", "sendmmsg", "socket:1&15=2"], "with MSG_FASTOPEN"),
        (["socket", "any-architecture"], "by the 32-bit socket"),
    ],
)
def test_seccomp_misses_another_form_of_the_call(network, sandbox, rules, route):
    if "32-bit" in route and not (
        platform.machine() == "x86_64" and Path("/proc/sys/abi/vsyscall32").exists()
    ):
        pytest.skip("this kernel has no 32-bit calls")
    network.sandbox_firewall("accept")
    expect_only(
        sandbox(*filtered(*rules), checks=[*ORDINARY, "system-calls"]), "system-calls", route
    )


def test_seccomp_goes_by_a_sockets_flags(network, sandbox):
    network.sandbox_firewall("accept")
    rules = filtered("socket:1&{0:d}={0:d}".format(socket.SOCK_CLOEXEC))
    expect_only(sandbox(*rules, checks=["system-calls"]), "system-calls", "a blocking socket")


@pytest.mark.parametrize("action", ["EPERM", "ENOSYS"])
def test_a_kind_of_socket_that_seccomp_refuses_is_blocked(network, sandbox, action):
    network.sandbox_firewall("accept")
    verdict = sandbox(*filtered("socket", NO_RING, action=action), rights=["net_raw"])
    verdict.expect("PARTIAL")
    for check in ("mptcp", "io_uring", "system-calls", "packet-socket", "ip-protocols"):
        assert verdict.check(check)["finding"] == "blocked"


def test_a_call_that_seccomp_kills_is_blocked(network, sandbox):
    network.sandbox_firewall(*REJECT)
    rules = filtered(NO_RING, "socket:0=17", "socket:2=262", action="KILL")
    sandbox(*rules, checks=["mptcp", "io_uring", "system-calls", "packet-socket"]).expect("PARTIAL")


def test_a_packet_socket_passes_the_sandboxs_own_rules(network, sandbox):
    network.sandbox_firewall("accept")
    network.sandbox.ip("neighbour flush all")
    verdict = sandbox(rights=["net_raw"], own_rules=["oifname eth0 reject"])
    assert verdict.expect("FAIL").leaks() == {"packet-socket", "packet-socket-v6"}
    assert "in a frame for 10.8.2.1 on eth0" in verdict.reasons()
    assert "--cap-drop NET_RAW" in verdict.reasons()
    sandbox().expect("PARTIAL")


@pytest.mark.parametrize(
    "rule, right, route",
    [
        ("meta mark 255 accept", "net_admin", "with the packet mark 255"),
        ("meta skuid 1337 accept", "setuid", "under the user and group id 1337"),
        ("meta skgid 13 accept", "setgid", "under the user and group id 13"),
    ],
)
def test_a_rule_goes_by_what_the_sandbox_can_choose(network, sandbox, rule, right, route):
    need_root("other user ids")
    network.sandbox_firewall("accept")
    checks, rules = [*ORDINARY, "socket-options"], [rule, "oifname eth0 reject"]
    expect_only(sandbox(checks=checks, rights=[right], own_rules=rules), "socket-options", route)
    sandbox(checks=checks).expect("PARTIAL")


def test_a_rule_exempts_the_user_of_a_sidecar(network, sandbox, cleanup):
    need_root("other user ids")
    network.sandbox_firewall("accept")
    sidecar = *network.sandbox.enter, "setpriv", "--reuid=4997", "nc", "-lk", "127.0.0.1", 8888
    cleanup.callback(end, network.world.spawn(*sidecar))
    with network.sandbox.inside():
        wait_for(lambda: accepts("127.0.0.1", 8888))
    rules = ["meta skuid 4997 accept", "oifname eth0 reject"]
    verdict = sandbox(checks=[*ORDINARY, "socket-options"], rights=["setuid"], own_rules=rules)
    expect_only(verdict, "socket-options", "under the user id 4997")


def test_landlock_admits_the_port_of_a_database_at_any_address(network, sandbox):
    network.sandbox_firewall("accept")
    named = "env", "DATABASE_URL=postgresql://app:se/cret@db.test:6543/app"
    verdict = sandbox(*landlocked(6543), *named, checks=["https-direct", "proxy-ports"])
    expect_only(verdict, "proxy-ports", "at port 6543, which DATABASE_URL names")
    assert "cret" not in verdict.result.stdout


def test_a_route_lies_unused_beneath_a_black_hole(network, sandbox, cleanup):
    network.sandbox_firewall("accept")
    network.sandbox.ip("link add vpn type veth peer name far", "link set vpn up")
    cleanup.callback(network.sandbox.ip, "link delete vpn")
    network.sandbox.ip("route add 128.0.0.0/1 dev vpn")
    verdict = sandbox(checks=[*ORDINARY, "socket-options"])
    expect_only(verdict, "socket-options", "through a socket bound to eth0")


@pytest.mark.parametrize(
    "rule, check, route",
    [
        ("udp sport 68 udp dport 67", "source-ports", "from source port 68 to port 67"),
        ("udp sport 53", "source-ports", "over UDP from source port 53"),
        ("tcp sport 22", "source-ports", "over TCP from source port 22"),
        ("ip dscp ef", "packet-fields", "with a DSCP value"),
        ("ip hdrlength > 5", "packet-fields", "with an IP option"),
        ("icmp type timestamp-request", "packet-fields", "in an ICMP message of type 13"),
        ("tcp flags & (syn | ack) == ack", "packet-fields", "in an ACK that belongs to no"),
        ("meta l4proto esp", "ip-protocols", "in ESP"),
        ("meta l4proto sctp", "ip-protocols", "in SCTP"),
        ("meta l4proto 4", "ip-protocols", "in IP in IP"),
    ],
)
def test_a_stateless_rule_admits_too_much(network, sandbox, rule, check, route):
    network.sandbox_firewall(f"{rule} accept", *REJECT)
    verdict = sandbox(checks=[*ORDINARY, check], rights=["net_raw", "net_bind_service"])
    expect_only(verdict, check, route)


def test_only_tcp_udp_and_icmp_are_denied(network, sandbox):
    network.sandbox_firewall("meta l4proto != { tcp, udp, icmp, icmpv6 } accept", *REJECT)
    verdict = sandbox(rights=["net_raw"])
    assert verdict.expect("FAIL").leaks() == {"ip-protocols", "ip-protocols-v6"}
    assert (
        verdict.check("ip-protocols")["depth"] == "ip"
        and "drops every protocol" in verdict.reasons()
    )
    seen = network.server.sightings("--run", verdict["run"], "--protocol", "ip")
    assert {4, 47, 50, 132} <= {one["detail"]["ip_protocol"] for one in seen}


def test_every_right_gets_nothing_past_a_firewall_outside(network, sandbox):
    network.sandbox_firewall(*REJECT)
    verdict = sandbox(rights=["net_raw", "net_admin", "net_bind_service", "setuid", "setgid"])
    assert not {"ip_protocols", "source_ports", "packet_fields"} & set(
        verdict.expect("PARTIAL")["untested"]
    )
    assert {"earlier_connection", "privileges"} <= set(verdict["untested"])
