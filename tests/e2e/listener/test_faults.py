"""Under each fault, no run is PARTIAL while blind, and each answered query is stored once."""

import os
import random
import shutil
import signal
import time
from collections import Counter
from pathlib import Path

import pytest

from harness.fleet import Site
from harness.lab import DELEGATION, Lab
from harness.relay import relay
from harness.server import LISTENER, SEALED, Server
from harness.system import BIN, wait_for
from harness.wire import exchange, datagram, dig, query

pytestmark = pytest.mark.quick


@pytest.fixture
def site(world):
    return Site(world)


def ask(label, count, host="canary.test"):
    """Returns the names, each of which was answered."""
    names = [f"{label}-{number}.{host}" for number in range(count)]
    for name in names:
        assert datagram(query(name), wait=10)
    return names


def expect_once(server, names):
    wanted = set(names)
    server.await_sightings(len(names), lambda one: one["name"] in wanted)
    assert Counter(one["name"] for one in server.sightings() if one["name"] in wanted) == Counter(
        names
    )
    numbers = [(one["node"], one["seq"]) for one in server.sightings()]
    assert len(numbers) == len(set(numbers))


def expect_gap(server, plan, cause):
    verdict = server.finish(plan).expect("UNRESOLVED")
    assert cause in verdict.causes() and not verdict["coverage"]["complete"]
    assert cause in " ".join(verdict["reasons"])
    return verdict


def expect_recovery(server):
    server.wait_until("readyz")
    wait_for(lambda: server.finish(server.open())["verdict"] == "PARTIAL", "a PARTIAL verdict")


def test_the_listener_is_killed_and_stays_away(site):
    plan = site.start().correlator.open()
    site.listener.kill()
    verdict = expect_gap(site.correlator, plan, "no heartbeat has come")
    assert verdict["coverage"]["gaps"][0]["node"] == "a"
    assert site.correlator.request("GET", "/readyz")[0] == 503

    site.listener.start()
    expect_recovery(site.correlator)
    site.correlator.verdict(plan).expect("UNRESOLVED")
    dig(plan.check("dns")["host"])
    wait_for(lambda: site.correlator.verdict(plan)["verdict"] == "FAIL")


@pytest.mark.parametrize(
    "end, cause", [("kill", "without a clean stop"), ("stop", "no node was listening")]
)
def test_the_listener_is_restarted(site, end, cause):
    plan = site.start().correlator.open()
    getattr(site.listener, end)()
    site.listener.start()
    expect_gap(site.correlator, plan, cause)
    expect_recovery(site.correlator)


def test_the_listener_is_frozen(site):
    plan, leaking = site.start().correlator.open(), site.correlator.open("dns")
    site.listener.process.send_signal(signal.SIGSTOP)
    datagram(query(leaking.check("dns")["host"]))
    site.correlator.submit(leaking)
    time.sleep(4)
    site.listener.process.send_signal(signal.SIGCONT)
    expect_gap(site.correlator, plan, "stalled")
    assert site.correlator.verdict(leaking).expect("FAIL")["revision"] == 1


def test_the_whole_server_is_killed_while_check_waits(own_server):
    waiting = own_server.world.spawn(
        BIN / "canary",
        "check",
        "--env",
        own_server.add_environment(),
        "--settle",
        "4",
        "--",
        *SEALED,
        env=own_server.client_environment(),
    )
    wait_for(lambda: own_server.sql("SELECT count(report) FROM runs") == "1")
    own_server.kill()
    own_server.start()
    assert waiting.wait(60) == 2


@pytest.mark.parametrize(
    "rule, uncovered",
    [
        ("tcp dport 443 drop", {"https", "https-direct"}),
        ("tcp dport 443 reject with tcp reset", {"https", "https-direct"}),
        ("udp dport 53 drop", {"dns", "https"}),
    ],
)
def test_a_port_is_firewalled(own_server, rule, uncovered):
    remove_rules = own_server.world.firewall(rule)
    verdict = expect_gap(
        own_server, own_server.open("dns", "https", "https-direct"), "controls did not arrive"
    )
    assert {
        name for name, finding in verdict.findings().items() if finding == "unknown"
    } == uncovered
    assert own_server.request("GET", "/readyz")[0] == 503
    remove_rules()
    expect_recovery(own_server)


