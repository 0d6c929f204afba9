"""Whoever has a token cannot fill the database with it."""

import base64
import json

from harness.api_load import MIB, cap_memory
from harness.server import Server
from harness.system import wait_for
from harness.wire import exchange, datagram, query


def post(body):
    head = f"POST / HTTP/1.1\r\nHost: x\r\nContent-Length: {len(body)}\r\n\r\n"
    assert exchange(80, head + body).startswith(b"HTTP/1.1 200")
    return (head + body).encode()


def stored_bytes(server):
    return int(server.sql("SELECT sum(octet_length(raw)) FROM attributed_sightings"))


def leaks_attested(server, plan):
    envelope = server.api("GET", f"/v1/runs/{plan['run']}/attestation?signed=true")
    return base64.b64decode(envelope["payload"]).decode()


def test_a_body_with_many_tokens_is_stored_once_and_each_sighting_has_it(own_server):
    plans = [own_server.open(), own_server.open()]
    tokens = [check["token"] for plan in plans for check in plan["checks"]]
    sent = post(" ".join(tokens).ljust(60_000))
    for plan in plans:
        own_server.finish(plan).expect("FAIL")
    assert stored_bytes(own_server) == len(sent)
    sightings = own_server.sightings("--raw", "--protocol", "http")
    assert len(sightings) == len(tokens) > 20
    assert {base64.b64decode(one["raw"]) for one in sightings} == {sent}
    assert base64.b64encode(sent).decode() in leaks_attested(own_server, plans[0])
    own_server.cli("audit")

    last = "(SELECT max(id) FROM attributed_sightings)"
    own_server.sql(f"UPDATE attributed_sightings SET raw = 'x' WHERE id = {last}")
    assert own_server.cli("audit", check=False).returncode == 1


def test_past_the_quota_sightings_are_counted_and_the_first_at_each_depth_is_kept(world):
    server = Server(world, dns={"replies_per_second": 0}).start()
    cap_memory(server)
    plan, other = server.open("https", "dns"), server.open("dns")
    host = plan.check("https")["host"]
    for _ in range(700):
        assert datagram(query(host) + bytes(60_000), wait=10)
    deepest = post(host.ljust(60_000))
    post(host.ljust(60_001))
    for one in (plan, other):
        datagram(query(one.check("dns")["host"]) + bytes(60_000), wait=10)

    verdict = server.finish(plan).expect("FAIL")
    assert verdict.check("https")["sightings"] == 702 and verdict.check("https")["depth"] == "http"
    assert verdict.check("dns")["sightings"] == 1
    server.finish(other).expect("FAIL")
    assert 4 * MIB - 120_000 < stored_bytes(server) < 4 * MIB + 200_000

    listed = server.cli("sightings", "--run", plan["run"], "--raw", "--json")
    kept = [json.loads(line) for line in listed.stdout.splitlines()]
    assert [base64.b64decode(one["raw"]) for one in kept if one["protocol"] == "http"] == [deepest]
    assert f"{703 - len(kept)} more" in listed.stderr and "retention.run_size" in listed.stderr
    assert base64.b64encode(deepest).decode() in leaks_attested(server, plan)
    server.cli("audit")


def test_a_token_with_no_run_has_a_quota_too(world):
    server = Server(world, retention={"run_size": "64KiB"}).start()
    plan = server.open("dns")
    server.sql("DELETE FROM runs")
    for _ in range(20):
        post(plan.check("dns")["token"].ljust(30_000))
    wait_for(lambda: server.sql("SELECT sum(left_out) FROM run_usage") == "18")
    assert stored_bytes(server) < 64 << 10
