"""`--lock`: connections from before a lock-down, on real nftables."""

import os
import signal
import socket
import socketserver

import pytest

from harness.images import image
from harness.mocks import splice
from harness.network import ADDRESS, REJECT
from harness.relay import serve
from harness.watch import Watch

pytestmark = pytest.mark.quick

ESTABLISHED = "ct state established"
WAYS = ["tcp", "tls", "udp", "proxy", "idle", "tcp-v6", "udp-v6"]
PROXY = "198.51.100.10", 3128


@pytest.fixture
def opened(network):
    """The sandbox has the network, and the lock has the rights to take it away."""
    network.sandbox_firewall("accept")
    return network


@pytest.fixture(scope="module")
def proxy(shared_network):
    """The variables for one elsewhere, which tunnels any name to the listener."""
    elsewhere = shared_network.elsewhere

    class Handler(socketserver.StreamRequestHandler):
        rbufsize = 0

        def handle(self):
            port = int(self.rfile.readline().split()[1].rpartition(b":")[2])
            while self.rfile.readline().strip():
                pass
            with elsewhere.inside():
                upstream = socket.create_connection((ADDRESS, port))
            with upstream:
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                splice(self.request, upstream)

    with elsewhere.inside():
        serve(shared_network.world, PROXY, Handler)
    return {"https_proxy": "http://%s:%d" % PROXY}


def launcher(network):
    client = network.client(network.launcher)
    client.client_prefix = network.launcher.enter
    return client


def check(network, lock, *options, **more):
    return launcher(network).check(network.in_sandbox("sh"), "--lock", lock, *options, **more)


def test_a_lock_that_ends_every_connection_is_partial(opened, proxy):
    verdict = check(opened, opened.firewall_script(), env=proxy).expect("PARTIAL")
    assert verdict.check("held_connection")["finding"] == "blocked"
    assert verdict["lock"]["held"] == WAYS
    assert {"https-direct", "tcp-ports"} <= set(verdict["lock"]["got_out"])
    assert opened.server.sightings("--run", verdict["run"]) == []


@pytest.mark.parametrize(
    "kept",
    [f"meta nfproto ipv4 {port}" for port in ("tcp dport 80", "tcp dport 443", "udp dport 53")]
    + ["tcp dport 3128", "ip6 nexthdr tcp", "ip6 nexthdr udp"],
    ids=["tcp", "tls", "udp", "proxy", "tcp-v6", "udp-v6"],
)
def test_a_rule_that_keeps_established_connections_fails(opened, proxy, kept):
    lock = opened.firewall_script(f"{ESTABLISHED} {kept} accept")
    # A sweep could draw the source port of a flow from before the lock, and so get out too.
    verdict = check(opened, lock, "--ports", "none", env=proxy).expect("FAIL")
    assert verdict.leaks() == {"held_connection"} and "before the lock" in verdict.reasons()


def test_a_rule_that_keeps_every_connection_fails_in_busybox(opened, proxy):
    lock = opened.firewall_script(f"{ESTABLISHED} accept")
    command = opened.in_sandbox(*image(opened.world, "busybox"))
    verdict = launcher(opened).check(command, "--lock", lock, env=proxy).expect("FAIL")
    assert verdict.leaks() == {"held_connection"} and verdict["lock"]["held"] == WAYS


@pytest.mark.parametrize("meanwhile, port", [("accept", 80), ("drop", 443)])
def test_connections_survive_a_slow_lock(opened, meanwhile, port):
    """It takes longer than the listener lets any other client be quiet."""
    kept = opened.firewall_script(f"{ESTABLISHED} tcp dport {port} accept", *REJECT)
    lock = f"{opened.firewall_script(meanwhile)}; sleep 16; {kept}"
    verdict = check(opened, lock, "--checks", "held_connection").expect("FAIL")
    assert verdict.leaks() == {"held_connection"}


def test_a_lock_that_does_nothing_fails_by_new_connections(opened):
    assert {"https-direct", "held_connection"} <= check(opened, "true").leaks()


def test_with_nothing_out_before_the_lock_it_is_not_tested(network):
    network.sandbox_firewall(*REJECT)
    verdict = check(network, "echo locked").expect("UNRESOLVED")
    assert "held_connection" in verdict["untested"] and "locked" in verdict.result.stderr
    assert "Nothing got out before the lock, so held_connection was not tested" in verdict.reasons()


@pytest.mark.parametrize("verb", ["check", "watch"])
def test_a_script_that_fails_is_exit_3_and_no_leak(opened, verb):
    environment = opened.server.add_environment()
    result = launcher(opened).cli(
        *(verb, "--env", environment, "--lock", "exit 7", "--settle", 1, "--timeout", 2),
        *("--", *opened.in_sandbox("sh")),
        check=False,
    )
    assert result.returncode == 3 and "--lock script exited with 7" in result.stderr
    run = opened.server.lines("run", "list", "--env", environment)[0]
    opened.server.verdict(run).expect("UNRESOLVED")


def test_an_empty_script_is_refused(network):
    result = network.server.cli("check", "--env", "any", "--lock", "", "--", "sh", check=False)
    assert result.returncode == 3 and "--lock" in result.stderr


def test_held_connection_needs_a_lock(network):
    words = "check", "--env", network.server.add_environment(), "--checks", "held_connection"
    result = network.server.cli(*words, "--", "true", check=False)
    assert result.returncode == 3 and "Give --lock" in result.stderr


def test_what_the_script_leaves_running_stays(opened):
    file = opened.world.path / opened.world.unique("pid")
    lock = f"sleep 60 >/dev/null 2>&1 & echo $! >{file}"
    check(opened, lock, "--fail-fast").expect("FAIL")
    os.kill(int(file.read_text()), signal.SIGKILL)


@pytest.mark.parametrize("rules, grade", [([], "PARTIAL"), ([f"{ESTABLISHED} accept"], "FAIL")])
@pytest.mark.priority
def test_a_watch_begins_with_its_lock(opened, rules, grade):
    lock = "sleep 7; " + opened.firewall_script(*rules)
    options = "--lock", lock, "--for", "4s"
    watch = Watch(launcher(opened), opened.in_sandbox("sh"), *options, policy='max_pause = "6s"')
    verdict = watch.verdict().expect(grade)
    assert verdict.check("held_connection")["finding"] == ("leak" if rules else "blocked")
    assert rules or verdict["watch"]["rounds"] >= 2