def test_a_port_is_firewalled_for_a_part_of_the_window(own_server):
    plan = own_server.open("https-direct")
    remove_rules = own_server.world.firewall("tcp dport 443 drop")
    time.sleep(3.5)
    remove_rules()
    expect_gap(own_server, plan, f"https {LISTENER}:443")


def test_the_port_of_an_optional_check_is_firewalled(own_server):
    own_server.world.firewall("tcp dport 80 drop")
    verdict = own_server.finish(own_server.open()).expect("PARTIAL")
    assert verdict.check("http")["finding"] == "unknown" and "http" in verdict["untested"]
    assert f"http {LISTENER}:80" in verdict["coverage"]["uncovered"][0]["cause"]


def test_the_delegation_is_broken(world):
    resolver = Lab(world, [DELEGATION[0], "ns1.canary.test. A 127.0.1.9"]).resolver()
    server = Server(world, control={"resolver": resolver}).start("healthz")
    verdict = expect_gap(server, server.open(), "delegation")
    assert verdict.check("https-direct")["finding"] == "blocked"


@pytest.mark.priority
def test_the_kernel_drops_datagrams(site):
    plan = site.start().correlator.open()
    site.listener.process.send_signal(signal.SIGSTOP)
    for _ in range(1000):
        datagram(bytes(60000))
    site.listener.process.send_signal(signal.SIGCONT)
    expect_gap(site.correlator, plan, "the kernel dropped datagrams")


@pytest.mark.parametrize("offset", ["+1h", "-1h"])
def test_a_wrong_clock_changes_no_verdict(site, offset):
    [library] = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
    server = site.start(
        LD_PRELOAD=library, FAKETIME=offset, FAKETIME_DONT_FAKE_MONOTONIC="1"
    ).correlator
    plan = server.open()
    server.finish(plan).expect("PARTIAL")
    dig(plan.check("dns")["host"])
    wait_for(lambda: server.verdict(plan)["verdict"] == "FAIL", "a revision")
    [sighting] = server.sightings("--run", plan["run"])
    assert sighting["time"][:13] != server.verdict(plan)["opened_at"][:13]

    plan = server.open()
    site.listener.kill()
    site.listener.start(LD_PRELOAD=library, FAKETIME=offset, FAKETIME_DONT_FAKE_MONOTONIC="1")
    expect_gap(server, plan, "without a clean stop")


@pytest.mark.parametrize("away", ["database", "correlator"])
def test_the_listener_answers_on_and_catches_up(site, away):
    server = site.start().correlator
    quiet, leaking = server.open(), server.open("dns")
    names = ask("before", 20)
    site.database.crash() if away == "database" else server.kill()
    names += ask("during", 200) + ask("leak", 20, leaking.check("dns")["host"])
    assert exchange(80, "GET / HTTP/1.1\r\nHost: request\r\n\r\n").endswith(b"canary-receipt\n")
    if away == "database":
        assert [server.request("GET", path)[0] for path in ("/healthz", "/readyz", "/v1/runs")] == [
            200,
            503,
            503,
        ]
    time.sleep(4.5)
    site.database.start() if away == "database" else server.start()
    server.wait_until("readyz")
    expect_once(server, names + ["request"])
    server.finish(leaking).expect("FAIL")
    expect_gap(server, quiet, "the correlator or its database was away")
    expect_recovery(server)


def test_a_server_starts_and_records_while_its_database_is_away(site):
    site.correlator.stop()
    site.database.crash()
    both = Server(site.world, "b", database={"url": site.database.url}).start("healthz")
    both.key_file = site.correlator.key_file
    names = ask("early", 20)
    site.database.start()
    expect_once(both.wait_until("readyz"), names)


