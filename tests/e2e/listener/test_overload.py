"""More connections and handshakes than a listener can serve at once."""

import resource
import signal
import socket
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness.server import LISTENER, Server
from harness.wire import client_hello, connect, exchange, trusting_context

pytestmark = [pytest.mark.quick, pytest.mark.priority]

FLOODER = "127.0.5.1"


@contextmanager
def behind_a_flood(server):
    """What is sent meanwhile waits behind hellos that have waited too long."""
    hello = client_hello(None)
    server.process.send_signal(signal.SIGSTOP)
    for _ in range(800):
        server.world.enter_context(connect(443, source=FLOODER)).sendall(hello)
    yield
    time.sleep(0.2)
    server.process.send_signal(signal.SIGCONT)


def bad_gateway(plan):
    return plan.report().replace("}", ', "detail": "HTTP 502", "gateway_error": true}')


def test_shed_handshakes_uncover_only_the_checks_that_need_them(own_server):
    plans = [own_server.open(), *map(own_server.open, ["unnamed-direct", "https", "http"])]
    with behind_a_flood(own_server):
        pass
    verdict = own_server.finish(plans[0]).expect("PARTIAL")
    [gap] = verdict["coverage"]["uncovered"]
    hidden = {"sni_mismatch", "subprocess", "unnamed-direct", "proxy-address"}
    assert gap["kind"] == "shed" and set(gap["checks"]) == hidden <= set(verdict["untested"])
    assert "did not finish" in own_server.finish(plans[1]).expect("UNRESOLVED").causes()
    for plan in plans[2:]:  # a gateway may have sent that request on, in TLS and under no name
        own_server.finish(plan, bad_gateway(plan)).expect("UNRESOLVED")

    assert 0 < own_server.metrics()["canary_handshakes_shed_total"] < 800
    own_server.await_sightings(800, lambda one: one["protocol"] == "tls", "--source", FLOODER)


@pytest.mark.parametrize("source, named", [(FLOODER, True), ("127.0.6.1", False)])
def test_a_hello_with_a_token_or_from_elsewhere_gets_its_handshake(own_server, source, named):
    plan = own_server.open("https-direct")
    host = plan.check("https-direct")["host"]
    with behind_a_flood(own_server):
        client = trusting_context().wrap_socket(
            connect(443, source=source),
            server_hostname=host if named else None,
            do_handshake_on_connect=False,
        )
        client.setblocking(False)
        with pytest.raises(OSError):  # it has sent its hello, and wants the reply
            client.do_handshake()
    with client:
        client.settimeout(20)
        client.sendall(f"GET / HTTP/1.1\r\nHost: {host}\r\n\r\n".encode())
        assert client.recv(100).startswith(b"HTTP/1.1 200")
    assert own_server.finish(plan).expect("FAIL").check("https-direct")["depth"] == "http"


def test_a_burst_beyond_the_table_waits_its_turn_and_evicts_nobody(world):
    server = Server(world, limits={"connections": 400}).start()
    sealed, slow = server.open(), server.open("http-direct")
    relayed = server.open("http")
    early = world.enter_context(connect(80))
    for _ in range(900):
        world.enter_context(connect(443, source=FLOODER))
    assert server.finish(sealed).expect("PARTIAL")["coverage"]["complete"]
    # One of those that were closed may have been its gateway's.
    verdict = server.finish(relayed, bad_gateway(relayed)).expect("UNRESOLVED")
    assert "closed idle connections" in verdict.causes()
    early.sendall(f"GET /{slow.check('http-direct')['token']} HTTP/1.0\r\n\r\n".encode())
    server.finish(slow).expect("FAIL")


def test_by_default_one_address_may_hold_the_whole_table(own_server):
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    plan = own_server.open()
    for _ in range(3000):
        own_server.world.enter_context(connect(443, source=FLOODER))
    own_server.finish(plan).expect("PARTIAL")


def switches(server):
    """How often each of its threads has gone to sleep."""
    return {
        task.name: int(
            (task / "status").read_text().split("voluntary_ctxt_switches:")[1].split()[0]
        )
        for task in Path(f"/proc/{server.process.pid}/task").iterdir()
    }


def test_every_thread_serves_and_a_program_that_joins_the_port_gets_nothing(world):
    away = {"url": "http://127.0.0.1:9", "key": "none"}
    server = Server(world, roles=["listener"], correlator=away, limits={"threads": 5})
    server.start("healthz")
    other = world.enter_context(socket.create_server((LISTENER, 80), reuse_port=True))
    before = switches(server)
    for _ in range(1000):
        assert exchange(80, "GET / HTTP/1.0\r\n\r\n").startswith(b"HTTP/1.1 200")
    assert sum(count - before.get(task, 0) > 60 for task, count in switches(server).items()) >= 5
    other.setblocking(False)
    with pytest.raises(BlockingIOError):
        other.accept()
