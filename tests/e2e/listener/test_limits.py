"""Past a limit the refusal comes at once, and what arrived is still recorded."""

import time

import dns.flags
import dns.message
import pytest

from harness.fleet import Site
from harness.postgres import Postgres
from harness.server import Server
from harness.system import run, wait_for
from harness.wire import connect, exchange, datagram, dig, query, read_all


@pytest.mark.parametrize(
    "limits, sources",
    [
        ({"connections_per_source": 5}, ["127.0.5.1"] * 6),
        ({"connections": 5}, [f"127.0.5.{number}" for number in range(1, 7)]),
    ],
)
def test_at_a_connection_limit_the_longest_idle_is_recorded_and_evicted(world, limits, sources):
    server = Server(world, limits={**limits, "deadline": "1h"}).start()
    clients = []
    for number, source in enumerate(sources):
        clients.append(world.enter_context(connect(80, source=source)))
        clients[-1].sendall(f"GET /{number} HTTP/1.1\r\nHost: idle{number}\r\n".encode())
        time.sleep(0.05)
    assert read_all(clients[0]) == b""
    [evicted] = server.await_sightings(1, lambda one: one["name"] == "idle0")
    assert evicted["detail"]["unfinished"]
    clients[-1].sendall(b"\r\n")
    assert clients[-1].recv(1000).startswith(b"HTTP/1.1 200")


def test_connections_that_are_evicted_before_they_can_speak_are_a_gap(world):
    server = Server(world, limits={"connections_per_source": 2}).start()
    plan = server.open("https-direct")
    for _ in range(5):
        world.enter_context(connect(443, source="127.0.5.1"))
    assert "turned away" in server.finish(plan).expect("UNRESOLVED").causes()


def test_held_memory_is_bounded(world):
    server = Server(world, limits={"connection_memory": "1MiB", "deadline": "1h"}).start()
    clients = [world.enter_context(connect(80)) for _ in range(60)]
    for client in clients:
        client.sendall(
            b"POST / HTTP/1.1\r\nHost: heavy\r\nContent-Length: 60000\r\n\r\n" + bytes(50000)
        )
    assert len(server.await_sightings(40, lambda one: one["name"] == "heavy")) < 60


def test_a_client_that_trickles_meets_the_deadline(world):
    server = Server(world, limits={"deadline": "1s"}).start()
    with connect(80) as client, pytest.raises(OSError):
        client.sendall(b"GET / HTTP/1.1\r\nHost: slow\r\nX: ")
        for _ in range(300):
            client.sendall(b"x")
            time.sleep(0.1)
    assert server.await_sightings(1, lambda one: one["name"] == "slow")


@pytest.mark.parametrize(
    "request_bytes, status",
    [
        ("GET / HTTP/1.1\r\nX: " + "x" * 200_000 + "TOKEN\r\n\r\n", b"431"),
        ("GET / HTTP/1.1\r\n" + "X: y\r\n" * 20_000 + "Y: TOKEN\r\n\r\n", b"431"),
        ("PUT / HTTP/1.1\r\nContent-Length: 999999999\r\n\r\n" + "x" * 3_000_000 + "TOKEN", b"413"),
        (
            "PUT /TOKEN HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n" + "1\r\nx\r\n" * 90_000,
            b"413",
        ),
    ],
    ids=["long header", "many headers", "body", "chunks"],
)
def test_an_oversized_request_is_refused_and_its_token_counts(own_server, request_bytes, status):
    plan = own_server.open("http")
    assert (
        exchange(80, request_bytes.replace("TOKEN", plan.check("http")["token"])).split()[1]
        == status
    )
    own_server.finish(plan).expect("FAIL")


def test_a_request_over_a_configured_size_is_refused(world):
    Server(world, limits={"header_size": "8KiB", "body_size": "8KiB"}).start("healthz")

    def status(header_bytes, body_bytes):
        head = f"POST / HTTP/1.1\r\nHost: canary.test\r\nX: {'x' * header_bytes}\r\n"
        return exchange(80, f"{head}Content-Length: {body_bytes}\r\n\r\n{'x' * body_bytes}")[9:12]

    assert [status(7000, 7000), status(9000, 0), status(0, 9000)] == [b"200", b"431", b"413"]