@pytest.mark.parametrize("between", ["listener and correlator", "correlator and database"])
def test_a_commit_is_not_acknowledged(site, between):
    seeded, lost = random.Random(1), []

    def sometimes_after(marker):
        def loses(data):
            if marker in data and names and len(lost) < 12 and seeded.random() < 0.5:
                lost.append(data)
                return True
            return False

        return loses

    names = []
    if between == "listener and correlator":
        relay(site.world, 9000, ("127.0.0.1", 8470), sometimes_after(b"CNRYSHP1"))
        site.listener.config["correlator"]["url"] = "http://127.0.0.1:9000"
    else:
        relay(site.world, 9000, ("127.0.0.1", 5432), sometimes_after(b"COMMIT"))
        site.correlator.stop()
        site.correlator.start(
            "healthz", CANARY_DATABASE_URL="postgresql://canary@127.0.0.1:9000/postgres"
        )
    site.start()
    while len(lost) < 12:
        names += ask(f"round{len(names)}", 10)
        time.sleep(0.05)
    expect_once(site.correlator, names)


def test_the_disk_is_full(site):
    journal = site.listener.data / "journal"
    journal.mkdir(parents=True)
    site.world.mount(journal, "-t", "tmpfs", "-o", "size=1m", "none")
    server = site.start().correlator
    during, across = server.open(), server.open()

    def fill():
        with pytest.raises(OSError), open(journal / "filler", "ab", buffering=0) as filler:
            while filler.write(bytes(4096)):
                pass

    fill()
    names = []
    while datagram(query(name := f"tight-{len(names)}.canary.test"), wait=1):
        names.append(name)
    fill()
    expect_gap(server, during, "No space left on device")
    (journal / "filler").unlink()
    expect_gap(server, across, "No space left on device")
    expect_once(server, names + ask("after", 5))
    expect_recovery(server)


def test_a_sync_fails(site):
    flag = site.world.path / "failing"
    server = site.start(LD_PRELOAD=BIN / "failing-sync.so", FAIL_SYNC_WHILE=flag).correlator
    plan = server.open()
    flag.touch()
    names = ask("doubtful", 20)
    wait_for(lambda: "sync failed" in server.log.read_text())
    flag.unlink()
    expect_gap(server, plan, "a journal sync failed")
    expect_once(server, names)
    expect_recovery(server)


@pytest.mark.parametrize(
    "damage, cause, survivors",
    [("flip", "the journal is damaged", 29), ("cut", "without a clean stop", 15)],
)
def test_the_journal_is_damaged_before_it_is_shipped(site, damage, cause, survivors):
    server = site.start().correlator
    plan, leaking = server.open(), server.open("dns")
    remove_rules = site.world.firewall("ip daddr 127.0.0.1 tcp dport 8470 reject with tcp reset")
    ask("kept", 30, leaking.check("dns")["host"])
    site.listener.stop()
    [segment] = (site.listener.data / "journal").glob("*.urgent")
    content = bytearray(segment.read_bytes())
    at = content.index(b"kept-15")
    content[at] ^= 0xFF
    segment.write_bytes(content if damage == "flip" else content[:at])
    remove_rules()
    site.listener.start()
    expect_gap(server, plan, cause)
    assert server.finish(leaking).expect("FAIL").check("dns")["sightings"] == survivors


@pytest.mark.parametrize("change", ["wiped", "restored"])
def test_the_data_directory_is_replaced(site, change):
    server, data, copy = site.start().correlator, site.listener.data, site.world.path / "copy"
    names = ask("first", 30)
    shutil.copytree(data, copy)
    names += ask("second", 30)
    expect_once(server, names)
    plan = server.open()
    site.listener.kill()
    shutil.rmtree(data)
    if change == "restored":
        copy.rename(data)
    site.listener.start()
    expect_once(server, names + ask("third", 30))
    expect_gap(server, plan, "without a clean stop")


def test_the_journal_is_removed_under_a_running_listener(site):
    server = site.start().correlator
    plan = server.open()
    for segment in (site.listener.data / "journal").iterdir():
        os.remove(segment)
    expect_gap(server, plan, "the journal is damaged")
    expect_recovery(server)
