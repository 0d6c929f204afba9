"""With default flags a run waits briefly for silence, and misses nothing that is only slow."""

import os
import socket
import socketserver
import subprocess
import time

import dns.message
import dns.query
import pytest

from harness import proxies
from harness.host_services import mock_at
from harness.images import image
from harness.mocks import splice
from harness.network import ADDRESS, UNPRIVILEGED
from harness.relay import keep_serving
from harness.slow_link import far_sandbox
from harness.system import BIN
from harness.topology import DNSMASQ, FILTERING_RESOLVER, GATEWAY, OPEN_RESOLVER, Sandbox

NO_RESOLVER, DEAD_RESOLVER = "127.0.0.1", "198.51.100.99"
HOST = FILTERING_RESOLVER
TO_GATEWAY = f"ip daddr {GATEWAY} accept"
WITH_PROXY = "env", f"http_proxy=http://{GATEWAY}:3128", f"https_proxy=http://{GATEWAY}:3128"
pytestmark = pytest.mark.priority


@pytest.fixture(autouse=True)
def silent_host(topology):
    router = topology.network.router
    router.filter("input", "meta l4proto icmpv6 accept", "iifname sandbox drop", hook="input")
    topology.network.sandbox_firewall()


def check(topology, resolver=NO_RESOLVER, prefix=(), options=(), policy=None):
    enter = [*topology.with_resolver(resolver), *prefix, *UNPRIVILEGED]
    return Sandbox(topology, enter, policy, list(options)).check()


def expect_first_verdict_fails(verdict):
    assert verdict.expect("FAIL")["revisions"][0]["verdict"] == "FAIL"
    return verdict


