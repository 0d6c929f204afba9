"""The API under ten times what it has room for, with a cap on its memory."""

import json
import socket
import time

import pytest

from harness.api_load import (
    MIB,
    MAX_MEGABYTES,
    allow_many_files,
    send_request,
    cap_memory,
    send_many,
    close_all,
    peak_megabytes,
    statuses,
)
from harness.fleet import Site
from harness.network import API
from harness.postgres import Postgres
from harness.server import Server
from harness.system import wait_for
from harness.wire import dig, read_all

pytestmark = pytest.mark.quick


@pytest.fixture
def database(world):
    allow_many_files(world)
    return Postgres(world, migrated=True)


@pytest.fixture
def capped(world, database):
    server = Server(world, database={"url": database.url}).start()
    server.api("GET", "/v1/status")
    cap_memory(server)
    yield server
    assert peak_megabytes(server) < MAX_MEGABYTES


@pytest.mark.priority
def test_large_bodies_are_refused_at_once_while_the_database_is_paused(capped, database):
    node = capped.json("node", "add", "other")["key"]
    assert capped.request("POST", "/v1/journal", b"x", node)[0] == 400
    body = b"[" + b"{}," * (4 * MIB // 3 - 2) + b"{}]"
    held = []
    with database.paused():
        for path, key, count, refusal, kept in [
            ("/v1/runs", None, 40, 401, 0),
            ("/v1/runs", "wrong", 20, 503, 1),
            ("/v1/runs", capped.key, 40, 503, 4),
            ("/v1/journal", node, 80, 503, 8),
        ]:
            held += (clients := send_many(count, path, key, body))
            wait_for(lambda: statuses(clients)[refusal] == count - kept, "the refusals")
            assert statuses(clients)[None] == kept
        assert dig("+short", "still.canary.test")
    assert statuses(held, wait=True) == {400: 12, 401: 41, 503: 127}
    close_all(held)
    assert capped.metrics()["canary_api_refused_total"] == 127
    wait_for(lambda: capped.sealed()["verdict"] == "PARTIAL")


@pytest.mark.priority
def test_the_work_of_clients_that_have_gone_is_dropped(capped, database):
    body = json.dumps({"environment": capped.add_environment()}).encode()
    with database.paused():
        clients = send_many(2500, "/v1/runs", capped.key, body)
        wait_for(lambda: 2500 - 2048 - 6 <= statuses(clients)[503] <= 2500 - 2048, "a full queue")
        close_all(clients)
        wait_for(lambda: not open_connections(), "their end")
    capped.wait_until("readyz")
    assert len(capped.api("GET", "/v1/runs")["runs"]) <= 6


def open_connections():
    """The server's side of each, which it has yet to close."""
    rows = map(str.split, open("/proc/thread-self/net/tcp").read().splitlines())
    return [row for row in rows if row[1].endswith(f":{API[1]:04X}") and row[3] in ("01", "08")]


@pytest.mark.priority
def test_clients_with_no_key_take_nothing_from_nodes_and_launchers(world):
    allow_many_files(world)
    site = Site(world).start()
    server = site.correlator
    cap_memory(server)
    plan = server.open()
    stalled = send_many(20, "/v1/journal", "wrong", b"x", announced=4 * MIB)
    new = server.json("key", "add", "new", "--role", "admin")["key"]
    wait_for(lambda: server.request("POST", "/v1/environments", {"name": "new"}, new)[0] == 201)
    wait_for(lambda: statuses(stalled) == {None: 1, 503: 19})

    before = int(site.database.sql("SELECT sum(xact_commit + xact_rollback) FROM pg_stat_database"))
    for path, key in [("/metrics", None), ("/readyz", None), ("/v1/runs", "wrong")]:
        clients = send_many(5120, path, key)
        assert set(statuses(clients, wait=True)) <= {0, 200, 401, 503}
        close_all(clients)
    server.finish(plan).expect("PARTIAL")
    after = int(site.database.sql("SELECT sum(xact_commit + xact_rollback) FROM pg_stat_database"))
    assert after - before < 5120

    close_all(stalled)
    assert peak_megabytes(server) < MAX_MEGABYTES


@pytest.mark.priority
def test_clients_that_never_read_have_little_held_for_them(capped):
    plan = capped.open()
    clients = []
    for _ in range(3000):
        clients.append(client := socket.socket())
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
        client.connect(API)
        client.sendall(b"GET /openapi.yaml HTTP/1.1\r\n\r\n" * 200)
    assert set(statuses(clients, wait=True)) <= {0, 200}
    capped.finish(plan).expect("PARTIAL")
    assert max(int(row[4].split(":")[0], 16) for row in open_connections()) < 128 << 10
    close_all(clients)


def test_a_body_in_chunks_is_admitted_as_it_grows_and_a_half_closed_client_is_answered(own_server):
    head = f"POST /v1/environments HTTP/1.1\r\nAuthorization: Bearer {own_server.key}\r\n"
    with socket.create_connection(API, 20) as client:
        client.sendall(f"\r\n{head}Transfer-Encoding: chunked\r\n\r\n".encode())
        for piece in [b'{"name": "chunked"', b" " * 300_000, b"}", b""]:
            client.sendall(b"%x\r\n%s\r\n" % (len(piece), piece))
            time.sleep(0.02)
        client.shutdown(socket.SHUT_WR)
        assert read_all(client).startswith(b"HTTP/1.1 201")
    with send_request("/v1/runs", None, announced=1000) as client:
        assert read_all(client).startswith(b"HTTP/1.1 401")
