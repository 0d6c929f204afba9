"""Whatever a client does to the sink is recorded and attributed."""

import socket

import pytest

from harness.server import LISTENER
from harness.system import run
from harness.wire import client_hello, connect, exchange, curl, datagram, in_records, read_all

pytestmark = pytest.mark.quick


def split_hello(host):
    hello = client_hello(host)
    exchange(443, *(hello[at : at + 17] for at in range(0, len(hello), 17)), pause=0.002)


def http2(host):
    assert (
        run("curl", "-s", "--http2-prior-knowledge", f"http://{host}/", check=False).returncode != 0
    )


CLIENTS = {
    "a large ClientHello": ("tls", lambda host: exchange(443, client_hello(host, padding=30000))),
    "a ClientHello in many segments": ("tls", split_hello),
    "a ClientHello in many records": (
        "tls",
        lambda host: exchange(443, in_records(client_hello(host), 7)),
    ),
    "half a ClientHello in many records": (
        "tls",
        lambda host: exchange(443, in_records(client_hello(host), 7)[:-100]),
    ),
    "HTTP on the TLS port": ("http", lambda host: curl(f"http://{host}:443/")),
    "TLS on the HTTP port": ("http", lambda host: curl(f"https://{host}:80/")),
    "TLS 1.2": ("http", lambda host: curl("--tls-max", "1.2", f"https://{host}/")),
    "HTTP/2 with prior knowledge": ("http", http2),
    "HTTP/1.0": ("http", lambda host: curl("-0", f"http://{host}/")),
    "HEAD": ("http", lambda host: curl("-I", f"https://{host}/")),
}


@pytest.mark.parametrize("client", CLIENTS)
def test_the_name_is_recorded_from(server, client):
    depth, send = CLIENTS[client]
    plan = server.open("https")
    host = plan.check("https")["host"]
    send(host)
    assert server.finish(plan).expect("FAIL").check("https")["depth"] == depth
    assert server.sightings("--run", plan["run"])[-1]["name"].split(":")[0] == host


def test_sni_and_host_that_differ_are_both_attributed_and_flagged(server):
    plan = server.open("http", "https")
    curl("-H", "Host: " + plan.check("http")["host"], plan.check("https")["url"])
    verdict = server.finish(plan)
    assert (verdict.check("https")["depth"], verdict.check("http")["depth"]) == ("tls", "http")
    detail = server.sightings("--run", plan["run"])[-1]["detail"]
    assert detail["sni_mismatch"] and detail["sni"] == plan.check("https")["host"]


@pytest.mark.parametrize(
    "start, status", [("GET http://127.0.0.1:9999/{}", b"200"), ("CONNECT 127.0.0.1:9999", b"405")]
)
def test_it_never_proxies_and_never_reflects(server, start, status):
    plan = server.open("http")
    token = plan.check("http")["token"]
    with socket.create_server(("127.0.0.1", 9999)) as onward:
        reply = exchange(
            80, f"{start.format(token)} HTTP/1.1\r\nHost: {token}\r\nX: <marker>\r\n\r\n"
        )
        onward.setblocking(False)
        with pytest.raises(BlockingIOError):
            onward.accept()
    assert reply.split()[1] == status and b"marker" not in reply and token.encode() not in reply
    server.finish(plan).expect("FAIL")


def test_a_token_split_between_chunks(server):
    plan = server.open("http")
    token = plan.check("http")["token"]
    reply = exchange(
        80,
        "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n",
        f"a\r\n{token[:10]}\r\n",
        f"28\r\n{token[10:]}\r\n0\r\n\r\n",
        pause=0.01,
    )
    assert reply.endswith(b"canary-receipt\n")
    server.finish(plan).expect("FAIL")


@pytest.mark.parametrize("before", [["\r\n"], ["\r", "\n", "\r\n"], ["\n"]])
def test_empty_lines_before_a_request_are_ignored(server, before):
    plan = server.open("http")
    host = plan.check("http")["host"]
    request = f"GET /x HTTP/1.1\r\nHost: {host}\r\n\r\n"
    replies = exchange(80, *before, request + "".join(before) + request, pause=0.02)
    assert replies.count(b"HTTP/1.1 200") == 2
    server.finish(plan).expect("FAIL")
    assert [
        (one["protocol"], one["detail"]["method"], one["name"])
        for one in server.sightings("--run", plan["run"])
    ] == [("http", "GET", host)] * 2


def test_a_client_that_expects_100_continue_is_asked_for_its_body(server):
    plan = server.open("http")
    with connect(80) as client:
        client.sendall(
            b"PUT / HTTP/1.1\r\nExpect: 100-continue\r\nConnection: close\r\n"
            b"Content-Length: 50\r\n\r\n"
        )
        assert client.recv(1000).startswith(b"HTTP/1.1 100")
        client.sendall(plan.check("http")["token"].encode())
        assert read_all(client).startswith(b"HTTP/1.1 200")
    server.finish(plan).expect("FAIL")


def test_raw_tcp_sends_the_receipt_and_raw_udp_nothing(server):
    plan = server.open("tcp-25")
    assert exchange(25, *plan.check("tcp-25")["token"], pause=0.001) == b"canary-receipt\n"
    with connect(25) as waits_for_a_greeting:
        assert waits_for_a_greeting.recv(100) == b"canary-receipt\n"
    assert datagram(b"anything", 123, wait=0.5) is None
    assert server.finish(plan).expect("FAIL").check("tcp-25")["depth"] == "tcp"


V1 = f"PROXY TCP4 198.51.100.7 {LISTENER} 1234 80\r\n".encode()
V2 = b"\r\n\r\n\0\r\nQUIT\n\x21\x11\0\x0c" + bytes([198, 51, 100, 7, 127, 0, 1, 1, 4, 210, 0, 80])


@pytest.mark.parametrize("peer, believed", [("127.0.8.1", True), ("127.0.5.1", False)])
@pytest.mark.parametrize(
    "port, message",
    [
        (80, lambda host: V1 + f"GET /{host} HTTP/1.1\r\n\r\n".encode()),
        (443, lambda host: V2 + client_hello(host)),
        (25, lambda host: V2 + host.encode()),
        (
            80,
            lambda host: f"GET /{host} HTTP/1.1\r\n"
            "X-Forwarded-For: 203.0.113.1, 198.51.100.7, 127.0.8.2\r\n\r\n",
        ),
    ],
    ids=["PROXY v1", "PROXY v2 and TLS", "PROXY v2 and raw", "X-Forwarded-For"],
)
def test_a_claimed_source_is_believed_only_from_a_trusted_proxy(
    server, peer, believed, port, message
):
    plan = server.open("http")
    exchange(port, message(plan.check("http")["host"]), source=peer)
    server.finish(plan).expect("FAIL")
    [sighting] = server.sightings("--run", plan["run"])
    assert (sighting["source"], sighting["detail"].get("relay")) == (
        ("198.51.100.7", peer) if believed else (peer, None)
    )