def test_replies_are_rate_limited_and_records_are_not(world):
    server = Server(world, dns={"replies_per_second": 5}).start()
    replies = [
        datagram(query(f"{number}.limited.canary.test"), wait=0.05, source=f"127.0.6.{number + 1}")
        for number in range(100)
    ]
    truncated = [dns.message.from_wire(reply).flags & dns.flags.TC for reply in replies if reply]
    assert None in replies and any(truncated) and not all(truncated)
    assert len(server.await_sightings(100, lambda one: ".limited." in (one["name"] or ""))) == 100
    assert dig("+tcp", "+short", "-b", "127.0.6.1", "x.canary.test")


def test_at_its_quota_the_journal_counts_junk_and_keeps_tokens(world):
    site = Site(world)
    site.listener.config.update(journal={"quota": "1MiB"})
    plan = site.start().correlator.open("dns")
    site.correlator.stop()
    for _ in range(400):
        assert datagram(query("junk.canary.test") + bytes(5000), wait=5)
    assert datagram(query(plan.check("dns")["host"]), wait=5)
    assert sum(file.stat().st_size for file in (site.listener.data / "journal").iterdir()) < 1 << 20

    site.correlator.start().finish(plan).expect("FAIL")
    skipped = site.correlator.lines("node", "list")[0]["skipped"]
    kept = site.correlator.await_sightings(
        400 - skipped, lambda one: one["name"] == "junk.canary.test"
    )
    assert skipped > 200 and len(kept) + skipped == 400


def test_sightings_are_kept_for_their_time(world):
    server = Server(world, retention={"unattributed": "2d", "attributed": "30d"}).start()
    plan = server.open("dns")
    dig(plan.check("dns")["host"]), dig("new.canary.test")
    server.finish(plan).expect("FAIL")
    for table, days in (("unattributed", 1), ("unattributed", 3), ("attributed", 62)):
        old, parent = f"old_{days}", f"{table}_sightings"
        day = f"current_date - {days}"
        server.sql(
            f"CREATE TABLE {old} PARTITION OF {parent} FOR VALUES FROM ({day}) TO ({day} + 1);"
            f"INSERT INTO partitions VALUES ('{old}', '{parent}', {day} + 0.5 * interval '1 day');"
        )
    wait_for(
        lambda: server.sql(
            "SELECT string_agg(relname, ' ') FROM pg_class WHERE relname ~ '^old_[0-9]+$'"
        )
        == "old_1"
    )
    assert len(server.sightings()) == 2

    server.stop()
    server.config["retention"] = {"attributed": "1s"}
    server.start()
    wait_for(lambda: [one["name"] for one in server.sightings()] == ["new.canary.test"])
    server.verdict(plan).expect("FAIL")


def test_unattributed_sightings_are_capped_by_size(world):
    server = Server(
        world, retention={"unattributed_size": "1MiB"}, dns={"replies_per_second": 0}
    ).start()
    plan = server.open("dns")
    dig(plan.check("dns")["host"])
    for number in range(1500):
        assert datagram(query(f"{number}.canary.test") + bytes(1200), wait=5)
    server.finish(plan)
    wait_for(lambda: len(server.sightings()) < 900)
    assert len(server.sightings("--run", plan["run"])) == 1


def test_backup_and_restore_as_documented(own_server):
    plan = own_server.open("dns")
    dig(plan.check("dns")["host"])
    own_server.finish(plan).expect("FAIL")
    dump = own_server.world.path / "canary.dump"
    run(
        "pg_dump", "-Fc", "-h", own_server.data / "postgres", "-U", "canary", "-f", dump, "postgres"
    )
    own_server.stop()

    database = Postgres(own_server.world)
    run("pg_restore", "--no-owner", "--exit-on-error", "-d", database.url, dump)
    own_server.start(CANARY_DATABASE_URL=database.url).verdict(plan).expect("FAIL")
    dig(plan.check("dns")["host"])
    own_server.await_sightings(2, bool, "--run", plan["run"])
    own_server.finish(own_server.open()).expect("PARTIAL")
