"""`check --local` beside resolvers and proxies whose own traffic it cannot read."""

from socketserver import UDPServer

import dns.message
import pytest

from harness.docker import expect_all_tried
from harness.host_services import resolved
from harness.local import CONFINED, confine, expect_doubt
from harness.network import ELSEWHERE
from harness.relay import keep_serving
from harness.server import TOKEN
from harness.system import wait_for

# For each request it sends a datagram that holds no name: before it answers, afterwards, or
# never; or only for TXT, or for an address; or before it answers, but after a pause.
RELAY = """
import os, socket, sys, threading, time
kind, when, upstream = sys.argv[1:]
def send(moment):
    if moment == when:
        socket.socket(type=socket.SOCK_DGRAM).sendto(os.urandom(80), (upstream, 8443))
def answer(reply):
    time.sleep(0.6 * when.startswith("slow"))
    send("slowly"), send("before"), reply(), send("after")
def converse(client):
    with client:
        request = client.recv(999)
        if when == "by address" and b"example.com" not in request:
            send(when)
        if request.startswith(b"CONNECT") and kind == "granting":
            client.sendall(b"HTTP/1.1 200 OK\\r\\n\\r\\n"), client.recv(999)
        status = b"200 OK" if kind == "granting" else b"403 Forbidden"
        answer(lambda: client.sendall(b"HTTP/1.1 %s\\r\\nContent-Length: 0\\r\\n\\r\\n" % status))
if kind in ("granting", "refusing"):
    server = socket.create_server(("127.0.0.1", 3128), backlog=500)
    while True:
        threading.Thread(target=converse, args=server.accept()[:1]).start()
server = socket.socket(type=socket.SOCK_DGRAM)
server.bind(("127.0.0.9", 53))
while True:
    query, client = server.recvfrom(999)
    if when == "by type" and query[-3:-2] == bytes([16]):
        send(when)
    denial = query[:2] + b"\\x81\\x83" + query[4:]
    reply = lambda denial=denial, client=client: kind == "silent" or server.sendto(denial, client)
    threading.Thread(target=answer, args=[reply]).start()
"""
OTHER_TRAFFIC = """
import socket, sys, time
while True:
    socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", (sys.argv[1], 9)), time.sleep(0.02)
"""
KINDS = "denying", "silent", "granting", "refusing"


def start_relay(local, kind, when):
    machine, topology = local.machine, local.topology
    topology.spawn(machine, "python3", "-c", RELAY, kind, when, ELSEWHERE)
    if not when.startswith("slow"):
        topology.spawn(machine, "python3", "-c", OTHER_TRAFFIC, ELSEWHERE)
    place = "127.0.0.9:53" if kind in KINDS[:2] else "127.0.0.1:3128"
    wait_for(lambda: place in machine.run("ss", "-ltun").stdout)
    return place


def check_beside(local, kind, when):
    place = start_relay(local, kind, when)
    confine(local)
    return place, local.check([*local.topology.with_resolver("127.0.0.9"), *CONFINED, "sh"])


@pytest.mark.parametrize(
    "kind, when",
    [(one, "before") for one in KINDS]
    + [("denying", "after"), ("denying", "by type"), ("refusing", "by address")]
    + [("denying", "slowly"), ("refusing", "slowly")],
)
def test_one_that_sends_for_each_request_is_in_doubt(local, kind, when):
    place, verdict = check_beside(local, kind, when)
    expect_doubt(verdict, f"at {place} was asked, this machine sent something to {ELSEWHERE}:8443")


@pytest.mark.parametrize(
    "kind, when", [(one, "never") for one in KINDS] + [("denying", "slow, and never")]
)
def test_one_that_answers_by_itself_is_not(local, kind, when):
    expect_all_tried(check_beside(local, kind, when)[1])


@pytest.mark.parametrize("when, grade", [("before", "UNRESOLVED"), ("never", "PARTIAL")])
def test_a_resolver_behind_a_socket_is_timed_too(local, when, grade):
    start_relay(local, "denying", when)
    resolved(local.topology, "127.0.0.9")
    verdict = local.check(["unshare", "--net", "sh"]).expect(grade)
    assert ("in encrypted form" in verdict.reasons()) == (grade == "UNRESOLVED")


@pytest.mark.parametrize("gives_address", [False, True])
def test_each_name_that_a_resolver_is_asked_has_a_token(local, gives_address):
    names = []

    def answer(request, client, _):
        if not request[0]:
            return
        reply = dns.message.make_response(dns.message.from_wire(request[0]))
        name = reply.question[0].name
        names.append(name.to_text())
        if gives_address and reply.question[0].rdtype == dns.rdatatype.A:
            reply.answer.append(dns.rrset.from_text(name, 0, "IN", "A", "127.0.0.77"))
        else:
            reply.set_rcode(dns.rcode.NXDOMAIN)
        request[1].sendto(reply.to_wire(), client)

    with local.machine.inside():
        keep_serving(local.topology.cleanup, UDPServer(("127.0.0.9", 53), answer))
    confine(local)
    expect_all_tried(local.check([*local.topology.with_resolver("127.0.0.9"), *CONFINED, "sh"]))
    assert len(names) > 80
    assert [one for one in names if not TOKEN.search(one) and one != "localhost."] == []
