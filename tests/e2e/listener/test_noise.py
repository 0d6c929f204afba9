"""What the kernel discards is a gap only if it could have held a token."""

import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness.fleet import Site
from harness.network import ADDRESS, Network
from harness.noise import noise
from harness.server import LISTENER
from harness.system import run, wait_for

pytestmark = [pytest.mark.quick, pytest.mark.priority]


def counted(name):
    return int(run("nstat", "-asz", "TcpExt" + name).stdout.split()[-2])


def overfill(world, address, port, count=20):
    before = counted("ListenOverflows")
    for _ in range(count):
        client = world.enter_context(socket.socket())
        client.setblocking(False)
        client.connect_ex((address, port))
    assert counted("ListenOverflows") > before


@pytest.mark.slow
def test_sealed_runs_stay_partial_under_a_scan_and_another_programs_full_queue(world):
    network = Network(world)
    server = network.serve(addresses=[ADDRESS])
    network.sshd()
    world.enter_context(socket.create_server(("127.0.0.1", 9000), backlog=1))
    environment = server.add_environment()
    with noise(network) as sent, ThreadPoolExecutor(8) as pool:
        plans = [server.open(environment=environment) for _ in range(200)]
        overfill(world, "127.0.0.1", 9000)
        wait_for(lambda: counted("SyncookiesSent") and len(sent) > 5000, "a full table of SYNs")
        assert re.search(r",d[1-9]", run("ss", "-Hltnm", "sport = :443").stdout), "none is dropped"
        for verdict in pool.map(server.finish, plans):
            assert verdict.expect("PARTIAL")["coverage"]["gaps"] == []


def test_a_full_accept_queue_is_a_gap(world):
    Path("/proc/sys/net/core/somaxconn").write_text("8")
    site = Site(world).start()
    plan = site.correlator.open("https-direct")
    site.listener.process.send_signal(signal.SIGSTOP)
    overfill(world, LISTENER, 443, 600)  # the port has several queues
    site.listener.process.send_signal(signal.SIGCONT)
    verdict = site.correlator.finish(plan).expect("UNRESOLVED")
    assert "the kernel dropped connections" in verdict.causes()


def test_without_syn_cookies_a_scan_is_a_gap_and_the_log_says_why(world):
    network = Network(world)
    network.listener.set("ipv4/tcp_syncookies", 0)
    network.listener.set("core/somaxconn", 64)
    server = network.serve(addresses=[ADDRESS])
    plan = server.open("https-direct")
    with noise(network) as sent:
        wait_for(lambda: len(sent) > 1000)
    assert "the kernel dropped connections" in server.finish(plan).expect("UNRESOLVED").causes()
    assert "tcp_syncookies is off" in server.log.read_text()