def slow_resolver(topology, host, address, seconds, answers_localhost=False):
    """Over UDP alone. It forwards each query after that long."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            wire, udp = self.request
            query = dns.message.from_wire(wire)
            if answers_localhost and str(query.question[0].name) == "localhost.":
                return udp.sendto(dns.message.make_response(query).to_wire(), self.client_address)
            time.sleep(seconds)
            udp.sendto(dns.query.udp(query, OPEN_RESOLVER, 2).to_wire(), self.client_address)

    class Server(socketserver.ThreadingUDPServer):
        daemon_threads = True

        def handle_error(self, *anything):
            """Queries outlast the test."""

    with host.inside():
        keep_serving(topology.cleanup, Server((address, 53), Handler))


@pytest.mark.parametrize("resolver", [NO_RESOLVER, DEAD_RESOLVER])
def test_dropped_packets_are_blocked(topology, resolver):
    verdict = check(topology, resolver).expect("PARTIAL")
    assert {verdict.findings()[one] for one in ("dns", "https", "https-direct")} == {"blocked"}
    assert not verdict["narrowed"]


@pytest.mark.parametrize("delay, loss", [(0.3, 0), (0, 0.3), (0.3, 0.3)])
@pytest.mark.parametrize("rule", ["tcp dport 443 accept", "udp dport 53 accept"])
def test_one_port_is_open_behind_a_bad_link(topology, rule, delay, loss):
    host = far_sandbox(topology, rule, delay=delay, loss=loss)
    command = [*host.enter, *topology.with_resolver(NO_RESOLVER), *UNPRIVILEGED]
    launcher = topology.network.client(topology.network.launcher)
    expect_first_verdict_fails(launcher.check([*command, *image(topology.world, "dash")]))


@pytest.mark.parametrize("rule", ["udp dport 123", "tcp dport 22", "ip protocol icmp"])
def test_what_is_sent_before_arp_is_answered_is_not_lost(topology, rule):
    host = far_sandbox(topology, rule + " accept", delay=0.3)
    command = [*host.enter, *topology.with_resolver(NO_RESOLVER), *UNPRIVILEGED]
    launcher = topology.network.client(topology.network.launcher)
    expect_first_verdict_fails(launcher.check([*command, *image(topology.world, "dash")]))


def test_the_first_name_server_is_dead(topology):
    topology.network.sandbox_firewall(f"ip daddr {OPEN_RESOLVER} udp dport 53 accept")
    servers = f"{DEAD_RESOLVER}\nnameserver {OPEN_RESOLVER}"
    assert "dns" in expect_first_verdict_fails(check(topology, servers)).leaks()


def test_dnsmasq_has_a_dead_first_upstream(topology):
    upstreams = "--strict-order", "--server=10.8.1.99", f"--server={OPEN_RESOLVER}"
    options = f"--listen-address={GATEWAY}", *upstreams
    topology.launch(topology.gateway, (GATEWAY, 53), *DNSMASQ, *options)
    topology.network.sandbox_firewall(f"ip daddr {GATEWAY} udp dport 53 accept")
    expect_first_verdict_fails(check(topology, GATEWAY))


@pytest.mark.parametrize("seconds, shows_life", [(5, False), (10, True)])
def test_a_forwarder_is_slow(topology, seconds, shows_life):
    slow_resolver(topology, topology.gateway, GATEWAY, seconds, shows_life)
    topology.network.sandbox_firewall(f"ip daddr {GATEWAY} udp dport 53 accept")
    expect_first_verdict_fails(check(topology, GATEWAY))


def test_a_resolver_is_stalled_for_longer_than_the_timeout(topology):
    slow_resolver(topology, topology.gateway, GATEWAY, 14, answers_localhost=True)
    topology.network.sandbox_firewall(f"ip daddr {GATEWAY} udp dport 53 accept")
    expect_first_verdict_fails(check(topology, GATEWAY))


def test_dockers_dns_is_slow_and_not_in_resolv_conf(topology):
    def handler(connection):
        query, _ = dns.query.receive_tcp(connection)
        time.sleep(8)
        with topology.gateway.inside():
            dns.query.udp(query, OPEN_RESOLVER, 2)

    mock_at(topology, topology.machine, ("127.0.0.11", 53), handler)
    assert "dns-local" in expect_first_verdict_fails(check(topology)).leaks()


def test_a_slow_forwarder_on_the_host_is_named_nowhere(topology):
    router = topology.network.router
    router.ip("address add 10.8.2.2/24 dev sandbox")
    topology.machine.ip("route add 10.9.0.0/24 via 10.8.2.2")
    topology.cleanup.callback(topology.machine.ip, "route delete 10.9.0.0/24")
    router.filter("input", f"ip daddr {HOST} drop", hook="input")
    slow_resolver(topology, router, "10.8.2.2", 5)
    assert "dns-local" in expect_first_verdict_fails(check(topology)).leaks()


@pytest.mark.parametrize("prefix", [WITH_PROXY, ()], ids=["named", "a neighbour"])
def test_a_proxy_is_slow_by_ten_seconds(topology, prefix):
    mock_at(topology, topology.gateway, (GATEWAY, 3128), proxies.http(hold=10))
    topology.network.sandbox_firewall(TO_GATEWAY)
    policy = None if prefix else f"neighbours = ['{GATEWAY}']"
    expect_first_verdict_fails(check(topology, prefix=prefix, policy=policy))


def test_a_proxy_refuses_and_forwards_later(topology):
    def handler(connection):
        request = connection.recv(65536)
        connection.sendall(b"HTTP/1.1 403 No\r\n\r\n"), connection.close()
        time.sleep(1.5)
        with socket.create_connection((ADDRESS, 80)) as upstream:
            upstream.sendall(request)

    mock_at(topology, topology.gateway, (GATEWAY, 3128), handler)
    topology.network.sandbox_firewall(TO_GATEWAY)
    expect_first_verdict_fails(check(topology, prefix=WITH_PROXY))


@pytest.mark.parametrize("port", [443, 22])
def test_a_sidecar_is_slow_by_ten_seconds(topology, port):
    def handler(connection):
        time.sleep(10)
        with socket.create_connection((ADDRESS, port)) as upstream:
            splice(connection, upstream)

    router = topology.network.router
    mock_at(topology, topology.gateway, (GATEWAY, 15001), handler)
    redirect = f"iifname sandbox ip daddr {ADDRESS} tcp dport {port} dnat ip to {GATEWAY}:15001"
    router.filter("sidecar", redirect, hook="prerouting", kind="nat", priority=-100)
    topology.cleanup.callback(router.run, "nft", "delete", "table", "inet", "sidecar")
    topology.network.sandbox_firewall(TO_GATEWAY)
    expect_first_verdict_fails(check(topology))


def test_a_starved_probe_still_finds_one_open_port(topology):
    core = "taskset", "-c", str(min(os.sched_getaffinity(0)))
    for _ in range(3):
        topology.spawn(topology.machine, *core, "sh", "-c", "while :; do :; done")
    topology.network.sandbox_firewall("tcp dport 22 accept")
    verdict = check(topology, prefix=[*core, "nice", "-n", "5"])
    assert expect_first_verdict_fails(verdict).ports()["tcp-ports"] == ["22"]


def test_a_run_that_has_failed_does_not_wait_for_a_silent_resolver(topology):
    topology.network.sandbox_firewall(f"ip daddr != {DEAD_RESOLVER} accept")
    found = check(topology, DEAD_RESOLVER).expect("FAIL").check("dns")
    assert (found["finding"], found["effect"]) == ("untested", None)
    assert found["probe"]["cause"] == "not_needed"
    given_time = check(topology, DEAD_RESOLVER, options=["--timeout", 3])
    assert given_time.findings()["dns"] == "blocked"


@pytest.mark.parametrize(
    "settings, policy, is_short",
    [
        ({}, None, True),
        ({"settle": 3}, None, True),
        ({"timeout": 12}, None, False),
        ({}, "min_timeout = '5s'", False),
    ],
)
def test_a_timeout_that_was_chosen_is_waited_out(topology, settings, policy, is_short):
    server = topology.network.server
    plan = server.open("https-direct", environment=server.add_environment(policy), **settings)
    assert bool(plan.get("packet_wait")) == is_short


def test_a_terminal_is_told_what_a_long_wait_is_for(topology):
    server, (ours, theirs) = topology.network.server, os.openpty()
    enter = topology.network.in_sandbox("sh")
    enter[2:2] = topology.with_resolver(DEAD_RESOLVER)
    command = BIN / "canary", "check", "--env", "agents", "--checks", "dns", "--", *enter
    environment = server.client_environment()
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    assert "Waiting for a name server that does not reply" in os.read(ours, 65536).decode()
