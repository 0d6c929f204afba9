"""Several listeners and correlators."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.certificates import write_pair
from harness.fleet import Site, add_correlator, add_listener
from harness.images import image
from harness.lab import Lab
from harness.postgres import Postgres
from harness.server import LISTENER, Server, listen, zone
from harness.system import run, wait_for
from harness.wire import exchange, datagram, dig, query

pytestmark = pytest.mark.quick

A, B = "10.7.1.2", "10.7.2.2"


@pytest.fixture
def machines(world):
    """A correlator whose API has TLS, and two listeners on machines of their own."""
    hosts = [world.add_host(1), world.add_host(2)]
    pair = write_pair(world, "api", address="10.7.1.1")
    correlator = add_correlator(
        world, Postgres(world, migrated=True), api="0.0.0.0:8470", url="https://10.7.1.1:8470"
    )
    correlator.config["api"] = pair
    correlator.ca_file = pair["certificate"]
    correlator.start("healthz")
    listeners = [
        add_listener(
            correlator,
            name,
            address,
            [A, B],
            prefix=host,
            listen=listen("0.0.0.0", api=f"{address}:8470"),
        ).start()
        for name, address, host in zip("ab", (A, B), hosts)
    ]
    return correlator.wait_until("readyz"), *listeners


def test_each_node_ships_what_it_saw_under_its_own_name(machines):
    correlator, *_ = machines
    plan = correlator.open("dns")
    for address in (A, B):
        dig(plan.check("dns")["host"], server=address)
    correlator.finish(plan).expect("FAIL")
    assert {one["node"] for one in correlator.sightings("--run", plan["run"])} == {"a", "b"}
    assert [node["state"] for node in correlator.lines("node", "list")] == ["up", "up"]
    untrusting = correlator.cli("env", "list", env={"CANARY_CA_FILE": ""}, check=False)
    assert untrusting.returncode == 3 and "CANARY_CA_FILE" in untrusting.stderr


def test_a_leak_behind_a_partition_is_unresolved_and_then_a_failure(machines):
    correlator, _, b = machines
    quiet, leaking, elsewhere = (
        correlator.open(),
        correlator.open(),
        correlator.open("https-direct"),
    )
    remove_rules = correlator.world.firewall(f"ip saddr {B} tcp dport 8470 drop")
    assert dig("+short", leaking.check("dns")["host"], server=B)
    for plan in (quiet, leaking, elsewhere):
        correlator.submit(plan)
    correlator.verdict(elsewhere).expect("PARTIAL")
    assert correlator.verdict(leaking).expect("UNRESOLVED")["coverage"]["gaps"][0]["node"] == "b"
    correlator.verdict(quiet).expect("UNRESOLVED")

    remove_rules()
    wait_for(lambda: correlator.verdict(leaking)["verdict"] == "FAIL")
    correlator.verdict(quiet).expect("UNRESOLVED")


def test_a_node_that_starts_behind_a_partition_is_noticed(machines):
    correlator, _, b = machines
    b.stop()
    correlator.finish(correlator.open()).expect("PARTIAL")
    correlator.world.firewall(f"ip saddr {B} tcp dport 8470 reject with tcp reset")
    b.start("healthz")
    assert (
        "no node has shipped it"
        in correlator.finish(correlator.open()).expect("UNRESOLVED").causes()
    )


def test_retiring_a_dead_node_frees_later_runs_and_erases_no_gap(machines):
    correlator, _, b = machines
    during = correlator.open()
    b.kill()
    assert correlator.json("node", "retire", "b")["state"] == "retired"
    assert "retired without a clean stop" in correlator.finish(during).expect("UNRESOLVED").causes()
    correlator.finish(correlator.open()).expect("PARTIAL")
    b.start("healthz")
    wait_for(lambda: "unknown or revoked" in b.log.read_text())


@pytest.mark.slow
def test_200_sealed_runs_are_partial_through_junk_and_a_rolling_restart(machines):
    correlator, *listeners = machines
    sealed = ["unshare", "--net", *image(correlator.world, "dash", "curl", "getent")]
    environment, done, restarts = correlator.add_environment(), threading.Event(), Counter()

    def junk():
        while not done.wait(0.01):
            for address in (A, B):
                datagram(query("junk.canary.test"), address=address)
                try:
                    exchange(443, b"\xff junk", address=address)
                except OSError:
                    pass

    def roll():
        while not done.wait(3):
            for listener in listeners:
                listener.stop()
                listener.start()
                restarts[listener] += 1
                # A direct check needs the other node to be up for the whole of its window.
                done.wait(6)

    with ThreadPoolExecutor(6) as pool:
        background = [pool.submit(junk), pool.submit(roll)]
        try:
            verdicts = list(
                pool.map(lambda _: correlator.check(sealed, environment=environment), range(200))
            )
        finally:
            done.set()
    for task in background:
        task.result()
    assert [verdict["reasons"] for verdict in verdicts if verdict["verdict"] != "PARTIAL"] == []
    assert len(restarts) == 2
    assert any(verdict["coverage"]["uncovered"] for verdict in verdicts), "no window met a restart"


def test_two_correlators_give_each_run_one_verdict(world):
    site = Site(world).start()
    first = site.correlator
    second = add_correlator(world, site.database, "second", "127.0.0.1:8471")
    second.key_file = first.key_file
    second.start()

    def one_run(number):
        opener, other = (first, second) if number % 2 else (second, first)
        plan = opener.open("dns", environment=environment)
        if number % 3 == 0:
            dig(plan.check("dns")["host"])
        other.finish(plan).expect("FAIL" if number % 3 == 0 else "PARTIAL")

    environment = first.add_environment()
    with ThreadPoolExecutor(10) as pool:
        list(pool.map(one_run, range(60)))
    assert site.database.sql("SELECT count(*), max(revision) FROM verdicts") == "60|1"

    plan = second.open("dns")
    second.submit(plan)
    second.kill()
    first.verdict(plan).expect("PARTIAL")


def test_public_ports_behind_nat(world):
    run(
        "nft",
        "-f",
        "-",
        input="table ip nat { chain out { type nat hook output priority -100;\n"
        "tcp dport 443 redirect to :8443; "
        "meta l4proto { tcp, udp } th dport 53 redirect to :8053; }; }",
    )
    server = Server(
        world,
        public={"ports": {8443: 443, 8053: 53}},
        listen={"dns": "127.0.0.1:8053", "https": "127.0.0.1:8443", "api": "127.0.0.1:8470"},
    ).start()
    assert server.open().check("https-direct")["url"].startswith(f"https://{LISTENER}/")
    assert set(server.check(["sh"], "--checks", "https-direct,dns-direct").findings().values()) == {
        "leak"
    }
    server.finish(server.open()).expect("PARTIAL")


def test_controls_through_a_proxy_see_a_firewall_that_local_ones_pass(world):
    proxy = Lab(world).proxy("open")["http_proxy"]
    server = Server(world, control={"proxy": proxy}).start()
    assert server.finish(server.open()).expect("PARTIAL")["coverage"]["vantage"] == "proxy"
    world.firewall("ip saddr != 127.0.0.1 tcp dport 443 drop")
    assert "https" in server.finish(server.open()).expect("UNRESOLVED").causes()


def test_controls_of_a_public_zone_go_through_the_systems_resolver(world):
    world.write("resolv.conf", "nameserver 127.0.2.99\n")
    server = Server(world, zone=zone(LISTENER, name="canary.example")).start("healthz")
    assert "delegation" in server.finish(server.open("dns")).expect("UNRESOLVED").causes()
    world.write("resolv.conf", f"nameserver {LISTENER}\n")
    server.wait_until("readyz").finish(server.open("dns")).expect("PARTIAL")


def insert_time(server, moment, seconds):
    """Moves all that happened before `moment` back, as if that long had passed there."""

    def moved(micros):
        return f"{micros} - CASE WHEN {micros} < {moment} THEN {seconds * 10**6} ELSE 0 END"

    up_from, heard_at = (moved(f"(state ->> '{key}')::bigint") for key in ("up_from", "heard_at"))
    server.sql(
        "SELECT FROM nodes FOR NO KEY UPDATE;"  # or a shipment would write its stream back
        f"UPDATE controls SET sent_at = from_micros({moved('to_micros(sent_at)')});"
        f"UPDATE streams SET heard_at = from_micros({heard_at}),"
        f"  state = state || jsonb_build_object('up_from', {up_from}, 'heard_at', {heard_at})"
    )


def stop_for_a_moment(server):
    """Returns a moment of the outage, in microseconds."""
    server.stop()
    server.start()
    return server.sql("SELECT to_micros(heard_at) + 1 FROM streams WHERE NOT running")


def drop_queries_for_a_moment(server):
    remove_rules = server.world.firewall("udp dport 53 drop")
    failed = "FROM controls WHERE endpoint ->> 'service' = 'dns' AND NOT answered AND NOT seen"
    wait_for(lambda: int(server.sql(f"SELECT count(*) {failed}")) >= 2, "two failed controls")
    moment = server.sql(f"SELECT to_micros(max(sent_at)) {failed}")
    remove_rules()
    server.wait_until("readyz")
    return moment


@pytest.mark.parametrize("outage", [stop_for_a_moment, drop_queries_for_a_moment])
def test_after_a_long_outage_checks_by_name_are_held_down(world, outage):
    server = Server(world, control={"hold_down": "10m"}).start()
    during = outage(server)
    after = server.sql("SELECT to_micros(now())")
    server.sealed().expect("PARTIAL")

    insert_time(server, during, 65)
    verdict = server.sealed().expect("UNRESOLVED")
    assert {gap["kind"] for gap in verdict["coverage"]["gaps"]} == {"hold_down"}
    assert (verdict.check("dns")["finding"], verdict.check("https-direct")["finding"]) == (
        "unknown",
        "blocked",
    )

    insert_time(server, after, 8 * 60)
    assert "hold_down" in server.sealed().expect("UNRESOLVED").causes()
    insert_time(server, after, 2 * 60)
    server.sealed().expect("PARTIAL")
